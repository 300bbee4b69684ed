package saving

import (
	"image"
	"math/rand/v2"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Class int // want Class:"countsByIota"
	Mood  int
	Code  int
)

const (
	Warrior Class = iota
	Mage
)

const (
	Calm Mood = iota
	Angry
)

const (
	Lost  Code = 1
	Found Code = 2
)

func (Mood) String() string { return "" }

type Hero struct {
	store.Entity
	Class   Class // want `Class is saved by its number`
	Fixed   Class `entity:"bynumber"`
	Mood    Mood
	Code    Code
	Born    time.Time
	OnHit   func()        // want `OnHit holds a func\(\), which cannot be saved`
	Sprites []*image.RGBA // want `Sprites holds a \*image.RGBA, which cannot be saved as it is`
	Face    *image.RGBA   `entity:"nosave"`
	Dice    *rand.Rand    // want `keep a rand.PCG`
	Owned   *rand.Rand    `entity:"own"` // want `keep a rand.PCG`
	Brain   any           `entity:"own"`
	Mount   *Code         `entity:"sidecar"`
}

type Spark struct {
	store.Entity `entity:"nosave"`
	Fade         func()
}

type heroV1 struct{ store.Entity }

func upgrade(old heroV1) Hero {
	return Hero{Entity: store.Entity{Flags: old.Flags >> 1}} // want `gets its old flags back`
}

var migrations = []snapshot.Option{
	snapshot.Migrate(upgrade),
	snapshot.Migrate(func(old heroV1) Hero { return Hero{Entity: store.Entity{Flags: old.Flags &^ 1}} }), // want `gets its old flags back`
	snapshot.Migrate(func(old heroV1) Hero { return Hero{Entity: store.Entity{ID: old.ID, Flags: old.Flags &^ 1}} }),
	snapshot.Migrate(func(heroV1) Hero { return Hero{Entity: store.Entity{Flags: 2}} }),
}

func save(w *store.World) error { return snapshot.SaveFile("game.sav", w) }
