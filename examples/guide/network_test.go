package guide

import (
	"bytes"
	"fmt"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// snippet: lockstep
// A Lockstep plays ahead on guessed inputs, and plays again when a guess turns out wrong.
type Lockstep struct {
	world  *store.World
	frame  int
	inputs map[int]float64    // by frame; one that has not come counts as zero
	states [16]snapshot.State // the world before each of the last frames
}

func (l *Lockstep) Advance() {
	check(l.states[l.frame%len(l.states)].Capture(l.world))
	simulate(l.world, l.inputs[l.frame]) // which ends with a Flush
	l.frame++
}

// Late takes the input of one of the last 16 frames.
func (l *Lockstep) Late(frame int, input float64) {
	l.inputs[frame] = input
	check(l.states[frame%len(l.states)].Restore(l.world))
	now := l.frame
	for l.frame = frame; l.frame < now; {
		l.Advance()
	}
}

// snippet: end

func simulate(w *store.World, thrust float64) {
	for velocity := range reflectq.Each[*Velocity](w) {
		velocity.X += thrust
	}
	reflectq.AddScaled[Position, Velocity](w, 1)
	w.Flush()
}

func Example_lockstep() {
	newPeer := func(inputs map[int]float64) *Lockstep {
		l := &Lockstep{world: store.NewWorld(), inputs: inputs}
		store.Spawn(l.world, Enemy{})
		l.world.Flush()
		for range 10 {
			l.Advance()
		}
		return l
	}
	here, there := newPeer(map[int]float64{}), newPeer(map[int]float64{7: 1})
	mine, theirs := here.world, there.world
	// snippet: compare
	for d := range snapshot.Compare(mine, theirs) { // theirs is loaded from a save that the other peer sends
		fmt.Println(d) // 0v1 Enemy.Position.X: 0 against 3
	}
	// snippet: end
	here.Late(7, 1)
	a, _ := here.states[9].Hash()
	b, _ := there.states[9].Hash()
	fmt.Println(a == b, snapshot.CheckReplay(mine, func() { simulate(mine, 1) }))
	// Output:
	// 0v1 Enemy.Position.X: 0 against 3
	// 0v1 Enemy.Velocity.X: 0 against 1
	// true <nil>
}

func Example_diffs() {
	w, recording := store.NewWorld(), new(bytes.Buffer)
	store.Spawn(w, Enemy{})
	// snippet: diffs
	before, after := new(snapshot.State), new(snapshot.State)
	for range 3 {
		simulate(w, 1)
		check(after.Capture(w))
		check(snapshot.Diff(recording, before, after)) // the first is against nothing, and so is full
		before, after = after, before
	}

	viewer := store.NewWorld(store.Like(w))
	for snapshot.Apply(recording, viewer) == nil { // the last error wraps io.EOF
		fmt.Println(store.Of[Enemy](viewer).First().Position.X)
	}
	// snippet: end
	// Output:
	// 1
	// 3
	// 6
}

// A zone is one server of several.
type zone struct {
	world  *store.World
	server *replica.Server
	peer   *replica.Peer
	client *replica.Client
}

func Example_zones() {
	view, packet := store.NewWorld(), make([]byte, 1200)
	store.Of[Enemy](view)
	newZone := func() *zone {
		z := &zone{world: store.NewWorld(store.Like(view)), client: replica.NewClient(view)}
		z.server = replica.NewServer(z.world)
		z.peer = z.server.Join()
		z.peer.SeeAll()
		return z
	}
	west, east, wire := newZone(), newZone(), new(bytes.Buffer)
	tick := func() {
		for _, z := range []*zone{west, east} {
			check(z.server.Update())
			check(z.client.Receive(packet[:z.peer.Next(packet)]))
			check(z.peer.Ack(z.client.AppendAck(nil)))
		}
		for e := range store.EachEntity[Enemy](view) {
			fmt.Println(e.Name, "is in the east:", !east.client.Remote(e.ID).IsZero())
		}
	}
	traveller := store.Spawn(west.world, Enemy{Actor: store.Actor{Name: "orc"}}).ID()
	tick()
	// snippet: handover
	parcel := store.NewWorld()
	store.Copy(parcel, west.world, traveller) // with its descendants
	check(snapshot.Save(wire, parcel))
	west.world.Despawn(traveller)

	arrived := store.NewWorld(store.Like(east.world)) // on the other server
	check(snapshot.Load(wire, arrived))
	store.Merge(east.world, arrived)
	// snippet: end
	tick()
	// Output:
	// orc is in the east: false
	// orc is in the east: true
}
