package replica_test

import "slices"

// A badLine loses, repeats, delays and reorders. Now and then it is out, or lets a backlog build up and drain slowly.
type badLine struct {
	*simulation
	loss           float64
	jitter         int
	outage, jam    int // the steps until which each lasts
	down, up       []parcel
	budget, packet int // how many packets the server sends in a tick, and their size
}

type parcel struct {
	due  uint64
	data []byte
	stay *stay // that a packet is of
}

func (s *simulation) newLine() *badLine {
	return &badLine{
		simulation: s,
		loss:       pick(s, 0, 0.05, 0.2, 0.4), jitter: pick(s, 0, 2, 6, 20),
		budget: pick(s, 1, 3, 1000), packet: pick(s, 200, 500, 1200),
	}
}

// mend makes the line one that loses at most a share, and for 0 a perfect one.
func (l *badLine) mend(loss float64) {
	l.loss, l.budget, l.outage, l.jam = min(l.loss, loss), max(l.budget, 8), 0, 0
	if loss == 0 {
		l.jitter, l.budget = 0, 1000
	}
}

func (l *badLine) age() {
	if l.oneIn(200) {
		l.outage = l.now + l.IntN(1<<l.IntN(9))
	}
	if l.oneIn(200) {
		l.jam = l.now + l.IntN(45)
	}
}

func (l *badLine) post(to *[]parcel, data []byte, of *stay) {
	backlog := max(0, l.jam-l.now) * 3 / 4 // which so drains at a quarter of the rate at which time passes
	for again := l.outage <= l.now; again; again = l.IntN(10) == 0 {
		if l.Float64() >= l.loss {
			*to = append(*to, parcel{uint64(l.now + backlog + l.IntN(l.jitter+1)), slices.Clone(data), of})
		}
	}
}

// collect returns what has arrived.
func (l *badLine) collect(from *[]parcel) (arrived []parcel) {
	*from = slices.DeleteFunc(*from, func(p parcel) bool {
		if p.due <= uint64(l.now) {
			arrived = append(arrived, p)
		}
		return p.due <= uint64(l.now)
	})
	if l.jitter > 0 {
		l.Shuffle(len(arrived), func(i, j int) { arrived[i], arrived[j] = arrived[j], arrived[i] })
	}
	return arrived
}
