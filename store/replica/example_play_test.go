package replica_test

import (
	"fmt"
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

type (
	Rower struct {
		store.Entity
		X    float64
		Plan string `entity:"private=team"`
	}
	Stroke struct{ Length float64 }
	Shout  struct{ Text string }
)

func (r *Rower) row(s Stroke) { r.X += s.Length }

// A regatta is a server with one rower, and a client that sees all.
type regatta struct {
	w, view *store.World
	rower   store.ID
	server  *replica.Server
	peer    *replica.Peer
	client  *replica.Client
}

func newRegatta() *regatta {
	r, messages := &regatta{w: store.NewWorld()}, snapshot.Types(Shout{})
	r.rower = store.Spawn(r.w, Rower{Plan: "sprint"}).ID()
	r.view, r.server = store.NewWorld(store.Like(r.w)), replica.NewServer(r.w, messages)
	r.peer, r.client = r.server.Join(), replica.NewClient(r.view, messages)
	r.peer.SeeAll()
	r.tick()
	return r
}

func (r *regatta) tick() {
	must(r.server.Update())
	carry(r.peer, r.client)
}

func (r *regatta) real() *Rower { return store.Get[Rower](r.w, r.rower) }
func (r *regatta) seen() *Rower { return store.Get[Rower](r.view, r.client.Local(r.rower)) }

func ExamplePredict() {
	r := newRegatta()
	replica.SendInput(r.client, Stroke{2})
	replica.Predict(r.client, r.seen().ID, (*Rower).row)
	fmt.Println("at once:", r.seen().X, r.real().X)

	r.tick() // whose ack carries the input
	for stroke := range replica.Inputs[Stroke](r.peer) {
		r.real().row(stroke)
	}
	r.tick()
	replica.Predict(r.client, r.seen().ID, (*Rower).row)
	fmt.Println("later:", r.seen().X, r.real().X)
	// Output:
	// at once: 2 0
	// later: 2 2
}

func ExampleClient_Expect() {
	r := newRegatta()
	replica.SendInput(r.client, Stroke{})
	guess := store.Spawn(r.view, Rower{X: 1}).ID()
	r.client.Expect(guess)

	r.tick()
	for range replica.Inputs[Stroke](r.peer) {
		r.peer.Confirm(store.Spawn(r.w, Rower{X: 1.5}).ID())
	}
	r.tick()
	fmt.Println(r.view.Len(), store.Get[Rower](r.view, guess).X)
	// Output: 2 1.5
}

func ExampleRemember() {
	r := newRegatta()
	history := replica.Remember[Rower](r.client, 8)
	for range 2 {
		r.real().X += 10
		r.tick()
	}
	between, _ := history.At(r.seen().ID, float64(r.client.Latest())-0.5)
	fmt.Println(between.X)
	// Output: 15
}

func ExampleClient_Advance() {
	r := newRegatta()
	var moment float64
	for range 100 {
		r.tick()
		moment = r.client.Advance(1)
	}
	behind := float64(r.client.Latest()) - moment
	fmt.Println(behind >= 0 && behind < 3)
	// Output: true
}

func ExamplePeer_Send() {
	r := newRegatta()
	must(r.peer.Send(Shout{"go"}))
	must(r.peer.SendUnreliable(Shout{"splash"}))
	r.tick()
	fmt.Println(slices.Collect(r.client.Messages()))
	// Output: [{go} {splash}]
}

func ExampleClient_Send() {
	r := newRegatta()
	r.client.SetAckSize(500)
	must(r.client.Send(Shout{"ready"}))
	must(r.client.SendUnreliable(Shout{"phew"}))
	r.tick()
	fmt.Println(slices.Collect(r.peer.Messages()))
	// Output: [{ready} {phew}]
}

func ExamplePeer_Reveal() {
	r := newRegatta()
	fmt.Printf("%q\n", r.seen().Plan)
	r.peer.Reveal("team", []store.ID{r.rower})
	r.tick()
	fmt.Printf("%q\n", r.seen().Plan)
	// Output:
	// ""
	// "sprint"
}

func ExamplePeer_Prioritize() {
	r := newRegatta()
	store.Of[Rower](r.w).SpawnN(1000, nil)
	favourite := store.Spawn(r.w, Rower{}).ID()
	r.peer.Prioritize(func(id store.ID) float32 {
		if id == favourite {
			return 100
		}
		return 1
	})
	must(r.server.Update())
	packet := make([]byte, 1200)
	must(r.client.Receive(packet[:r.peer.Next(packet)])) // only one
	fmt.Println(!r.client.Local(favourite).IsZero(), r.peer.Stats().Waiting > 0)
	// Output: true true
}

func ExampleClient_Revert() {
	r := newRegatta()
	r.peer.Own(r.rower)
	r.tick()
	for local := range r.client.Owned() {
		store.Get[Rower](r.view, local).X = 99
		r.client.Revert(local)
	}
	fmt.Println(r.seen().X)
	// Output: 0
}

func ExampleClient_RevertAll() {
	r := newRegatta()
	r.tick()
	store.Of[Rower](r.view).Clear()
	fmt.Println(r.view.Len())
	r.client.RevertAll()
	fmt.Println(r.view.Len())
	// Output:
	// 0
	// 1
}

func ExampleClient_Died() {
	r := newRegatta()
	reflectq.OnRemove(r.view, func(id store.ID, _ *Rower) { fmt.Println("died:", r.client.Died(id)) })
	r.peer.See(nil)
	r.tick()
	r.peer.SeeAll()
	r.tick()
	r.w.Despawn(r.rower)
	r.tick()
	// Output:
	// died: false
	// died: true
}
