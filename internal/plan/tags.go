package plan

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// TagKey is the key of the library's struct tags.
const TagKey = "entity"

// Tags holds the words of one struct tag. fragment.Tags documents them. The vet check has a parser of its own, and both
// parsers are tested against the cases in testdata/tags.txt, so that they accept the same grammar.
type Tags struct {
	Sidecar, NoQuery, Extern, NoSave, NoSync bool

	Cap  int
	Name string
	Was  []string

	Column  bool
	Own     bool
	Version int

	Private  bool
	Audience string
	Step     float64

	ByNumber bool
}

func parseTags(tag reflect.StructTag) (tags Tags, err error) {
	words, found := tag.Lookup(TagKey)
	if !found && strings.Contains(" "+string(tag), " "+TagKey+":") {
		return tags, fmt.Errorf("the tag `%s` is malformed; write it as `%s:\"word,word\"`", tag, TagKey)
	}
	for word := range strings.SplitSeq(words, ",") {
		if err := tags.add(strings.TrimSpace(word)); err != nil {
			return tags, err
		}
	}
	return tags, nil
}

func (t *Tags) add(word string) (err error) {
	switches := map[string]*bool{
		"sidecar": &t.Sidecar, "column": &t.Column, "own": &t.Own, "noquery": &t.NoQuery, "extern": &t.Extern,
		"nosave": &t.NoSave, "nosync": &t.NoSync, "private": &t.Private, "bynumber": &t.ByNumber,
	}
	key, value, _ := strings.Cut(word, "=")
	switch {
	case word == "":
	case switches[word] != nil:
		*switches[word] = true
	case key == "was" && value != "":
		t.Was = append(t.Was, value)
	case key == "name" && value != "":
		t.Name = value
	case key == "private" && value != "":
		t.Private = true
		t.Audience = value
	case key == "v":
		t.Version, err = parseCount(word, value, "v=2")
	case key == "cap":
		t.Cap, err = parseCount(word, value, "cap=1024")
	case key == "step":
		t.Step, err = parseStep(word, value)
	default:
		const known = "sidecar, column, own, noquery, extern, nosave, nosync, private, bynumber, " +
			"private=team, step=X, was=Old, name=New, v=N or cap=N"
		err = fmt.Errorf("unknown tag word %q; use %s", word, known)
	}
	return err
}

func parseCount(word, value, example string) (int, error) {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("the tag word %q needs a number from 1 to %d, as in %s", word, math.MaxInt32, example)
	}
	return int(n), nil
}

func parseStep(word, value string) (float64, error) {
	step, err := strconv.ParseFloat(value, 64)
	inRange := step >= 1e-30 && step <= 1e30
	if err != nil || !inRange {
		return 0, fmt.Errorf("the tag word %q needs a number from 1e-30 to 1e30, as in step=0.01", word)
	}
	return step, nil
}

// splitAtBase divides the tag words of a base, the embedded field that holds store.Entity. Most of those words describe
// the entity type that has the field, and are returned in ofType. The words for the field itself are returned in
// ofField.
func (t Tags) splitAtBase() (ofType, ofField Tags) {
	ofField = Tags{
		Sidecar: t.Sidecar, Column: t.Column, NoQuery: t.NoQuery, Extern: t.Extern,
		Own: t.Own, Private: t.Private, Audience: t.Audience, Step: t.Step, ByNumber: t.ByNumber,
	}
	t.NoQuery = false
	t.Extern = false
	return t, ofField
}
