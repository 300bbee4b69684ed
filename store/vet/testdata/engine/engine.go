// Package engine keeps its world to itself.
package engine

import (
	"math/rand/v2"

	"github.com/entities/entities/store"
)

type Hero struct {
	store.Entity
	Gold int
	Dice rand.PCG
}

var world = store.NewWorld()

func First() *Hero { return store.Of[Hero](world).First() } // want First:"gets"

func EndFrame() { world.Flush() } // want EndFrame:"flushes"
