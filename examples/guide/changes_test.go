package guide

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/store"
)

func enemyAt(w *store.World, name fragment.Name, x float64) store.Ref[Enemy] {
	return store.Spawn(w, Enemy{Actor: store.Actor{Name: name, Position: Position{X: x}}})
}

type sprite struct{ at Position }

func (s *sprite) Release() { fmt.Println("released at", s.at) }

func Example_mirror() {
	w := store.NewWorld()
	orc := enemyAt(w, "orc", 1)
	// snippet: mirror
	sprites := map[store.ID]*sprite{}
	moved := reflectq.Watch[Position](w, reflectq.NoFlags(Hidden))
	sync := func() { // once a frame
		for c := range moved.Changes() {
			switch {
			case c.New == nil: // despawned, hidden, or gone in a load or a rollback
				sprites[c.ID].Release()
				delete(sprites, c.ID)
			case c.Old == nil:
				sprites[c.ID] = &sprite{at: *c.New}
			default:
				sprites[c.ID].at = *c.New
			}
		}
	}
	// snippet: end
	sync()
	orc.Get(w).Position.X++
	sync()
	w.Reset()
	sync()
	// Output: released at {2 0}
}

func Example_lookups() {
	w := store.NewWorld()
	king := enemyAt(w, "king", 0).ID()
	enemyAt(w, "rebel", 0).Get(w).Target = store.RefOf(store.Get[Enemy](w, king))
	// snippet: reverse
	attackers := reflectq.GroupBy(w, func(e *Enemy) store.ID { return e.Target.ID() })
	attackers.Update() // once a frame
	for name := range reflectq.Each[fragment.Name](w, reflectq.Among(attackers.Get(king))) {
		fmt.Println(name, "is after the king")
	}
	// snippet: end

	// snippet: name
	named := reflectq.GroupBy(w, func(n *fragment.Name) fragment.Name { return *n })
	fmt.Println(named.Get("king")) // every entity of that name
	// snippet: end

	// Output:
	// rebel is after the king
	// [0v1]
}

func Example_links() {
	w := store.NewWorld()
	orc, guild := enemyAt(w, "orc", 0).ID(), enemyAt(w, "guild", 0).ID()
	// snippet: links
	type Membership struct {
		store.Entity
		Member, Guild store.ID
		Rank          int
	}
	store.Spawn(w, Membership{Member: orc, Guild: guild, Rank: 3})
	byMember := reflectq.GroupBy(w, func(m *Membership) store.ID { return m.Member })
	byGuild := reflectq.GroupBy(w, func(m *Membership) store.ID { return m.Guild })

	for m := range reflectq.Each[*Membership](w, reflectq.Among(byGuild.Get(guild))) {
		fmt.Println(m.Rank, len(byMember.Get(m.Member))) // a member's rank here, and how many guilds it is in
	}
	for m := range store.EachEntity[Membership](w) { // a link ends with either of its ends
		if !w.Alive(m.Member) || !w.Alive(m.Guild) {
			w.Despawn(m.ID)
		}
	}
	// snippet: end

	// Output: 3 1
}

func Example_place() {
	w := store.NewWorld()
	enemyAt(w, "near", -3)
	enemyAt(w, "far", 40)
	here := Position{X: 1}
	// snippet: place
	places := spatial.New(w, func(p *Position) spatial.Box { return spatial.Point(p.X, p.Y) })

	places.Update() // once a frame, after things have moved
	for item := range places.Within(here.X, here.Y, 10) {
		fmt.Println(*reflectq.Get[fragment.Name](w, item.ID))
	}
	// snippet: end

	// Output: near
}

func Example_transforms() {
	type Offset struct{ X, Y float64 }
	type Attached struct {
		store.Actor
		Offset Offset
	}
	w := store.NewWorld()
	sword, hand := store.Spawn(w, Attached{Offset: Offset{X: 1}}), store.Spawn(w, Attached{Offset: Offset{X: 2}})
	fmt.Println(w.SetParent(sword.ID(), hand.ID()), w.SetParent(hand.ID(), enemyAt(w, "orc", 10).ID()))
	// snippet: transforms
	type placed struct {
		ID store.ID
		*Position
		*Offset // from the parent
	}
	for e := range reflectq.EachView[*placed](w, reflectq.ParentsFirst()) {
		if parent := reflectq.Get[Position](w, w.Parent(e.ID)); parent != nil {
			*e.Position = Position{X: parent.X + e.Offset.X, Y: parent.Y + e.Offset.Y}
		}
	}
	// snippet: end
	fmt.Println(sword.Get(w).Position)
	// Output:
	// <nil> <nil>
	// {13 0}
}

func Example_randomOrder() {
	w, random := store.NewWorld(), rand.New(rand.NewPCG(1, 2))
	store.Of[Enemy](w).SpawnN(100, nil)
	var agents, acted []store.ID
	act := func(e *Enemy) { e.Velocity.X++ }
	// snippet: random
	agents = slices.AppendSeq(agents[:0], reflectq.Each[store.ID](w, reflectq.With[Enemy]()))
	random.Shuffle(len(agents), func(i, j int) { agents[i], agents[j] = agents[j], agents[i] })
	for e := range reflectq.Each[*Enemy](w, reflectq.Among(agents)) {
		act(e)
	}

	reflectq.Parallel(w, 8, func(part *reflectq.Part) { // each part takes its own agents, in that order
		for e := range reflectq.Each[*Enemy](w, reflectq.Among(agents), reflectq.In(part)) {
			act(e)
		}
	})
	// snippet: end
	for e := range store.EachEntity[Enemy](w) {
		if e.Velocity.X == 2 {
			acted = append(acted, e.ID)
		}
	}
	fmt.Println(len(acted))
	// Output: 100
}
