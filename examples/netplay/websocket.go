package main

import (
	"context"

	"github.com/coder/websocket"

	"github.com/entities/entities/examples/netplay/line"
)

// A webSocket is a line.Conn that has a message for each packet.
type webSocket struct{ conn *websocket.Conn }

// newWebSocket returns a connection that ends at a message which is longer than a packet.
func newWebSocket(conn *websocket.Conn) webSocket {
	conn.SetReadLimit(line.MaxPacket)
	return webSocket{conn}
}

func (s webSocket) Read(ctx context.Context) ([]byte, error) {
	_, packet, err := s.conn.Read(ctx)
	return packet, err
}

func (s webSocket) Write(ctx context.Context, packet []byte) error {
	return s.conn.Write(ctx, websocket.MessageBinary, packet)
}

func (s webSocket) Close() { _ = s.conn.Close(websocket.StatusNormalClosure, "") } // there is nobody to tell of a failure
