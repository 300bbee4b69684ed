package game

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func strictGame(seed uint64) *Game { return New(store.NewWorld(store.Strict()), Levels(), seed) }

func playUntil(t *testing.T, g *Game, input func() Input, done func() bool) {
	t.Helper()
	for tick := 0; !done(); tick++ {
		require.Less(t, tick, 20*60*TicksPerSecond, "the game is stuck")
		g.Step(input())
	}
}

func TestAutoClearsALevel(t *testing.T) {
	for seed := range uint64(3) {
		g := strictGame(seed)
		playUntil(t, g, g.Auto, func() bool { return g.Level().Number == 2 })
		assert.Equal(t, 28*10+2*25, g.Session().Score)
		assert.Equal(t, len(g.levels[1].Bricks), reflectq.Count(g.World, reflectq.ChildOf(g.Level().ID)))
		assert.Equal(t, len(g.levels[1].Bricks)+4, g.World.Len(), "bricks, session, level, paddle and ball")
	}
}

func TestAutoWins(t *testing.T) {
	g := New(store.NewWorld(), Levels(), 1)
	playUntil(t, g, g.Auto, func() bool { return g.Session().Phase >= Lost })
	assert.Equal(t, Won, g.Session().Phase)
}

func TestLosingEveryLifeAndRestarting(t *testing.T) {
	g := strictGame(1)
	playUntil(t, g, func() Input { return Input{Move: -1, Serve: true} }, func() bool { return g.Session().Phase == Lost })
	assert.Zero(t, g.Session().Lives)
	g.Restart(2)
	assert.Equal(t, []int{3, 0, 1}, []int{g.Session().Lives, g.Session().Score, g.Level().Number})
}

func TestEffectsAreClonedAndRunOut(t *testing.T) {
	g := strictGame(1)
	g.Step(Input{Serve: true})
	for _, gift := range []Gift{WidePaddle, SlowBalls, FireBalls, MoreBalls, ExtraLife} {
		grant(g.World, g.Session(), g.paddle(), gift)
	}
	assert.Equal(t, 3, reflectq.Count(g.World, reflectq.With[Slow](), reflectq.With[Fire]()))
	assert.Equal(t, 4, g.Session().Lives)
	for range effectTicks - 1 {
		expire(g.World, (*Wide).runsOut)
	}
	require.NotNil(t, g.paddle().Wide)
	g.Step(Input{})
	assert.Nil(t, g.paddle().Wide)
}

func TestBrickKinds(t *testing.T) {
	w := store.NewWorld()
	var bricks []store.Ref[Brick]
	for i, kind := range []BrickKind{Steel, Bomb, Bomb, Tough, Tough} {
		bricks = append(bricks, store.Spawn(w, Brick{Piece: Piece{Position: Position{X: float64(i * brickWidth)}}, Kind: kind}))
	}
	assert.Len(t, breakBricks(w, []hit{{brick: bricks[1]}, {brick: bricks[4]}}), 3)
	assert.NotNil(t, bricks[0].Get(w))
	assert.Len(t, breakBricks(w, []hit{{brick: bricks[4]}}), 1)
}

func TestBallIsDrawnLast(t *testing.T) {
	sprites := slices.Collect(strictGame(1).Sprites())
	assert.Equal(t, Sprite{30, 18, "O", "white"}, sprites[len(sprites)-1])
}

func hashOf(t *testing.T, g *Game) uint64 {
	hash, err := snapshot.Hash(g.World)
	require.NoError(t, err)
	return hash
}

func autoplay(g *Game, ticks int) {
	for range ticks {
		g.Step(g.Auto())
	}
}

func TestSavedGameResumesExactly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "save.json")
	g, resumed := strictGame(1), strictGame(2)
	autoplay(g, 900)
	require.NoError(t, errors.Join(g.Save(path), resumed.Resume(path)))
	autoplay(g, 900)
	autoplay(resumed, 900)
	assert.Equal(t, hashOf(t, g), hashOf(t, resumed))

	assert.ErrorContains(t, g.Resume("testdata/plain-keep.json"), "not a saved game")
	assert.Equal(t, hashOf(t, g), hashOf(t, resumed))
}

func TestRewindGoesBackAndReplaysAlike(t *testing.T) {
	g := strictGame(1)
	autoplay(g, 1000)
	before := hashOf(t, g)
	for range historyTicks {
		require.True(t, g.Rewind())
	}
	assert.False(t, g.Rewind())
	assert.Equal(t, 1000-historyTicks, g.Session().Tick)
	autoplay(g, historyTicks)
	assert.Equal(t, before, hashOf(t, g))
}

func TestBadLevels(t *testing.T) {
	for want, bricks := range map[string]string{
		"at least one Brick": ``, `the kind "wood"`: `{"Kind": "wood"}`, "off the field": `{"Position": {"X": 99}}`, "line 1, column": `{"Knd": ""}`,
	} {
		_, err := ReadLevel(strings.NewReader(`{"entities": {"Level": [{}], "Brick": [` + bricks + `]}}`))
		assert.ErrorContains(t, err, want)
	}
}

func TestALevelWithoutShorthandsLoads(t *testing.T) {
	design, err := LoadLevel(os.DirFS("testdata"), "plain-keep.json")
	require.NoError(t, err)
	assert.Equal(t, Levels()[1].Bricks, design.Bricks)
}

func TestThePrizeIsTheLabelledBrickAndDropsALife(t *testing.T) {
	g := strictGame(1)
	prize := g.Level().Prize.Get(g.World)
	require.NotNil(t, prize)
	assert.Equal(t, Position{X: 30, Y: 3}, prize.Position)
	reward(g.World, g.Session(), g.Level(), []*Brick{prize})
	assert.Equal(t, ExtraLife, store.Of[PowerUp](g.World).First().Gift)
}

func TestSameOutcomeOnAnyProcessor(t *testing.T) {
	tool.RequirePortableFloats(t)
	g := New(store.NewWorld(), Levels(), 1)
	for range 5000 {
		g.Step(g.Auto())
	}
	hash, err := snapshot.Hash(g.World)
	require.NoError(t, err)
	assert.Equal(t, "ac6012f1b7a8389b", fmt.Sprintf("%016x", hash))
}
