package schema

import (
	"encoding/hex"
	"image/color"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// This file reads the forms that people type in levels. Each is one that asSaved refuses.

// asTyped reads a shorthand, or else what a save has.
func (b *Binder) asTyped(v Value, t *Type, p mem.Addr, depth int) {
	isText := v.Form == StringForm || v.Form == KeyForm
	switch {
	case t.Kind == ID && v.IsLabel():
		*mem.As[ids.ID](p) = b.Label(v.Text, t)
	case t.Go.Type == reflect.TypeFor[time.Duration]() && isText && !isNumberKey(v):
		d, err := time.ParseDuration(v.Text)
		if err != nil {
			Raise("%.40q is not a duration; write it as 1.5s, 200ms or 1h30m", v.Text)
		}
		*mem.As[time.Duration](p) = d
	case t.Kind != Struct || v.Form == ObjectForm:
		b.asSaved(v, t, p, depth)
	case len(t.Fields) == 1 && t.Fields[0].Embedded: // a wrapper, as in struct{ time.Duration }
		b.value(v, t.Fields[0].Type, t.Fields[0].At(p), depth)
	case v.Form == ListForm && len(t.Leaves) > 0 && !slices.ContainsFunc(t.Leaves, func(f Field) bool { return f.Type.Kind < Int || f.Type.Kind > Float64 }):
		b.numbers(v, t, p, depth)
	case isText && colourModel(t.Go.Type) != nil:
		setColour(v.Text, t.Go.Type, p)
	default:
		b.asSaved(v, t, p, depth)
	}
}

func isNumberKey(v Value) bool {
	_, err := strconv.ParseFloat(v.Text, 64)
	return v.Form == KeyForm && err == nil
}

// numbers reads a struct of numbers from a list of them all.
func (b *Binder) numbers(list Value, t *Type, p mem.Addr, depth int) {
	src, n := b.Source, 0
	again, _ := src.Replay()
	list.Members(func(string) {
		if n++; n > len(t.Leaves) {
			Skip(src)
			return
		}
		f := &t.Leaves[n-1]
		b.Enter(f.Name)
		b.value(src.Read(), f.Type, f.At(p), depth)
		b.Leave()
	})
	if n != len(t.Leaves) {
		again() // so that the fault is placed at the list's start
		Raise("the list has %d numbers, but a %v needs %d: %s; give them all, or write an object", n, t.Go.Type, len(t.Leaves), Choices(namesOf(t.Leaves)))
	}
}

var colourModels = []color.Model{color.RGBAModel, color.NRGBAModel, color.RGBA64Model, color.NRGBA64Model}

// colourModel returns the model of one of the RGBA types. For another type with the same fields it returns that of the first.
func colourModel(t reflect.Type) (found color.Model) {
	for _, model := range slices.Backward(colourModels) {
		if typ := reflect.TypeOf(model.Convert(color.Black)); typ == t {
			return model
		} else if typ.ConvertibleTo(t) {
			found = model
		}
	}
	return found
}

// setColour reads a colour as CSS has it, where the alpha comes last and is not multiplied in.
func setColour(text string, t reflect.Type, p mem.Addr) {
	digits, marked := strings.CutPrefix(text, "#")
	if len(digits) <= 4 {
		var doubled []rune
		for _, digit := range digits {
			doubled = append(doubled, digit, digit)
		}
		digits = string(doubled)
	}
	c, err := hex.DecodeString(digits + "ff")
	if !marked || err != nil || len(c) < 4 || len(c) > 5 {
		Raise("%.40q is not a colour; write it as #rrggbb or #rrggbbaa", text)
	}
	if c[3] != 0xff && t.PkgPath() != "image/color" {
		Raise("there is no telling whether a %v has its alpha multiplied in; write its R, G, B and A", t)
	}
	var colour color.Color = color.NRGBA{R: c[0], G: c[1], B: c[2], A: c[3]}
	if colourModel(t) == color.NRGBA64Model { // which the model would reach by way of multiplied values
		colour = color.NRGBA64{R: 0x101 * uint16(c[0]), G: 0x101 * uint16(c[1]), B: 0x101 * uint16(c[2]), A: 0x101 * uint16(c[3])}
	}
	mem.Value(t, p).Set(reflect.ValueOf(colourModel(t).Convert(colour)).Convert(t))
}

// hasMethodFor reports whether t has a method that saves do not use, and that could read v.
func (t *Type) hasMethodFor(v Value) bool {
	s := t.Go
	return (s.ReadsJSON || s.ReadsText) && s.Class != shape.Time && s.Role == 0 && !s.Standard &&
		(s.ReadsJSON && v.Form != KeyForm || s.ReadsText && !s.HasText && (v.Form == StringForm || v.Form == KeyForm))
}

// byMethod reads v as a save would have it if it can, then by the type's own method, and failing that as a shorthand.
func (b *Binder) byMethod(v Value, t *Type, p mem.Addr, depth int) {
	src := b.Source.(JSONSource)
	steps, trial := len(b.path), b.trial(false)
	again, _ := b.replay(v)
	if b.Counted && !b.LooseKeys { // an unknown key is then a save's field that is gone, and to be skipped
		trial.Unknown = func(string, func() string) {}
	}
	if Catch(func() { trial.asSaved(v, t, t.Go.Standalone(nil), depth) }) == nil {
		b.asSaved(again(), t, p, depth)
		return
	}
	data, isText := []byte(v.Text), v.Form == KeyForm || !t.Go.ReadsJSON
	if v := again(); !isText {
		data = src.Raw(v)
	}
	refusal := t.Go.ReadByMethod(isText, p, data)
	if refusal == nil {
		Check(t.Go.EachID(p, b.SawID))
	} else if Catch(func() { b.asTyped(again(), t, p, depth) }) != nil {
		b.path = b.path[:steps]
		again() // so that the fault is placed at the value's start
		Check(refusal)
	}
}
