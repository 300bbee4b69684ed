package guide

import (
	"fmt"
	"slices"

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

func Example_chestAndPortal() {
	type Thing struct{ store.Entity }
	w, dungeon := store.NewWorld(), store.NewWorld()
	thingBelow := func(parent store.ID) {
		id := store.Spawn(w, Thing{}).ID()
		check(w.SetParent(id, parent))
		w.Disable(id)
	}
	hero, chest := store.Spawn(w, Thing{}).ID(), store.Spawn(w, Thing{}).ID()
	thingBelow(hero)
	thingBelow(chest)
	view := store.NewWorld(store.Like(w))
	server, dungeonServer := replica.NewServer(w), replica.NewServer(dungeon)
	peer, client, packet := server.Join(), replica.NewClient(view), make([]byte, 1200)
	tick := func(s *replica.Server) {
		check(s.Update())
		check(client.Receive(packet[:peer.Next(packet)]))
		fmt.Println(view.Len())
	}
	peer.SeeAll()
	// snippet: chest
	peer.Own(append(slices.Collect(w.Children(hero)), hero)...) // a bag, with the private fields of its items
	peer.SeeDisabled(slices.Collect(w.Children(chest)))         // a chest, for as long as it is open
	// snippet: end
	tick(server)

	// snippet: portal
	arrived := store.Copy(dungeon, w, hero) // with its bag
	w.Despawn(hero)
	check(peer.MoveTo(dungeonServer))
	peer.Own(arrived.Of(hero))
	// snippet: end
	tick(dungeonServer)
	// Output:
	// 4
	// 1
}
