package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// One enum, in several builds of a game. Each String panics past its list.
type (
	trade        uint8
	widerTrade   int32
	renamedTrade uint8
	muddledTrade uint8
	textTrade    int
)

func (c trade) String() string        { return [...]string{"Warrior", "Mage", "Archer"}[c] }
func (c widerTrade) String() string   { return [...]string{"Warrior", "Thief", "Mage", "Archer"}[c] }
func (c renamedTrade) String() string { return [...]string{"Warrior", "Archer", "Wizard"}[c] }
func (c muddledTrade) String() string { return [...]string{"Warrior", "Archer", "Mage", "Mage"}[c] }
func (c textTrade) String() string    { return widerTrade(c).String() }

func (c textTrade) MarshalText() ([]byte, error) { return fmt.Append(nil, int(c)), nil }

func (c *textTrade) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), (*int)(c))
	return err
}

type (
	elements      uint16
	movedElements uint16
)

func spellFlags(bits uint16, names ...string) string {
	var set []string
	for i, name := range names {
		if bits>>i&1 == 1 {
			set = append(set, name)
		}
	}
	if rest := bits >> len(names); rest != 0 {
		set = append(set, fmt.Sprint(rest<<len(names)))
	}
	return strings.Join(set, "|")
}

func (e elements) String() string      { return spellFlags(uint16(e), "Fire", "Ice") }
func (e movedElements) String() string { return spellFlags(uint16(e), "Fire", "Acid", "Ice") }

type guild[C comparable] struct {
	Master  C
	Members []C
	Dues    map[C]int
	ByTown  map[string][2]C
	Pairs   map[[1]C]C
	Branch  *guild[C] `entity:"own"`
}

func guildOf[C comparable](warrior, mage, archer C) guild[C] {
	return guild[C]{
		Master: mage, Members: []C{archer, warrior}, Dues: map[C]int{mage: 1, archer: 2},
		ByTown: map[string][2]C{"Ur": {mage, archer}}, Pairs: map[[1]C]C{{mage}: archer}, Branch: &guild[C]{Master: archer},
	}
}

func TestAnEnumKeepsItsNameWhereverItLies(t *testing.T) {
	becomes(t, guildOf[trade](0, 1, 2), guildOf[widerTrade](0, 2, 3))
	becomes(t, guildOf[widerTrade](0, 2, 3), guildOf[trade](0, 1, 2))
	becomes(t, guildOf[trade](0, 1, 2), guildOf[trade](0, 1, 2))
	becomes(t, trade(2), renamedTrade(1)) // whose stored type is the very same
	becomes(t, trade(1), textTrade(2))
	becomes(t, trade(1), 1)
}

type (
	tutor struct {
		_     struct{} `entity:"name=Tutor"`
		Trade trade
	}
	laterTutor struct {
		_     struct{} `entity:"name=Tutor"`
		Trade renamedTrade
	}
	anything struct {
		Held any `entity:"own"`
	}
)

func TestAnEnumInAnInterfaceKeepsItsName(t *testing.T) {
	got, err := reloaded[anything](t, anything{tutor{Trade: 2}}, snapshot.Types(laterTutor{}))
	require.NoError(t, err)
	assert.Equal(t, laterTutor{Trade: 1}, got.Held)
}

func TestANameThatIsGoneNeedsAMigration(t *testing.T) {
	refused[renamedTrade](t, trade(1), "renamedTrade", "Mage", "Migrate(func(name string)")
	refused[muddledTrade](t, trade(1), "several", "Mage")
	becomes(t, widerTrade(2), muddledTrade(2))

	var asked []string
	byName := snapshot.Migrate(func(name string) renamedTrade {
		asked = append(asked, name)
		return 2
	})
	got, err := reloaded[[]renamedTrade](t, []trade{0, 1, 2}, byName)
	require.NoError(t, err)
	assert.Equal(t, []renamedTrade{0, 2, 1}, got)
	assert.Equal(t, []string{"Mage", "Mage"}, asked, "once for each format")

	merge := snapshot.Migrate(func(string) renamedTrade { return 0 })
	_, err = reloaded[map[renamedTrade]int](t, map[trade]int{0: 1, 1: 2}, merge)
	kit.Fails(t, err, "duplicate key")
}

func TestAValueWithoutANameLoadsOnlyWhileNoTextHasChanged(t *testing.T) {
	becomes(t, []elements{0, 3, 7}, []elements{0, 3, 7})
	becomes(t, []elements{0, 2, 3}, []movedElements{0, 4, 5}) // "Fire|Ice" has no digit, and so is a name
	refused[movedElements](t, elements(7), "had no name", "Fire|Ice|4", "Migrate(func(name string)", "bynumber")
	becomes(t, []trade{0, 8}, []widerTrade{0, 8})
	refused[[]widerTrade](t, []trade{1, 8}, "had no name", "Mage", "bynumber")
}

type translated[C any] struct {
	Trades []C `entity:"bynumber"`
}

func TestAFieldTaggedByNumberKeepsItsNumbers(t *testing.T) {
	type plain[C any] struct{ Trades []C }
	becomes(t, translated[trade]{[]trade{1}}, translated[renamedTrade]{[]renamedTrade{1}})
	becomes(t, plain[trade]{[]trade{1}}, translated[renamedTrade]{[]renamedTrade{1}})
	assert.NotContains(t, string(saved(t, snapshot.SaveJSON, holding(translated[trade]{[]trade{1}}))), "Mage")
}

func TestHashesGoByNumber(t *testing.T) {
	assert.Equal(t, hash(t, holding(trade(1))), hash(t, holding(renamedTrade(1))))
}

func TestAFullDiffIsReadAsASaveIs(t *testing.T) {
	w := holding(widerTrade(0))
	require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, nil, captured(t, holding(trade(1))))), w))
	assert.Equal(t, "Mage", store.Of[holder[widerTrade]](w).First().Value.String())
}

// replayed applies a full diff of one value, and then a diff to another.
func replayed[To, From any](t *testing.T, first, second From, options ...snapshot.Option) (To, error) {
	sender, replica := holding(first), holding(*new(To))
	before := captured(t, sender)
	require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, nil, before)), replica, options...))
	store.Of[holder[From]](sender).First().Value = second
	err := snapshot.Apply(bytes.NewReader(diff(t, before, captured(t, sender))), replica, options...)
	return store.Of[holder[To]](replica).First().Value, err
}

func TestAnyOtherDiffIsRefusedIfOneOfItsNumbersHasAnotherText(t *testing.T) {
	_, err := replayed[renamedTrade](t, trade(0), trade(1))
	require.ErrorIs(t, err, snapshot.ErrOutOfStep)
	kit.Fails(t, err, "Mage")
	_, err = replayed[anything](t, anything{tutor{}}, anything{tutor{Trade: 2}}, snapshot.Types(laterTutor{}))
	require.ErrorIs(t, err, snapshot.ErrOutOfStep)

	got, err := replayed[[]muddledTrade](t, []trade{}, []trade{0})
	require.NoError(t, err)
	assert.Equal(t, []muddledTrade{0}, got)
}

func TestADiffNotesOnlyTheValuesThatItCarries(t *testing.T) {
	w := holding(trade(1))
	changed := store.Spawn(w, holder[trade]{Value: 0}).Get(w)
	before := captured(t, w)
	changed.Value = 2
	assert.NotRegexp(t, "Mage|Warrior", string(diff(t, before, captured(t, w))))
	assert.Contains(t, string(diff(t, before, captured(t, w))), "Archer")
}

func TestALevelMayNameAnEnum(t *testing.T) {
	w := holding(map[renamedTrade]renamedTrade{})
	load := func(value string, options ...snapshot.Option) error {
		return snapshot.Load(strings.NewReader(`{"entities": {"Holder": [{"Value": `+value+`}]}}`), w, options...)
	}
	earlier := snapshot.Migrate(func(name string) renamedTrade { return map[string]renamedTrade{"Mage": 2}[name] })
	require.NoError(t, load(`{"Archer": "Mage", "0": "Archer", "Wizard": 1}`, earlier))
	want := map[renamedTrade]renamedTrade{1: 2, 0: 1, 2: 1}
	assert.Equal(t, want, store.Of[holder[map[renamedTrade]renamedTrade]](w).First().Value)
	kit.Fails(t, load(`{"0": "Wizzard"}`), "line 1", "Wizzard", `did you mean "Wizard"`, "(Warrior, Archer, Wizard)")
	kit.Fails(t, load(`{"0": "archer"}`), `did you mean "Archer"`)
	assert.NotRegexp(t, "Migrate|bynumber", load(`{"0": "archer"}`).Error())
}

func TestAMigrationFromANumberRunsForAnEnumThatNowMarshalsItself(t *testing.T) {
	got, err := reloaded[textTrade](t, 1, snapshot.Migrate(func(n int) textTrade { return textTrade(n + 2) }))
	require.NoError(t, err)
	assert.EqualValues(t, 3, got)
}

func BenchmarkSaveEnums(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		w := store.NewWorld()
		kit.SpawnMany(w, n, holder[[4]trade]{Value: [4]trade{0, 1, 2}})
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				must(snapshot.Save(io.Discard, w))
			}
		})
	}
}

// The names of these are for players. One makes up a text for any other number, and one panics.
type (
	loot      uint8
	movedLoot int
	coins     int
	moreCoins int
)

func (l loot) String() string {
	if names := [...]string{"Health potion", "Iron key", "Tier 2", "+1 Sword"}; int(l) < len(names) {
		return names[l]
	}
	return fmt.Sprintf("Tier(%d)", l)
}

func (l movedLoot) String() string { return [...]string{"+1 Sword", "Tier 2", "Health potion"}[l] }
func (c coins) String() string     { return fmt.Sprintf("%.2f gold", float64(c)/100) }
func (c moreCoins) String() string { return fmt.Sprintf("%dg", c) }

func TestANameIsAnIdentifierOrHasNoDigit(t *testing.T) {
	becomes(t, loot(0), movedLoot(2))
	refused[movedLoot](t, loot(1), "Iron key", "Migrate(func(name string)")
	refused[movedLoot](t, loot(2), "Tier 2", "Migrate(func(name string)", "bynumber")
	byText := snapshot.Migrate(func(text string) movedLoot { return map[string]movedLoot{"Tier 2": 1}[text] })
	got, err := reloaded[[]movedLoot](t, []loot{0, 2}, byText)
	require.NoError(t, err)
	assert.Equal(t, []movedLoot{2, 1}, got)
}

func TestAQuantityLoadsWhileItsTextsAreTheSameOrIfItIsTaggedByNumber(t *testing.T) {
	becomes(t, []coins{-5, 0, 15, 5000}, []coins{-5, 0, 15, 5000})
	refused[moreCoins](t, coins(15), "0.15 gold", "bynumber")
	becomes(t, struct{ Trades []coins }{[]coins{15}}, translated[moreCoins]{[]moreCoins{15}})
}

func TestEnumFieldsMayDifferOnlyInLetterCase(t *testing.T) {
	type twins[A, B any] struct {
		AI A
		ai B
	}
	becomes(t, twins[trade, renamedTrade]{1, 1}, twins[trade, renamedTrade]{1, 1})
	becomes(t, twins[trade, renamedTrade]{1, 1}, twins[widerTrade, trade]{2, 2})
	becomes(t, twins[trade, renamedTrade]{1, 8}, twins[widerTrade, widerTrade]{2, 8})
}

func TestAnEditedSaveFindsItsEnumsInAnyLetterCase(t *testing.T) {
	text := string(saved(t, snapshot.SaveJSON, holding(trade(2))))
	edited := strings.NewReplacer(`"Holder": [`, `"holder": [`, `"Value": 2`, `"value": 2`).Replace(text)
	require.Regexp(t, `(?s)"holder".*"value"`, edited)
	w := holding(renamedTrade(0))
	require.NoError(t, loadText(w, edited))
	assert.Equal(t, "Archer", store.Of[holder[renamedTrade]](w).First().Value.String())
}

// These have had a constant put before the others, or in the case of the weapons have lost their + 1.
type (
	key          int
	laterKey     int
	era          int
	laterEra     int
	ailment      uint8
	laterAilment uint8
	season       uint8
	laterSeason  uint8
	weapon       uint8
	laterWeapon  uint8
)

func nameFrom(first, n int, fallback string, names ...string) string {
	if n >= first && n < first+len(names) {
		return names[n-first]
	}
	return fmt.Sprintf(fallback, n)
}

func (k key) String() string { return nameFrom(0, int(k), "Key(%04d)", "Bone key", "Gold key") }
func (k laterKey) String() string {
	return nameFrom(0, int(k), "Key(%04d)", "Tin key", "Bone key", "Gold key")
}
func (e era) String() string { return nameFrom(2000, int(e), "%d", "Stone age", "Iron age") }
func (e laterEra) String() string {
	return nameFrom(2000, int(e), "%d", "Ice age", "Stone age", "Iron age")
}
func (a ailment) String() string      { return spellFlags(uint16(a), "wet", "on fire") }
func (a laterAilment) String() string { return spellFlags(uint16(a), "cold", "wet", "on fire") }
func (s season) String() string       { return [...]string{"high summer", "deep winter"}[s%2] }
func (s laterSeason) String() string {
	return [...]string{"early spring", "high summer", "deep winter"}[s%3]
}
func (w weapon) String() string      { return nameFrom(1, int(w), "Weapon(%d)", "Sword", "Axe") }
func (w laterWeapon) String() string { return nameFrom(0, int(w), "Weapon(%d)", "Sword", "Axe") }

func TestNoValueTakesItsNeighboursMeaning(t *testing.T) {
	becomes(t, key(1), laterKey(2))
	becomes(t, ailment(2), laterAilment(4))
	refused[laterEra](t, era(2001), "Iron age", "from 0 to 1023")
	refused[laterSeason](t, season(1), "several values", "deep winter")
	becomes(t, weapon(1), laterWeapon(0))
	refused[laterWeapon](t, weapon(0), "Weapon(0)")
}

func TestInFormat3AZeroWithoutANameIsRefusedIfItHasGainedAnothers(t *testing.T) {
	load := func(value string) ([]laterWeapon, error) {
		w := holding([]laterWeapon{})
		err := loadText(w, `{"version": 3, "entities": {"Holder": [{"Value": `+value+`}]}, "slots": {},
			"enums": {"$entities": {"Holder": "Holder"}, "Holder": {"Value": "weapon"}, "weapon": {"1": "Sword"}}}`)
		return store.Of[holder[[]laterWeapon]](w).First().Value, err
	}
	got, err := load("[1]")
	require.NoError(t, err)
	assert.Equal(t, []laterWeapon{0}, got)
	_, err = load("[1, 0]")
	kit.Fails(t, err, "had no name")
}
