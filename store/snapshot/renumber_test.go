package snapshot_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A chameleon is an enum whose String method a test sets, to stand for one build of a game and then another.
type chameleon int32

var spellChameleon func(n int) string

func (c chameleon) String() string { return spellChameleon(int(c)) }

// A build is the constants of an enum, and how its String method is written.
type build struct {
	style string
	first int // the number of the first constant
	texts []string
}

var (
	styles = []string{"panics", "padded", "numbered", "empty", "unknown", "modulo", "flags", "flags by number", "quantity"}
	texts  = []string{"Sword", "Axe", "Bow2", "Gold key", "on fire", "épée", "Tier 2", "+1", "", "unknown"}
)

func (b build) spell(n int) string {
	i := n - b.first
	switch {
	case b.style == "quantity":
		return fmt.Sprintf("%.1f %s", float64(n)/float64(len(b.texts)), b.texts[0])
	case b.style == "flags":
		return spellFlags(uint16(n), b.texts...)
	case b.style == "flags by number" && bits.OnesCount(uint(n)) == 1:
		return b.texts[bits.TrailingZeros(uint(n))]
	case b.style == "flags by number":
		return fmt.Sprintf("Flags(%d)", n)
	case b.style == "modulo":
		return b.texts[n%len(b.texts)]
	case b.style == "panics" || i >= 0 && i < len(b.texts):
		return b.texts[i]
	}
	return map[string]string{"padded": fmt.Sprintf("Key(%04d)", n), "numbered": strconv.Itoa(n), "unknown": "unknown"}[b.style]
}

// meaning is what a player would make of a value: its text, and for a set of flags the texts of those.
func (b build) meaning(n chameleon) (meaning string) {
	defer func() { _ = recover() }()
	if b.style != "flags by number" {
		return b.spell(int(n))
	}
	var set []string
	for i, text := range b.texts {
		if n>>i&1 == 1 && text != "" {
			set = append(set, text)
		}
	}
	return fmt.Sprintf("%q", slices.Sorted(slices.Values(set)))
}

// values draws what a game may hold: constants, sets of flags, and now and then a number that is neither.
func (b build) values() *rapid.Generator[chameleon] {
	if strings.HasPrefix(b.style, "flags") {
		return rapid.Map(rapid.IntRange(0, 1<<len(b.texts)-1), func(n int) chameleon { return chameleon(n) })
	}
	return rapid.Map(rapid.IntRange(-1, len(b.texts)), func(i int) chameleon { return chameleon(b.first + i) })
}

func (b build) edited(t *rapid.T) build {
	b.texts = slices.Clone(b.texts)
	for _, edit := range rapid.SliceOfN(rapid.SampledFrom([]string{"insert", "remove", "shuffle", "rename", "shift"}), 0, 2).Draw(t, "edits") {
		at, text := rapid.IntRange(0, len(b.texts)-1).Draw(t, "at"), rapid.SampledFrom(texts).Draw(t, "text")
		switch {
		case edit == "insert":
			b.texts = slices.Insert(b.texts, at, text)
		case edit == "remove" && len(b.texts) > 1:
			b.texts = slices.Delete(b.texts, at, at+1)
		case edit == "shuffle":
			b.texts = rapid.Permutation(b.texts).Draw(t, "order")
		case edit == "rename":
			b.texts[at] = text
		case edit == "shift":
			b.first ^= 1
		}
	}
	return b
}

// hasOneName reports whether a text is a name, and that of just one of the numbers that a load looks through.
func (b build) hasOneName(text string) bool {
	found := 0
	for n := range chameleon(1024) {
		if b.meaning(n) == text {
			found++
		}
	}
	return found == 1 && b.style != "flags by number" && slices.Contains(texts[:6], text)
}

func TestARenumberedEnumLoadsRightOrIsRefused(t *testing.T) {
	writers := map[string]func(*store.World) []byte{
		"binary": func(w *store.World) []byte { return saved(t, snapshot.Save, w) },
		"JSON":   func(w *store.World) []byte { return saved(t, snapshot.SaveJSON, w) },
		"diff":   func(w *store.World) []byte { return diff(t, nil, captured(t, w)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		before := build{
			style: rapid.SampledFrom(styles).Draw(t, "style"),
			first: rapid.SampledFrom([]int{0, 1, 1020, 2000}).Draw(t, "first"),
			texts: rapid.SliceOfN(rapid.SampledFrom(texts), 1, 5).Draw(t, "texts"),
		}
		after := before.edited(t)
		values := rapid.SliceOfN(before.values(), 1, 4).Draw(t, "values")
		format := rapid.SampledFrom(slices.Sorted(maps.Keys(writers))).Draw(t, "format")
		spellChameleon = before.spell
		file, w := writers[format](holding(values)), holding([]chameleon{})

		spellChameleon = after.spell
		load := snapshot.Load
		if format == "diff" {
			load = snapshot.Apply
		}
		if err := load(bytes.NewReader(file), w); err != nil {
			isLost := func(n chameleon) bool {
				return !before.hasOneName(before.meaning(n)) || !after.hasOneName(before.meaning(n))
			}
			require.NotEqual(t, before, after, "refused for no change: %v", err)
			require.True(t, slices.ContainsFunc(values, isLost), "refused though every name is still there: %v", err)
			require.ErrorContains(t, err, "bynumber")
			return
		}
		for i, got := range store.Of[holder[[]chameleon]](w).First().Value {
			require.Equal(t, before.meaning(values[i]), after.meaning(got), "%d became %d", values[i], got)
		}
	})
}
