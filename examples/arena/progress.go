package main

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

// A progress line shows how far the battle is, if standard error is a terminal.
type progress struct {
	terminal bool
	shown    time.Time
	line     []byte // reused, so that it does not count among the frame's allocations
}

func newProgress() *progress {
	info, err := os.Stderr.Stat()
	return &progress{terminal: err == nil && info.Mode()&os.ModeCharDevice != 0}
}

func (p *progress) show(frame, entities int) {
	if !p.terminal || time.Since(p.shown) < 100*time.Millisecond {
		return
	}
	p.shown = time.Now()
	p.line = strconv.AppendInt(append(p.line[:0], "\rframe "...), int64(frame), 10)
	p.line = strconv.AppendInt(append(p.line, ", "...), int64(entities), 10)
	p.line = append(p.line, " entities   "...)
	_, _ = os.Stderr.Write(p.line)
}

func (p *progress) erase() {
	if len(p.line) > 0 {
		_, _ = fmt.Fprintf(os.Stderr, "\r%*s\r", len(p.line), "")
	}
}
