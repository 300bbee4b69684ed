package replica

import "slices"

// A queue is first in, first out. Once it is large enough it does not allocate.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) len() int { return len(q.items) - q.head }

// all returns the items, oldest first.
func (q *queue[T]) all() []T { return q.items[q.head:] }

func (q *queue[T]) push(item T) {
	if len(q.items) == cap(q.items) && q.head > len(q.items)/2 {
		q.items, q.head = slices.Delete(q.items, 0, q.head), 0
	}
	q.items = append(q.items, item)
}

// keptCapacity is the most that an empty queue holds on to, so that the burst of a join is not paid for ever.
const keptCapacity = 1 << 12

func (q *queue[T]) pop() (item T) {
	item, q.items[q.head] = q.items[q.head], item
	if q.head++; q.head == len(q.items) {
		if cap(q.items) > keptCapacity+8*len(q.items) {
			q.items = nil
		}
		q.items, q.head = q.items[:0], 0
	}
	return item
}
