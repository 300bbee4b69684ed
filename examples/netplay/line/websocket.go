package line

import (
	"context"

	"github.com/coder/websocket"
)

// WebSocket returns a Conn that has a message for each packet, and ends at one that is longer than MaxPacket.
func WebSocket(conn *websocket.Conn) Conn {
	conn.SetReadLimit(MaxPacket)
	return webSocket{conn}
}

type webSocket struct{ conn *websocket.Conn }

func (s webSocket) Read(ctx context.Context) ([]byte, error) {
	_, packet, err := s.conn.Read(ctx)
	return packet, err
}

func (s webSocket) Write(ctx context.Context, packet []byte) error {
	return s.conn.Write(ctx, websocket.MessageBinary, packet)
}

func (s webSocket) Close() { _ = s.conn.Close(websocket.StatusNormalClosure, "") } // there is nobody to tell of a failure
