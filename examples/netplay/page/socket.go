//go:build js

package main

import (
	"context"
	"strings"
	"syscall/js"
)

// A socket is the browser's WebSocket as a line.Conn. It can be used, and closed, while it is still connecting.
type socket struct {
	js.Value
	packets chan []byte
	stop    func()
}

// dial connects to the server of the page. It calls lost if the socket closes.
func dial(lost func()) socket {
	const queued = 64 // packets; any more are lost, as on a real line
	address := "ws" + strings.TrimPrefix(js.Global().Get("location").Get("origin").String(), "http") + "/play"
	s := socket{Value: js.Global().Get("WebSocket").New(address), packets: make(chan []byte, queued)}
	s.Set("binaryType", "arraybuffer")
	stopMessages := on(s.Value, "message", s.receive)
	stopClose := on(s.Value, "close", func(js.Value) { lost() })
	s.stop = func() {
		stopMessages()
		stopClose()
	}
	return s
}

func (s socket) receive(message js.Value) {
	data := js.Global().Get("Uint8Array").New(message.Get("data"))
	packet := make([]byte, data.Length())
	js.CopyBytesToGo(packet, data)
	select {
	case s.packets <- packet:
	default:
	}
}

func (s socket) Read(ctx context.Context) ([]byte, error) {
	select {
	case packet := <-s.packets:
		return packet, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write loses the packet unless the socket is open.
func (s socket) Write(_ context.Context, packet []byte) error {
	if s.Get("readyState").Equal(s.Get("OPEN")) {
		data := js.Global().Get("Uint8Array").New(len(packet))
		js.CopyBytesToJS(data, packet)
		s.Call("send", data)
	}
	return nil
}

func (s socket) Close() {
	s.stop()
	s.Call("close")
}
