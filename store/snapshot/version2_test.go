package snapshot_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/big"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	format "github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// The files testdata/v1-vault.* were written by the first release, from these types and values: they hold what
// version 2 writes in another way. The files v2-vault.* are the same world in version 2. None of it may change.

type (
	Owner  store.ID
	Keeper store.Ref[Vault]
	Vault  struct {
		store.Entity
		Owner  Owner
		Keeper Keeper
		Debts  map[Owner]uint32
		Gold   big.Float
		Host   net.IP
	}
)

func vaultWorld() *store.World {
	w := store.NewWorld()
	first := store.Spawn(w, Vault{})
	v := store.Spawn(w, Vault{Owner: Owner(first.ID()), Keeper: Keeper(first), Debts: map[Owner]uint32{Owner(first.ID()): 3}}).Get(w)
	v.Gold.SetFloat64(0.1)
	v.Host = net.IP{10, 0, 0, 1}
	return w
}

func changeVault(w *store.World) {
	v := store.Of[Vault](w).First()
	v.Owner = Owner(v.ID)
	v.Gold.SetInt64(7)
}

func vaults() *store.World {
	w := store.NewWorld()
	store.Of[Vault](w)
	return w
}

func TestVersion1VaultsLoad(t *testing.T) {
	for _, name := range []string{"v1-vault.save", "v1-vault.json"} {
		w := vaults()
		require.NoError(t, snapshot.Load(bytes.NewReader(golden(t, name)), w))
		all := slices.Collect(store.EachEntity[Vault](w))
		require.Len(t, all, 2)
		first, v := all[0].ID, all[1]
		assert.Equal(t, []any{Owner(first), Keeper(store.RefTo[Vault](first)), map[Owner]uint32{Owner(first): 3}, "0.1", "10.0.0.1"},
			[]any{v.Owner, v.Keeper, v.Debts, v.Gold.String(), v.Host.String()})
	}
}

func TestRecordedVersion1DiffsApply(t *testing.T) {
	w, recording := vaults(), bytes.NewReader(golden(t, "v1-vault.diffs"))
	require.NoError(t, errors.Join(snapshot.Apply(recording, w), snapshot.Apply(recording, w)))
	v := store.Of[Vault](w).First()
	assert.Equal(t, []any{Owner(v.ID), "7"}, []any{v.Owner, v.Gold.String()})
}

func TestVersion2Vaults(t *testing.T) {
	for name, save := range map[string]func(io.Writer, *store.World) error{"v2-vault.save": snapshot.Save, "v2-vault.json": snapshot.SaveJSON} {
		w := vaults()
		require.NoError(t, snapshot.Load(bytes.NewReader(golden(t, name)), w))
		assert.Equal(t, dump(t, vaultWorld()), dump(t, w))
		assert.Equal(t, saved(t, save, vaultWorld()), saved(t, save, w), name)
	}
	text := strings.Replace(string(golden(t, "v2-vault.json")), `"version": 2`, `"version": 4`, 1)
	assert.Equal(t, text, string(saved(t, snapshot.SaveJSON, vaultWorld())), "the notes are spelled as they were")
	sender, replica := vaultWorld(), vaults()
	before := captured(t, sender)
	changeVault(sender)
	recording := bytes.NewReader(slices.Concat(diff(t, nil, before), diff(t, before, captured(t, sender))))
	require.NoError(t, errors.Join(snapshot.Apply(recording, replica), snapshot.Apply(recording, replica)))
	assert.Equal(t, hash(t, sender), hash(t, replica)) // a dump would show how many words a big.Float has, which equal ones need not share
}

// A Pledge is an ID that says for itself how it is saved.
type Pledge store.ID

func (p Pledge) MarshalText() ([]byte, error) { return []byte("to " + store.ID(p).String()), nil }
func (p *Pledge) UnmarshalText(text []byte) error {
	return (*store.ID)(p).UnmarshalText(bytes.TrimPrefix(text, []byte("to ")))
}

func TestDanglingIDOfAnyDeclaredTypeStaysDead(t *testing.T) {
	type Bond struct {
		store.Entity
		Owner  Owner
		Keeper Keeper
		Pledge Pledge
	}
	for _, field := range []string{
		`"Owner": "1v1"`, `"Owner": {"index": 1, "generation": 1}`, `"Keeper": "1v1"`, `"Keeper": {"id": "1v1"}`, `"Pledge": "to 1v1"`,
	} {
		w := store.NewWorld()
		store.Of[Bond](w)
		require.NoError(t, loadText(w, `{"entities": {"Bond": [{`+field+`}]}}`))
		b := *store.Of[Bond](w).First()
		dangling := cmp.Or(store.ID(b.Owner), store.Ref[Vault](b.Keeper).ID(), store.ID(b.Pledge))
		require.Equal(t, "1v1", dangling.String(), field)
		kit.SpawnMany(w, 3, Bond{})
		assert.False(t, w.Alive(dangling), field)
	}
}

func TestFieldMayChangeBetweenIDAndADeclaredType(t *testing.T) {
	id := store.Spawn(store.NewWorld(), Vault{}).ID()
	becomes(t, id, Owner(id))
	becomes(t, Owner(id), id)
	becomes(t, Keeper(store.RefTo[Vault](id)), Owner(id))
	becomes(t, Owner(id), Pledge(id))
}

// futureWorld has the rest of what version 2 added: own fields, versions and ranges.
func futureWorld() *store.World {
	w := store.NewWorld()
	all := kit.SpawnMany(w, 40, Unit{Vigour: Vigour{3, 9}})
	store.Spawn(w, agent(all[7]))
	for i, id := range all {
		if i != 7 {
			w.Despawn(id)
		}
	}
	w.Flush()
	w.Compact()
	return w
}

func TestGoldenFilesWithOwnFieldsVersionsAndRanges(t *testing.T) {
	want := futureWorld()
	for name, save := range map[string]func(io.Writer, *store.World) error{"v2-agents.save": snapshot.Save, "v2-agents.json": snapshot.SaveJSON} {
		w := store.NewWorld(store.Like(want))
		require.NoError(t, snapshot.Load(bytes.NewReader(golden(t, name)), w, behaviours))
		assert.Equal(t, dump(t, want), dump(t, w))
		assert.Equal(t, saved(t, save, want), saved(t, save, w), name)
	}
}

// FuzzLoadVersion2 covers the preface, own fields, ranges and migrations, in both formats.
func FuzzLoadVersion2(f *testing.F) {
	old, _ := firstArmy(f)
	for _, w := range []*store.World{futureWorld(), old} {
		f.Add(bodyOf(saved(f, snapshot.Save, w)), true)
		f.Add(saved(f, snapshot.SaveJSON, w), false)
	}
	f.Fuzz(func(t *testing.T, data []byte, isBinary bool) {
		w, size := futureWorld(), len(data)
		store.Of[Torch](w)
		if isBinary {
			data = sealed(format.SaveContent, data)
		}
		survives(t, w, size, func() error {
			return snapshot.Load(bytes.NewReader(data), w, snapshot.MaxBytes(1<<20), snapshot.SkipUnknown(nil), behaviours, toV2, toV3,
				snapshot.Migrate(func(n int) Branch { return Branch{Weight: n} }), snapshot.Migrate(func(s string) int { return len(s) }))
		})
	})
}
