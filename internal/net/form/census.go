package form

import (
	"bytes"
	"fmt"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Census has the image of every replicated entity of a world, as of its last Take. Between two of those, any number of goroutines may read it.
type Census struct {
	Tick     uint64   // how many Takes have succeeded
	Entities []Entity // by slot
	// ChangedAt has for each slot the last tick at which its entity came, changed or went. It is apart from Entities, since every peer scans it.
	ChangedAt []uint64
	Born      []ids.ID // at this tick
	LastBirth uint64   // a tick

	w       *world.World
	shadows []*shadow // by table number; nil for a type that is not replicated
	met     int       // how many tables have been looked at
	names   map[string]*world.Table
	family  family

	// A Take changes nothing that a peer can see until it can no longer fail.
	attempt  uint64 // counts the Takes that fail too
	failed   bool
	news     []news
	newCuts  []Cut
	suspects []ids.ID // they are no longer in the row where they were
	current  ids.ID   // the entity being read, for a fault's message
	encoder  encoder
	at       parts
	sink     uint64 // see warm
}

// An Entity is one slot of a census. Its ID is zero if the slot is empty.
type Entity struct {
	ID       ids.ID
	public   View
	private  *View  // nil if it has no private field
	tail     int    // the length of that of its fullest image
	examined uint64 // the last attempt that has encoded it
}

// A View is an entity as some peers may see it.
type View struct {
	Image     *wire.Blob
	Cuts      []Cut
	ChangedAt uint64
}

// View returns the entity as an owner sees it, or as any other peer does.
func (e *Entity) View(forOwner bool) *View {
	if forOwner && e.private != nil {
		return e.private
	}
	return &e.public
}

// news is an entity whose fullest image has changed.
type news struct {
	id              ids.ID
	tail            int
	public, private draft // private has no image if there is no such field
}

type draft struct {
	image            *wire.Blob
	firstCut, endCut int
}

// NewCensus returns an empty census of w.
func NewCensus(w *world.World) *Census { return &Census{w: w, names: map[string]*world.Table{}} }

// Has reports whether id names one of the entities.
func (c *Census) Has(id ids.ID) bool {
	return uint(id.Index()) < uint(len(c.Entities)) && c.Entities[id.Index()].ID == id && !id.IsZero()
}

// Take brings the census up to date. It only reads the world. After a fault, the census is as it was.
func (c *Census) Take() {
	c.attempt++
	c.news, c.newCuts, c.suspects, c.current = c.news[:0], c.newCuts[:0], c.suspects[:0], ids.ID{}
	if c.failed {
		c.forgetShadows()
	}
	c.failed = true
	c.meetTables()
	slots := c.w.Slots()
	c.Entities, c.ChangedAt = mem.Lengthen(c.Entities, slots), mem.Lengthen(c.ChangedAt, slots)
	fault.Within(c.where, func() {
		for _, id := range c.family.update(c.w) {
			if f, row := c.find(id); f != nil {
				c.examine(f, row)
			}
		}
		for _, s := range c.shadows {
			if s != nil {
				s.scan(c)
			}
		}
	})
	c.commit()
	c.failed = false
}

func (c *Census) where() string {
	t, _ := c.w.Find(c.current)
	return fmt.Sprint(t.Type(), " ", c.current)
}

// forgetShadows follows a failure, after which they may be ahead of the images.
func (c *Census) forgetShadows() {
	for _, s := range c.shadows {
		if s != nil {
			clear(s.owners)
		}
	}
	for i := range c.Entities {
		c.suspects = append(c.suspects, c.Entities[i].ID)
	}
}

// meetTables makes the shadows of new types. One that cannot be replicated is an error only while it has entities.
func (c *Census) meetTables() {
	tables := c.w.Tables()
	if c.met == len(tables) {
		return
	}
	c.shadows = mem.Lengthen(c.shadows, len(tables)+1)
	met := 0
	for _, t := range tables {
		if c.shadows[t.Number()] == nil && t.Plan().In(plan.Synced) {
			if t.Rows().Live() == 0 {
				continue
			}
			f := New(t)
			mustBeOnly(f.name, c.names[f.name], t)
			c.shadows[t.Number()], c.names[f.name] = newShadow(f), t
		}
		met++
	}
	c.met = met
}

// find returns the form and the row of a live entity that is replicated, or nil.
func (c *Census) find(id ids.ID) (*Form, int) {
	if t, row := c.w.Find(id); t != nil && c.shadows[t.Number()] != nil {
		return c.shadows[t.Number()].Form, row
	}
	return nil, 0
}

// warm reads a little of what examine will. In these short loops the processor fetches many lines at a time.
func (c *Census) warm(list []ids.ID) {
	for _, id := range list {
		c.sink += c.Entities[id.Index()].examined + uint64(c.Entities[id.Index()].ID.Index())
	}
	for _, id := range list {
		c.sink += uint64(len(c.Entities[id.Index()].public.Image.Bytes()))
	}
}

// examine encodes an entity that may have changed, and notes it if it has.
func (c *Census) examine(f *Form, row int) {
	id := f.Table.Rows().Owners()[row]
	known := &c.Entities[id.Index()]
	if known.examined == c.attempt {
		return
	}
	known.examined, c.current, c.at = c.attempt, id, c.at.of(f, row)
	found := news{id: id, tail: c.encoder.image(f, id, c.family.of(id), c.at, true)}
	if bytes.Equal(c.encoder.out, known.View(true).Image.Bytes()) {
		return
	}
	if found.public = c.draft(); c.encoder.hasPrivate {
		c.encoder.image(f, id, c.family.of(id), c.at, false)
		found.private, found.public = found.public, c.draft()
	}
	c.news = append(c.news, found)
}

// sameTail reports whether the deep leaves of an entity are as in its image.
func (c *Census) sameTail(f *Form, row int) bool {
	c.current, c.at = f.Table.Rows().Owners()[row], c.at.of(f, row)
	c.encoder.begin(true)
	c.encoder.leaves(f.leaves[f.flatLeaves:], c.at)
	known := &c.Entities[c.current.Index()]
	image := known.View(true).Image.Data
	return bytes.Equal(c.encoder.out, image[len(image)-known.tail:])
}

func (c *Census) draft() draft {
	first := len(c.newCuts)
	c.newCuts = append(c.newCuts, c.encoder.cuts...)
	return draft{wire.NewBlob(c.encoder.out), first, len(c.newCuts)}
}

func (c *Census) commit() {
	c.Tick++
	c.Born = c.Born[:0]
	for _, id := range c.suspects {
		if f, _ := c.find(id); f == nil && c.Has(id) {
			e := &c.Entities[id.Index()]
			e.ID, c.ChangedAt[id.Index()] = ids.ID{}, c.Tick
			c.publish(&e.public, draft{})
			e.dropPrivate()
		}
	}
	for _, found := range c.news {
		e := &c.Entities[found.id.Index()]
		if e.ID != found.id {
			c.Born, c.LastBirth = append(c.Born, found.id), c.Tick
		}
		e.ID, e.tail, c.ChangedAt[found.id.Index()] = found.id, found.tail, c.Tick
		if found.private.image == nil {
			e.dropPrivate()
		} else {
			if e.private == nil {
				e.private = new(View)
			}
			c.publish(e.private, found.private)
		}
		if found.private.image != nil && bytes.Equal(found.public.image.Data, e.public.Image.Bytes()) {
			found.public.image.Release()
		} else {
			c.publish(&e.public, found.public)
		}
	}
}

func (c *Census) publish(v *View, d draft) {
	v.Image.Release()
	v.Image, v.Cuts, v.ChangedAt = d.image, append(v.Cuts[:0], c.newCuts[d.firstCut:d.endCut]...), c.Tick
}

func (e *Entity) dropPrivate() {
	if e.private != nil {
		e.private.Image.Release()
		e.private = nil
	}
}
