// Command netplay runs a server and a client over TCP on loopback. The client
// follows the game through diffs, drops its connection now and then, and joins again.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
)

func main() {
	updates := flag.Int("updates", 120, "how many updates the client takes")
	dropEvery := flag.Int("drop", 50, "drop the connection after this many updates; 0 for never")
	flag.Parse()
	if err := run(os.Stdout, *updates, *dropEvery, time.Second/60); err != nil {
		fmt.Fprintln(os.Stderr, "netplay:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, updates, dropEvery int, pace time.Duration) error {
	if updates < 1 || dropEvery < 0 {
		return errors.New("-updates must be at least 1, and -drop at least 0")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- serve(ctx, listener, newGame(), pace) }()

	err = follow(log.New(out, "", 0), newClient(listener.Addr().String()), updates, dropEvery, pace)
	stop()
	return errors.Join(err, <-served)
}

func follow(out *log.Logger, c *client, updates, dropEvery int, pace time.Duration) error {
	defer c.drop()
	enemies := reflectq.Watch[Position](c.replica, reflectq.With[Enemy]()) // Apply runs no hooks, but a watcher sees what it does
	for n := 1; n <= updates; n++ {
		full, err := c.update()
		if err != nil {
			return err
		}
		tick := store.Of[Clock](c.replica).First().Tick
		if full || n%25 == 0 {
			kind := map[bool]string{true: "full diff", false: "diff"}[full]
			out.Printf("tick %3d: %s of %d bytes, %d entities", tick, kind, c.received, c.replica.Len())
		}
		for change := range enemies.Changes() {
			if change.Old == nil {
				out.Printf("tick %3d: enemy %v came, at %.0f", tick, change.ID, *change.New)
			} else if change.New == nil {
				out.Printf("tick %3d: enemy %v went, from %.0f", tick, change.ID, *change.Old)
			}
		}
		if dropEvery > 0 && n%dropEvery == 0 && n < updates {
			out.Printf("tick %3d: the client drops, and the game goes on without it", tick)
			c.drop()
			time.Sleep(20 * pace)
		}
	}
	out.Printf("\nWhat the client has:\n%s", inspect.Entity(c.replica, store.Of[Player](c.replica).First().ID))
	if enemy := store.Of[Enemy](c.replica).First(); enemy != nil {
		out.Print(inspect.Entity(c.replica, enemy.ID))
	}
	return nil
}
