package codec

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// Enums records, for each enum type (see plan.Type.Enum), the values that an Encoder has written.
type Enums map[*plan.Type]*numberSet

// A numberSet is a set of integers, each taken as its unsigned bit pattern. Most enum values are small, and for small
// values an array avoids a map lookup.
type numberSet struct {
	small [256]bool
	large map[uint64]bool
}

func (e Enums) add(v plan.Value) {
	set := e[v.Type]
	if set == nil {
		set = &numberSet{large: map[uint64]bool{}}
		e[v.Type] = set
	}
	if n := v.Uint(); n < uint64(len(set.small)) {
		set.small[n] = true
	} else {
		set.large[n] = true
	}
}

// Of returns the recorded values of type t as unsigned bit patterns, in no particular order.
func (e Enums) Of(t *plan.Type) []uint64 {
	set := e[t]
	if set == nil {
		return nil
	}
	numbers := slices.Collect(maps.Keys(set.large))
	for n, met := range set.small {
		if met {
			numbers = append(numbers, uint64(n))
		}
	}
	return numbers
}

// Texts describes an enum to the other end of a connection, so that the ends can check that they number its constants
// alike. It maps the hash of a value's text (the result of String) to the value's number, for the numbers that
// plan.Type.Names tries. A text that is empty, or that several numbers share, is left out.
type Texts map[uint64]int

func textsOf(t *plan.Type) Texts {
	const shared = -1
	texts := Texts{}
	for _, named := range t.Names() {
		digest := sha256.Sum256([]byte(named.Name))
		hash, number := binary.LittleEndian.Uint64(digest[:]), int(named.Number)
		if _, isTaken := texts[hash]; isTaken || named.Name == "" {
			number = shared
		}
		texts[hash] = number
	}
	maps.DeleteFunc(texts, func(_ uint64, number int) bool { return number == shared })
	return texts
}

func (s Texts) append(b []byte) []byte {
	b = AppendCount(b, len(s))
	for _, hash := range slices.Sorted(maps.Keys(s)) {
		b = AppendCount(binary.LittleEndian.AppendUint64(b, hash), s[hash])
	}
	return b
}

func readTexts(r *Reader) (s Texts) {
	for range r.Below(plan.NamesTried + 1) {
		if s == nil {
			s = Texts{}
		}
		hash := binary.LittleEndian.Uint64(r.Take(8))
		s[hash] = r.Below(plan.NamesTried)
	}
	return s
}

// mustAgree raises a fault if some text has one number in s, which came from the other end, and a different number in
// the local enum t. path names the enum's field in the message.
func (s Texts) mustAgree(path string, t *plan.Type) {
	own, v := textsOf(t), t.New()
	for _, hash := range slices.Sorted(maps.Keys(own)) {
		if there, isKnown := s[hash]; isKnown && there != own[hash] {
			v.SetUint(uint64(own[hash]))
			text, _ := v.Name()
			fault.Raise("%w: in %s, the %v %.60q is %d here, and %d there; add constants only at the end",
				ErrTypesDiffer, path, t.Go, text, own[hash], there)
		}
	}
}
