package rows

import "github.com/entities/entities/internal/mem"

// CopyFrom makes l one block that holds the live rows of src, in the order that
// packing src would give, and zeroes what it vacates. Sidecar fields become nil,
// since they point into the pools beside src. It allocates only if l is too small.
func (l *List) CopyFrom(src *View) {
	live := src.Live()
	if live > l.head.Cap || l.head.next != nil {
		l.truncate(0)
		l.head = l.newBlock(0, max(live+live/8, cap(l.owners)))
		l.resizeBookkeeping(l.head.Cap)
	}
	l.truncate(min(live, len(l.owners)))
	l.owners, l.head.Len = append(l.owners[:0], src.owners[:live]...), live
	for b := &src.head; b != nil; b = b.next {
		if n := min(b.Len, live-b.start); n > 0 {
			l.typ.Copy(l.At(b.start), b.Addr, n)
		}
	}
	for hole, from := 0, live; src.holes > 0; hole, from = hole+1, from+1 {
		hole = src.seek(hole, live, liveRows)
		if hole == live {
			break
		}
		from = src.seek(from, len(src.owners), deadRows)
		l.Assign(l.At(hole), src.At(from))
		l.owners[hole] = src.owners[from]
	}
	for i := range l.shape.Sidecars {
		for row := range live {
			*mem.Field[mem.Addr](l.At(row), l.shape.Sidecars[i].Offset) = nil
		}
	}
}

// Empty is the view of no rows.
var Empty = new(View)

// Packed returns v if it has no holes, and otherwise a copy of its rows without them.
func (v *View) Packed() *View {
	if v.holes == 0 {
		return v
	}
	var packed List
	packed.Init(v.shape)
	packed.CopyFrom(v)
	return &packed.View
}
