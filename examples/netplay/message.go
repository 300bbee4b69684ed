package main

import (
	"encoding/binary"
	"errors"
)

// A message is what a client sends in each frame. It repeats the inputs that the server is not known to have played, so a lost one does no harm.
type message struct {
	seat   int // a real game would learn this from a login
	inputs []Input
	ack    []byte
}

const maxInputs = 100 // in a message

func (m message) append(b []byte) []byte {
	inputs := m.inputs[:min(len(m.inputs), maxInputs)]
	b, _ = binary.Append(append(b, byte(m.seat), byte(len(inputs))), binary.LittleEndian, inputs) // which fails only for a type of no fixed size
	return append(b, m.ack...)
}

func parseMessage(b []byte) (m message, err error) {
	if len(b) < 2 {
		return m, errors.New("the message is cut short")
	}
	m.seat, m.inputs = int(b[0]), make([]Input, b[1])
	n, err := binary.Decode(b[2:], binary.LittleEndian, m.inputs)
	m.ack = b[2+n:]
	return m, err
}
