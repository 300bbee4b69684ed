package save

import (
	"reflect"
	"strconv"

	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// This file chooses between a type and those that are migrated to it, by the form of a stored value. forms.go sees to
// it beforehand that there is never more than one right choice.

// A misfit says how badly a stored value suits a type. Each fault outweighs many of the one before.
type misfit int64

const (
	suits      misfit = 0
	migrated   misfit = 1
	indirectly misfit = 1 << 16 // by a shorthand, or as the type was before it marshalled itself
	unknownKey misfit = 1 << 36 // the type lacks a field
	wrongForm  misfit = 1 << 60
)

// plus adds the misfit of a part. A value with a wrong part still suits better than one that is wrong itself.
func (m misfit) plus(part misfit) misfit { return min(m+part, wrongForm-1) }

// A choice is the question of which type a stored list or object is.
type choice struct {
	offset int
	typ    reflect.Type
}

type answer struct {
	migration *Migration // nil for the type itself
	misfit    misfit
	end       int // the offset after the value
}

// choose reads the rest of a value, and returns the way to t that suits it best. Of equals that is the shortest.
// It remembers its answers, or each level of a recursive type would double the work.
func (b *Binder) choose(token jsonc.Token, t *plan.Type) answer {
	question := choice{token.At, t.Go}
	best, known := b.choices[question]
	if known {
		b.Seek(best.end)
		return best
	}
	best.misfit = b.ownMisfit(token, t)
	for _, m := range b.loader.ValueMigrations.into(t) {
		if best.misfit == suits {
			break
		}
		b.Rewind(token)
		if found := b.misfit(token, m.Old); found < best.misfit {
			best = answer{migration: m, misfit: found}
		}
	}
	if best.migration != nil {
		best.misfit = best.misfit.plus(migrated)
	}
	if token.Form == jsonc.List || token.Form == jsonc.Object {
		if b.choices == nil {
			b.choices = map[choice]answer{}
		}
		best.end = b.Offset()
		b.choices[question] = best
	}
	return best
}

// misfit reads the rest of a value, and returns how badly it suits t.
func (b *Binder) misfit(token jsonc.Token, t *plan.Type) misfit {
	if token.Form == jsonc.Object && b.loader.ValueMigrations.byVersion[t.Go] != nil {
		t = b.storedAs(t, token, b.versions.of(t))
	}
	if b.loader.ValueMigrations.into(t) != nil {
		return b.choose(token, t).misfit
	}
	return b.ownMisfit(token, t)
}

// ownMisfit is misfit without the migrations that lead to t itself.
func (b *Binder) ownMisfit(token jsonc.Token, t *plan.Type) misfit {
	found := b.savedMisfit(token, t)
	switch {
	case found <= indirectly || !b.dialect.HasShorthand(token, t):
		return found
	case t.Enum && !b.valueNamed(t, token.Text).Absent(): // which a migration from earlier names may not know
		return suits
	}
	return indirectly
}

func (b *Binder) savedMisfit(token jsonc.Token, t *plan.Type) misfit {
	switch {
	case token.Form == jsonc.Null:
		return suits
	case b.IsNilText(token, t):
		return indirectly
	case t.Kind == plan.Pointer:
		return b.misfit(token, t.Elem)
	case t.Kind == plan.Marshalled:
		return b.marshalledMisfit(token, t)
	case token.Form == jsonc.List:
		return b.listMisfit(token, t)
	case token.Form == jsonc.Object:
		return b.objectMisfit(token, t)
	case suitsScalar(token, t):
		return suits
	}
	return wrongForm
}

func suitsScalar(token jsonc.Token, t *plan.Type) bool {
	switch {
	case t.Kind == plan.Bool:
		return token.Form == jsonc.Bool
	case t.Kind.IsReal() && token.Form == jsonc.Key:
		_, err := strconv.ParseFloat(token.Text, 64)
		return err == nil
	case t.Kind.IsReal():
		return token.Form == jsonc.Number || !t.Kind.IsInteger() && isSpecialFloat(token)
	}
	return token.IsText() && hasTextForm(t)
}

func (b *Binder) marshalledMisfit(token jsonc.Token, t *plan.Type) misfit {
	switch {
	case t.HasText && token.IsText(), t.HasBinary && b.isBinary(token):
		b.SkipRest(token)
		return suits
	case isBigNumber(token, t):
		return indirectly
	}
	found := b.savedMisfit(token, t.Structure)
	if found == wrongForm {
		return found
	}
	return found.plus(indirectly)
}

func (b *Binder) listMisfit(token jsonc.Token, t *plan.Type) (total misfit) {
	if !hasListForm(t) && t.Kind != plan.Map {
		b.SkipRest(token)
		return wrongForm
	}
	for i := 0; b.More(jsonc.List); i++ {
		element := b.Next()
		switch {
		case t.Kind == plan.Map:
			total = total.plus(b.pairMisfit(element, t))
		case i >= maxLen(t):
			b.SkipRest(element)
			total = total.plus(wrongForm)
		default:
			total = total.plus(b.misfit(element, elementOf(t)))
		}
	}
	return total
}

func (b *Binder) pairMisfit(token jsonc.Token, m *plan.Type) (total misfit) {
	if token.Form != jsonc.List {
		b.SkipRest(token)
		return wrongForm
	}
	for part := m.Key; b.More(jsonc.List); part = m.Elem {
		total = total.plus(b.misfit(b.Next(), part))
	}
	return total
}

func (b *Binder) objectMisfit(token jsonc.Token, t *plan.Type) (total misfit) {
	switch t.Kind {
	case plan.Struct, plan.Map, plan.Interface, plan.ID, plan.Time:
	default:
		b.SkipRest(token)
		return wrongForm
	}
	members := 0
	for ; b.More(jsonc.Object); members++ {
		total = total.plus(b.memberMisfit(b.Key(), t))
	}
	if members == 0 && t.Kind != plan.Map { // a save has such an object only for an empty map or struct
		return indirectly
	}
	return total
}

// memberMisfit reads the value of a key in an object.
func (b *Binder) memberMisfit(name jsonc.Token, t *plan.Type) misfit {
	var part *plan.Type // nil if there is none to hold the value to
	isKnown := false
	switch t.Kind {
	case plan.Map:
		ofKey := b.misfit(name, t.Key)
		return ofKey.plus(b.misfit(b.Next(), t.Elem))
	case plan.Struct:
		k := b.lookUpKey(t, name.Text)
		isKnown = k.route != nil || k.flattened
		if k.route != nil && k.route.in(t, b.scope) {
			part = k.route.Field(t).Type
		}
	case plan.Interface:
		part, _ = b.loader.Concretes.lookUp(name.Text, t)
		isKnown = part != nil
	default:
		isKnown = containsFolded(fixedKeys(t), name.Text)
	}
	if part != nil {
		return b.misfit(b.Next(), part)
	}
	b.Skip()
	if isKnown {
		return suits
	}
	return unknownKey
}
