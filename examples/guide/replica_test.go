package guide

import (
	"fmt"
	"math"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

func Example_firstServer() {
	// snippet: first
	type Ball struct {
		store.Entity
		X float64
	}

	w := store.NewWorld() // on the server
	ball := store.Spawn(w, Ball{})
	server := replica.NewServer(w)
	peer := server.Join() // one for each connection
	peer.SeeAll()

	view := store.NewWorld() // on the client
	balls := store.Of[Ball](view)
	client := replica.NewClient(view)

	packet := make([]byte, 1200)
	for range 3 { // ticks
		ball.Get(w).X++
		w.Flush()
		check(server.Update())
		for n := peer.Next(packet); n > 0; n = peer.Next(packet) {
			check(client.Receive(packet[:n])) // the packet goes over your transport
		}
		view.Flush()
		check(peer.Ack(client.AppendAck(nil))) // and the ack goes back
		fmt.Println(balls.First().X)
	}
	// snippet: end
	// Output:
	// 1
	// 2
	// 3
}

func Example_sight() {
	w := store.NewWorld()
	server, player := replica.NewServer(w), store.Spawn(w, Enemy{})
	store.Spawn(w, Enemy{})
	view := store.NewWorld(store.Like(w))
	peer, client, packet := server.Join(), replica.NewClient(view), make([]byte, 1200)
	var near []store.ID
	for range 2 {
		check(server.Update())
		// snippet: sight
		near = near[:0] // which stays empty once the player is dead
		if p := player.Get(w); p != nil {
			for id, at := range reflectq.EachWith[store.ID, Position](w) {
				if math.Hypot(at.X-p.Position.X, at.Y-p.Position.Y) < 20 {
					near = append(near, id)
				}
			}
		}
		peer.See(near)
		peer.Own(player.ID())
		// snippet: end
		check(client.Receive(packet[:peer.Next(packet)]))
		fmt.Println(view.Len())
		w.Despawn(player.ID())
	}
	// Output:
	// 2
	// 0
}
