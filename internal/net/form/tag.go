package form

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A tag is what the two ends must agree on to have the same type.
type tag struct {
	name        string
	fingerprint uint32
	encoded     string
}

func newTag(name string, sum uint64) tag {
	fingerprint := uint32(sum >> 32)
	return tag{name, fingerprint, string(binary.LittleEndian.AppendUint32(codec.AppendBytes(nil, name), fingerprint))}
}

func (t tag) mustBe(fingerprint uint32) {
	if fingerprint != t.fingerprint {
		fault.Raise("the server's type %s is not this program's: their fields, tags or versions differ; declare it alike at both ends", fault.Quote(t.name))
	}
}

func hashOf(parts ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, parts...) // a hash takes whatever it is given
	return h.Sum64()
}

func mix(sum, next uint64) uint64 {
	sum = (sum ^ next) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}

// ownHash leaves out what the two ends may differ in: the names of types, columns, and fields that are not sent.
func (n *node) ownHash() uint64 {
	sum := hashOf(uint8(n.Kind), n.Len)
	switch n.Kind {
	case plan.Int, plan.Uint:
		sum = mix(sum, hashOf(n.Go.Kind())) // so that whatever one end can hold fits the other
	case plan.Float32, plan.Float64, plan.Complex64, plan.Complex128, plan.Interface:
		sum = mix(sum, hashOf(n.step))
	}
	for _, f := range n.fields {
		sum = mix(sum, hashOf(f.Name, f.Private))
	}
	return sum
}

// addUp gives each node its sum. Types may hold themselves, so it goes by rounds, each of which looks one level deeper.
func (b *builder) addUp() {
	const levels = 2 * plan.MaxInline
	var nodes []*node
	for _, n := range b.nodes {
		n.own, nodes = n.ownHash(), append(nodes, n)
	}
	sums := make([]uint64, len(nodes))
	for range levels {
		for i, n := range nodes {
			sums[i] = n.own
			for _, inner := range [...]*node{n.key, n.elem} {
				if inner != nil {
					sums[i] = mix(sums[i], inner.sum)
				}
			}
			for _, f := range n.fields {
				sums[i] = mix(sums[i], f.value.sum)
			}
		}
		for i, n := range nodes {
			n.sum = sums[i]
		}
	}
}
