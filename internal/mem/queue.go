package mem

import "slices"

// A Queue is first in, first out. Once it is large enough it does not allocate. The zero Queue is empty.
type Queue[T any] struct {
	items []T
	head  int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.items) - q.head }

// All returns the items, oldest first. The slice is valid until the queue changes.
func (q *Queue[T]) All() []T { return q.items[q.head:] }

// First returns the oldest item. There must be one.
func (q *Queue[T]) First() *T { return &q.items[q.head] }

// Last returns the newest item. There must be one.
func (q *Queue[T]) Last() *T { return &q.items[len(q.items)-1] }

// Push adds an item.
func (q *Queue[T]) Push(item T) {
	if len(q.items) == cap(q.items) {
		q.makeRoom()
	}
	q.items = append(q.items, item)
}

// makeRoom makes room for a Push, by moving the items to the front of the slice or into a larger slice. It leaves less
// spare capacity than append would, since a program has many queues.
func (q *Queue[T]) makeRoom() {
	if n := q.Len(); q.head > n/8 {
		q.items = slices.Delete(q.items, 0, q.head)
	} else {
		q.items = append(make([]T, 0, n+n/4+4), q.All()...)
	}
	q.head = 0
}

// Pop removes the oldest item, and returns it. There must be one.
func (q *Queue[T]) Pop() (item T) {
	item, q.items[q.head] = q.items[q.head], item
	q.head++
	if q.head == len(q.items) {
		q.restart()
	}
	return item
}

// Drop removes the n oldest items.
func (q *Queue[T]) Drop(n int) {
	clear(q.All()[:n])
	q.head += n
	if n > 0 && q.head == len(q.items) {
		q.restart()
	}
}

// restart resets the queue after its last item is removed. If the capacity is far more than was just used, as after a
// burst that is long over, restart frees the memory.
func (q *Queue[T]) restart() {
	const alwaysKept = 64
	if cap(q.items) > alwaysKept+8*len(q.items) {
		q.items = nil
	}
	q.items = q.items[:0]
	q.head = 0
}

// DeleteFunc removes the items for which a function returns true.
func (q *Queue[T]) DeleteFunc(isUnwanted func(T) bool) {
	q.items = q.items[:q.head+len(slices.DeleteFunc(q.All(), isUnwanted))]
}
