package main

import (
	"errors"
	"net"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A client keeps a replica in step with a server.
type client struct {
	addr     string
	replica  *store.World
	conn     net.Conn // nil while it is not connected
	ask      byte
	received int // bytes of the last diff
}

func newClient(addr string) *client { return &client{addr: addr, replica: newReplica()} }

// update brings the replica up to date, first joining if need be, and reports whether
// that took a full diff. After an error the replica is as it was, and the next call joins again.
func (c *client) update() (full bool, err error) {
	if c.conn == nil {
		if c.conn, err = net.DialTimeout("tcp", c.addr, timeout); err != nil {
			return false, err
		}
		c.ask = askFull
	}
	if err = c.fetch(); errors.Is(err, snapshot.ErrOutOfStep) {
		c.ask = askFull
		err = c.fetch()
	}
	if err != nil {
		c.drop()
		return false, err
	}
	full, c.ask = c.ask == askFull, askNext
	return full, nil
}

func (c *client) fetch() error {
	if err := c.conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	if _, err := c.conn.Write([]byte{c.ask}); err != nil {
		return err
	}
	c.received = 0
	return snapshot.Apply(c, c.replica, snapshot.MaxBytes(16<<20))
}

// Read reads from the server, and counts the bytes.
func (c *client) Read(p []byte) (int, error) {
	n, err := c.conn.Read(p)
	c.received += n
	return n, err
}

func (c *client) drop() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}
