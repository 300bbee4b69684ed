package model

import (
	"encoding/json"
	"errors"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store/snapshot"
)

const invalidValue = -7

func (v Value) Validate() error {
	if v == invalidValue {
		return errors.New("it is the invalid one")
	}
	return nil
}

// An object is one of JSON.
type object = map[string]any

func (r record) object(label string) object {
	o := object{"ID": label, "Value": r.value, "Flags": r.flags, "$disabled": r.disabled}
	if r.gear != "" {
		o["Gear"] = object{"Label": r.gear}
	}
	if r.marked {
		o["Mark"] = object{}
	}
	return o
}

// override changes some of a record, and returns the keys that do the same to a prefab's entity.
func (g *game) override(r *record, label string) object {
	o, other := object{"ID": label}, g.newRecord(unit)
	if g.choose(3) > 0 {
		r.value = other.value + 1
		o["Value"] = r.value
	}
	if g.choose(2) == 0 {
		r.gear = other.gear
		o["Gear"] = other.object("")["Gear"] // which is null for none
	}
	if g.choose(4) == 0 {
		r.disabled = !r.disabled
		o["$disabled"] = r.disabled
	}
	return o
}

func fileOf(typeName string, entity object) *fstest.MapFile {
	text, _ := json.Marshal(object{"entities": object{typeName: []object{entity}}}) // which has nothing that could fail
	return &fstest.MapFile{Data: text}
}

// mergeLevel adds a variant of a prefab that has two children. It may drop the first, and overrides the second.
func (g *game) mergeLevel() {
	root, hat, sword := g.newRecord(unit), g.newRecord(unit), g.newRecord(unit)
	sword.disabled = g.choose(2) == 0
	if g.choose(3) == 0 {
		sword.value = invalidValue
	}
	prefab := root.object("root")
	prefab["$children"] = object{"Unit": []object{hat.object("hat"), sword.object("sword")}}

	variant, typeName := g.override(&root, "it"), "Unit"
	variant["$like"] = "prefab"
	variant["$children"] = object{"Unit": []object{g.override(&sword, "sword")}}
	if g.choose(2) == 0 {
		root.kind, typeName = boss, "Boss"
	}
	children := []string{"it/hat", "it/sword"}
	if g.choose(2) == 0 {
		variant["$without"] = []string{"hat"}
		children = children[1:]
	}

	// The level is spawned as it is, or else as an empty one that a Reload then fills.
	files := fstest.MapFS{"prefab": fileOf("Unit", prefab), "level": {Data: []byte(`{"entities": {}}`)}}
	assets := snapshot.NewAssets(g.w, files)
	var instance snapshot.Instance
	spawn := func() (err error) { instance, err = assets.Spawn("level"); return err }
	if g.choose(2) == 0 {
		require.NoError(g.t, spawn())
		spawn = assets.Reload
	}
	files["level"] = fileOf(typeName, variant)
	if sword.value == invalidValue {
		require.ErrorContains(g.t, spawn(), "the invalid one")
		return
	}
	g.quietly(1+len(children), 0, func() { require.NoError(g.t, spawn()) })
	rootID := instance.Root()
	g.added(rootID, root)
	for _, label := range children {
		child := map[string]record{"it/hat": hat, "it/sword": sword}[label]
		g.adopt(&child, rootID)
		g.added(instance.ID(label), child)
	}
}
