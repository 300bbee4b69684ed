package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A copier is the working memory of Copy and Merge. None of the user's code runs while it is in use.
type copier struct {
	op       string
	dst, src *World
	pairs    ids.Pairs
	renamer  plan.Renamer
	children []ids.ID
	kinds    []copiedKind // indexed by the number of a table of src
	used     []*Table     // the tables of src that have an entry in kinds
	deep     []mem.Addr   // deep copies of the entities that hold slices or maps, in the order of pairs
}

type copiedKind struct {
	table *Table // the table of the same type in dst
	count int
}

// Copy copies the roots and their descendants from src into w, and returns each original with its copy. It only reads
// src, which may be w.
func (w *World) Copy(src *World, roots []ids.ID) ids.Pairs {
	return w.copy("store.Copy", src, func(c *copier) {
		c.pairs.Expect(len(roots)+9, len(src.slots.All)) // a typical prefab
		for _, root := range roots {
			next := len(c.pairs.List)
			if src.Alive(root) && c.pairs.Find(root) == nil {
				c.pairs.Add(root)
			}
			for ; next < len(c.pairs.List); next++ {
				for _, child := range c.childrenOf(c.pairs.List[next].From) {
					if len(roots) == 1 || c.pairs.Find(child) == nil { // it may have been a root
						c.pairs.Add(child)
					}
				}
			}
		}
	})
}

// Merge copies every entity of src into w, in the order of the rows of src. It only reads src.
func (w *World) Merge(src *World) ids.Pairs {
	return w.copy("store.Merge", src, func(c *copier) {
		total := 0
		for _, t := range src.sorted {
			total += t.list.Live()
		}
		c.pairs.Expect(total, len(src.slots.All))
		for _, t := range src.sorted {
			for walk := src.Walk(t.Rows()); walk.Next(Reach); walk.Row += walk.Len {
				for _, id := range walk.Owners() {
					c.pairs.Add(id)
				}
			}
		}
	})
}

func (w *World) copy(op string, src *World, choose func(*copier)) ids.Pairs {
	w.guard(op, nil)
	c := w.copier
	if c == nil {
		c = &copier{dst: w}
		c.renamer.To = c.rename
	}
	w.copier, c.op, c.src = nil, op, src // take c out of w, so that a panic drops it
	choose(c)
	c.prepare()
	c.place()
	c.link()
	c.disable()
	pairs := c.pairs
	for _, t := range c.used {
		c.kinds[t.number] = copiedKind{}
	}
	clear(c.used)
	c.src, c.pairs, c.used, c.deep, w.copier = nil, ids.Pairs{}, c.used[:0], nil, c
	if w.hooks.live > 0 {
		for _, pair := range pairs.List {
			w.holdBack(pair.To)
		}
		w.AnnounceAfter(pairs.List, func() {})
	}
	return pairs
}

func (c *copier) childrenOf(id ids.ID) []ids.ID {
	c.children = c.src.tree.AppendChildren(c.children[:0], id, ids.MaxSlots)
	return c.children
}

func (c *copier) rename(id ids.ID) ids.ID {
	if pair := c.pairs.Find(id); pair != nil {
		return pair.To
	}
	if c.dst == c.src {
		return id
	}
	return ids.ID{}
}

// prepare does all that can fail, before any entity is added.
func (c *copier) prepare() {
	for _, pair := range c.pairs.List {
		t, row := c.src.Find(pair.From)
		if t.Number() >= len(c.kinds) {
			c.kinds = mem.Lengthen(c.kinds, t.Number()+1)
		}
		if c.kinds[t.number].count++; c.kinds[t.number].count == 1 {
			c.used = append(c.used, t)
		}
		if t.Plan().Deep(plan.Whole) {
			c.deep = append(c.deep, t.Standalone(row))
			if err := t.Plan().At(c.deep[len(c.deep)-1]).Unshare(plan.Whole); err != nil {
				Panicf("%s: in %v %v, %w", c.op, t.Type(), pair.From, err)
			}
		}
	}
	for _, t := range c.used {
		kind := &c.kinds[t.number]
		kind.table = c.dst.Table(c.op, t.Type())
		c.dst.Reserve(c.op, kind.table, kind.count)
	}
	if n := len(c.pairs.List); n > c.dst.slots.Room() {
		c.dst.Reserve(c.op, c.kinds[c.used[0].number].table, n) // which refuses
	}
}

// place adds the copies to dst. Then it rewrites the IDs in them, so that an ID of an original names its copy.
func (c *copier) place() {
	deep := c.deep
	for i := range c.pairs.List {
		pair := &c.pairs.List[i]
		from, row := c.src.Find(pair.From)
		t := c.kinds[from.number].table
		id, entity := c.dst.NewRow(t)
		if pair.To = id; t.Plan().Deep(plan.Whole) {
			t.list.Assign(entity, deep[0])
			t.list.Adopt(t.list.Len() - 1)
			deep = deep[1:]
		} else {
			t.list.CopyRow(t.list.Len()-1, from.Rows(), row)
			for _, sidecar := range from.sidecars {
				*sidecar.pointer(entity) = sidecar.Pool.set.Find(pair.From)
			}
		}
		if len(t.sidecars) > 0 {
			c.dst.adoptSidecars(t, id, entity)
		}
	}
	for _, pair := range c.pairs.List {
		t, row := c.dst.Find(pair.To)
		entity := t.list.At(row)
		for _, offset := range t.references {
			id := mem.Field[ids.ID](entity, offset)
			*id = c.rename(*id)
		}
		if !t.onlyReferences {
			_ = c.renamer.Rename(t.Plan().At(entity)) // prepare has refused what is too deep
		}
		t.Header(entity).Set(pair.To)
	}
}

func (c *copier) link() {
	if !c.src.tree.InUse() {
		return
	}
	for _, pair := range c.pairs.List {
		for _, child := range c.childrenOf(pair.From) {
			c.dst.tree.Link(c.pairs.Find(child).To, pair.To)
		}
		if c.dst != c.src {
			continue
		}
		if parent := c.src.Parent(pair.From); !parent.IsZero() && c.pairs.Find(parent) == nil {
			c.dst.tree.Link(pair.To, parent)
		}
	}
}

// disable disables the copies of the disabled originals, and switches off each copy whose parent is off.
func (c *copier) disable() {
	if len(c.src.disabled) == 0 {
		return
	}
	for _, pair := range c.pairs.List {
		if c.src.IsDisabled(pair.From) {
			c.dst.noteDisabled(pair.To)
		}
		c.dst.spreadSwitch(pair.To)
	}
}
