package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
)

type (
	Secret struct {
		Code int
		Note string `entity:"nosync"`
	}
	Scout struct {
		Place  struct{ X, Y float64 } `entity:"step=0.5"`
		Seen   map[store.ID]float32   `entity:"step=0.5"`
		Foe    store.ID
		Secret Secret `entity:"private"`
	}
)

func valueOf[T any](p *T) plan.Value { return plan.For[T]().At(mem.Of(p)) }

func id(slot uint32) store.ID { return store.ID(ids.New(slot, 1)) }

func scout() *Scout {
	s := &Scout{Seen: map[store.ID]float32{id(1): 0.7, id(2): 2}, Foe: id(2), Secret: Secret{7, "server"}}
	s.Place.X = 1.2
	return s
}

func decode(t *testing.T, d *codec.Decoder, data []byte, into *Scout) {
	d.Reset(data)
	require.NoError(t, fault.Catch(func() { d.Value(valueOf(into)) }))
	assert.Zero(t, d.Left())
}

func TestTagsOfTheWireDoNothingInAFile(t *testing.T) {
	var got Scout
	decode(t, &codec.Decoder{Scope: plan.Saved}, (&codec.Encoder{Scope: plan.Saved}).Value(nil, valueOf(scout())), &got)
	assert.Equal(t, *scout(), got)
}

func TestAPacketIsRoundedTranslatedAndFiltered(t *testing.T) {
	e := &codec.Encoder{
		Scope:     plan.Sent,
		Withholds: func(*plan.Field) bool { return true },
		TranslateID: func(remote ids.ID) ids.ID {
			if remote.Index() == 2 {
				return ids.ID{}
			}
			return remote
		},
	}
	d := &codec.Decoder{Scope: plan.Sent, TranslateID: func(remote ids.ID) ids.ID { return ids.New(remote.Index()+10, 1) }}
	got := Scout{Foe: id(5), Secret: Secret{9, "client"}}

	decode(t, d, e.Value(nil, valueOf(scout())), &got)

	want := Scout{Seen: map[store.ID]float32{id(11): 0.5}, Secret: Secret{Note: "client"}}
	want.Place.X = 1
	assert.Equal(t, want, got)
}

func TestFieldByFieldIsTheSameAsWholeAndDoesNotAllocate(t *testing.T) {
	e, v := &codec.Encoder{Scope: plan.Sent}, valueOf(scout())
	var b []byte
	encode := func() {
		b = b[:0]
		leaves := v.Type.Leaves(plan.Sent)
		for i := range leaves {
			b = e.Field(b, &leaves[i], v.Field(&leaves[i]))
		}
	}
	encode()
	assert.Equal(t, e.Value(nil, v), b)
	if !kit.PoolsLeak() {
		kit.NoAllocs(t, encode)
	}
}

func TestASchemaSurvivesItsEncoding(t *testing.T) {
	type tree struct {
		Scouts [2]Scout
		Twigs  []tree
	}
	described := (&codec.Encoder{Scope: plan.Saved}).Schema(plan.For[tree]()).Append(nil)
	assert.Equal(t, described, codec.ParseSchema(described).Append(nil))
	for n := range described {
		assert.ErrorContains(t, fault.Catch(func() { codec.ParseSchema(described[:n]) }), "damaged")
	}
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the lazy dog, and then over the next one, and the one after that"),
		[]byte("a quick brown fox jumps over the lazy dog, and then over the next one, and the one after"))
	f.Fuzz(func(t *testing.T, base, next []byte) {
		assert.Equal(t, string(next), string(codec.AppendPatched(nil, base, codec.AppendDelta(nil, base, next))))
	})
}
