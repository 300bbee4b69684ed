package mem

import (
	"sync"
	"sync/atomic"
)

// Map is a cache from Key to V that only grows. The zero Map is empty, and all
// methods are safe for concurrent use.
type Map[V any] struct {
	// entries is a hash table with open addressing. Its length is a power of two, and it is at most half full.
	entries atomic.Pointer[[]entry[V]]
	mu      sync.Mutex // held while adding an entry; Get takes no lock
	n       int
}

type entry[V any] struct {
	key   uintptr // accessed atomically; stored after value, so a reader that sees the key sees the value too
	value V
}

// Get returns the value of key, or the zero V.
func (m *Map[V]) Get(key Key) V {
	return Inline(func() (value V) { // inlined, as a call would take as long as all the rest of reflectq.Get
		if entries := m.entries.Load(); entries != nil {
			if e, found := probe(*entries, key); found {
				return e.value
			}
		}
		return value
	})
}

// Ensure returns the value of key, first calling build to make it if there is
// none. Build must not call Ensure on the same Map; if it panics, nothing is added.
func (m *Map[V]) Ensure(key Key, build func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries := m.withRoom()
	e, found := probe(entries, key)
	if !found {
		e.value = build()
		atomic.StoreUintptr(&e.key, uintptr(key))
		m.n++
	}
	return e.value
}

func (m *Map[V]) withRoom() []entry[V] {
	var old []entry[V]
	if p := m.entries.Load(); p != nil {
		old = *p
	}
	if 2*(m.n+1) <= len(old) {
		return old
	}
	grown := make([]entry[V], max(8, 2*len(old)))
	for _, e := range old {
		if e.key != 0 {
			to, _ := probe(grown, Key(e.key))
			*to = e
		}
	}
	m.entries.Store(&grown)
	return grown
}

// probe returns the entry that holds key, or else the empty entry where key belongs.
func probe[V any](entries []entry[V], key Key) (e *entry[V], found bool) {
	const fibonacci = 0x9e3779b97f4a7c15
	for i := uint(uint64(key) * fibonacci >> 40); ; i++ {
		e = &entries[i&uint(len(entries)-1)]
		if held := Key(atomic.LoadUintptr(&e.key)); held == key || held == 0 {
			return e, held == key
		}
	}
}
