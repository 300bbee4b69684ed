package level

import (
	"encoding/hex"
	"image/color"
	"reflect"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

var colourModels = []color.Model{color.RGBAModel, color.NRGBAModel, color.RGBA64Model, color.NRGBA64Model}

// colourModel returns the colour model of t if t is one of the four RGBA types of image/color. For another type with
// the same fields, it returns the first model in colourModels that has those fields. Otherwise it returns nil.
func colourModel(t reflect.Type) (found color.Model) {
	for _, model := range slices.Backward(colourModels) {
		modelled := reflect.TypeOf(model.Convert(color.Black))
		if modelled == t {
			return model
		}
		if modelled.ConvertibleTo(t) {
			found = model
		}
	}
	return found
}

func (dialect) colour(token jsonc.Token, v plan.Value) {
	t, c := v.Type.Go, parseColour(token.Text)
	if c.A != 0xff && t.PkgPath() != "image/color" {
		fault.Raise("there is no telling whether a %v has its alpha multiplied in; write its R, G, B and A", t)
	}
	model := colourModel(t)
	converted := model.Convert(c)
	if model == color.NRGBA64Model { // Convert would go through premultiplied values, and lose precision
		wide := func(n uint8) uint16 { return 0x101 * uint16(n) }
		converted = color.NRGBA64{R: wide(c.R), G: wide(c.G), B: wide(c.B), A: wide(c.A)}
	}
	v.Reflect().Set(reflect.ValueOf(converted).Convert(t))
}

// parseColour parses a CSS hex colour: #rgb, #rgba, #rrggbb or #rrggbbaa. The alpha is not premultiplied.
func parseColour(text string) color.NRGBA {
	digits, marked := strings.CutPrefix(text, "#")
	if len(digits) <= len("rgba") {
		var doubled []rune
		for _, digit := range digits {
			doubled = append(doubled, digit, digit)
		}
		digits = string(doubled)
	}
	c, err := hex.DecodeString(digits)
	if !marked || err != nil || len(c) < 3 || len(c) > 4 {
		fault.Raise("%.40q is not a colour; write it as #rrggbb or #rrggbbaa", text)
	}
	c = append(c, 0xff)
	return color.NRGBA{R: c[0], G: c[1], B: c[2], A: c[3]}
}
