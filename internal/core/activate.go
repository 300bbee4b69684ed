package core

import "math"

// Activate numbers t, unless it has a Number, and shows it to the watchers. It
// is a change, so that readers never need to ask whether their plans are stale.
func (w *World) Activate(t *Table) {
	if t.Active() {
		return
	}
	if w.Tables == nil {
		w.Tables = []*Table{nil}
	}
	t.Number = uint32(len(w.Tables))
	t.Key, w.Tables = uint64(t.Number)<<32, append(w.Tables, t)
	w.Sorted = InsertSorted(w.Sorted, t, func(t *Table) *Table { return t })
	for _, sidecar := range t.Sidecars {
		if sidecar.Pool.fields == nil {
			w.ActivePools = append(w.ActivePools, sidecar.Pool)
		}
		sidecar.Pool.fields = PutAt(sidecar.Pool.fields, t.Number, sidecar.Offset+1)
	}
	t.head = t.Head.Addr
	w.bindHooks(t)
	for _, watch := range w.watchers {
		watch(t)
	}
}

// Watch calls watch for each active table now, and for each other when it is activated.
func (w *World) Watch(watch func(*Table)) {
	for _, t := range w.Sorted {
		watch(t)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watchers = append(w.watchers, watch)
}

// Follow has follow called for an active table whenever its first block is replaced.
func (w *World) Follow(follow func(*Table)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers = append(w.followers, follow)
}

// NoteHead must follow whatever may replace the first block of t, and come before its rows are recorded anew.
func (w *World) NoteHead(t *Table) {
	t.Near = int(min(uint64(t.Head.Cap), math.MaxUint32/uint64(t.Size)))
	if t.head != t.Head.Addr && t.Active() {
		t.head = t.Head.Addr
		for _, follow := range w.followers {
			follow(t)
		}
	}
}

// PutAt sets an element of a list that is indexed by table Number, lengthening it if need be.
func PutAt[T any](list []T, number uint32, v T) []T {
	list = append(list, make([]T, max(0, int(number)+1-len(list)))...)
	list[number] = v
	return list
}
