package replica_test

import (
	"fmt"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

type Ship struct {
	store.Entity
	Name  string
	X     float64 `entity:"step=0.1"`
	Cargo int     `entity:"private"`
}

// carry stands in for a transport, which may also lose, repeat and reorder what it is given.
func carry(peer *replica.Peer, client *replica.Client) {
	packet := make([]byte, 1200)
	for n := peer.Next(packet); n > 0; n = peer.Next(packet) {
		must(client.Receive(packet[:n]))
	}
	must(peer.Ack(client.AppendAck(nil)))
}

func ExampleNewServer() {
	w := store.NewWorld()
	mine := store.Spawn(w, Ship{Name: "mine", X: 1.234, Cargo: 5}).ID()
	near := store.Spawn(w, Ship{Name: "near", Cargo: 7}).ID()
	store.Spawn(w, Ship{Name: "far"})
	server := replica.NewServer(w)
	peer := server.Join()
	defer peer.Leave()

	view := store.NewWorld(store.Like(w))
	client := replica.NewClient(view)

	must(server.Update()) // once a tick
	peer.Own(mine)
	peer.See([]store.ID{near})
	carry(peer, client)

	for ship := range store.EachEntity[Ship](view) {
		fmt.Println(ship.Name, ship.X, ship.Cargo)
	}
	fmt.Println(client.Complete() == server.Tick())
	// Output:
	// mine 1.2 5
	// near 0 0
	// true
}

func ExampleNewClient() {
	w, view := store.NewWorld(), store.NewWorld()
	ship := store.Spawn(w, Ship{}).ID()
	server := replica.NewServer(w)
	must(server.Update())

	store.Spawn(view, Ship{Name: "of the client's own"})
	client, peer := replica.NewClient(view), server.Join()
	peer.SeeAll()
	carry(peer, client)
	local := client.Local(ship)
	fmt.Println(ship, "is", local, "here, as of tick", client.Tick(local), client.Remote(local) == ship)

	client.Reset() // before it joins again
	fmt.Println(view.Len())
	// Output:
	// 0v1 is 1v1 here, as of tick 1 true
	// 1
}
