package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/kernel"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// AddScaled does D += S*k on every entity that has both fragments and satisfies
// the clauses, with vector instructions on amd64 and arm64. It is fastest where both are columns.
//
// D and S must be made of the same number of float32s, or of float64s; it panics
// otherwise. With F that float type, each number becomes d + F(s*F(k)). The
// product is rounded before the sum, so every platform gets the same bits.
func AddScaled[D, S any](w *store.World, k float64, clauses ...Clause) {
	addScaled(w, mem.KeyOf[scaled[D, S]](), k, clauses)
}

type scaled[D, S any] pair[D, S]

func addScaled(w *store.World, key mem.Key, k float64, clauses []Clause) {
	var c cursor
	c.open(w, key, addScaledQuery, clauses)
	for c.next() {
		d, s := &c.match.sources[0], &c.match.sources[1]
		c.used = 1
		if d.Origin == world.InRow && s.Origin == world.InRow {
			c.used = c.matching()
		}
		rows := kernel.Rows{Dst: c.address(d, 0), Src: c.address(s, 0), DstStride: d.Stride, SrcStride: s.Stride, Len: c.used}
		if l := c.plan.lanes; l.kind == reflect.Float32 {
			kernel.AddScaled32(rows, l.count, float32(k))
		} else {
			kernel.AddScaled64(rows, l.count, k)
		}
		switch {
		case !c.goScattered():
		case c.plan.lanes.kind == reflect.Float32:
			addScaledScattered(&c, float32(k))
		default:
			addScaledScattered(&c, k)
		}
	}
}

func addScaledScattered[F float32 | float64](c *cursor, k F) {
	count, f := c.plan.lanes.count, c.findAfter(c.row)
	for ; f.aim != nil; f = c.findAfter(f.position) {
		kernel.AddScaledOne(f.aim.a.at(f.row, f.position), f.aim.b.at(f.row, f.position), count, k)
	}
	c.used = f.position - c.row
}

// lanes describes a fragment that is a row of floats, with no gaps.
type lanes struct {
	kind  reflect.Kind
	count int
}

func addScaledQuery(key reflect.Type) query {
	q := queryOf("reflectq.AddScaled", key)
	var found [2]lanes
	for i := range found {
		if typ := key.Field(i).Type; !found[i].add(plan.Of(typ), 0) || found[i].count == 0 {
			world.Panicf("%s: %v is not made of only float32s or only float64s; pass such fragments by value, or use EachWith", q.name, typ)
		}
	}
	if d, s := found[0], found[1]; d != s {
		world.Panicf("%s: the first has %d of %v and the second %d of %v; pass fragments that agree, or use EachWith",
			q.name, d.count, d.kind, s.count, s.kind)
	}
	q.lanes = found[0]
	return q
}

// add appends the floats of a value at the given offset, and reports whether they continue the row.
func (l *lanes) add(s *plan.Type, offset uintptr) (ok bool) {
	switch kind := s.Go.Kind(); kind {
	case reflect.Float32, reflect.Float64:
		ok = (l.count == 0 || l.kind == kind) && offset == uintptr(l.count)*s.Size
		l.kind = kind
		l.count++
	case reflect.Array:
		ok = true
		for i := range s.Go.Len() {
			ok = ok && l.add(s.Elem, offset+uintptr(i)*s.Elem.Size)
		}
	case reflect.Struct:
		ok = !s.IsID()
		for _, f := range s.Fields {
			ok = ok && l.add(f.Declared, offset+f.Offset)
		}
	}
	return ok
}
