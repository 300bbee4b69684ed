package shape

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// TagKey is the key of the library's struct tags.
const TagKey = "entity"

// Tags holds the words of one struct tag. fragment.Tags documents them.
type Tags struct {
	Sidecar, NoQuery, Extern, NoSave, NoSync bool

	Cap  int
	Name string
	Was  []string

	Column  bool
	Own     bool
	Version int

	Private bool
	Step    float64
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

func (t *Tags) add(word string) error {
	switches := map[string]*bool{
		"sidecar": &t.Sidecar, "column": &t.Column, "own": &t.Own, "noquery": &t.NoQuery, "extern": &t.Extern, "nosave": &t.NoSave, "nosync": &t.NoSync,
		"private": &t.Private,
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
	case key == "v":
		n, err := strconv.ParseInt(value, 10, 32)
		if err != nil || n <= 0 {
			return fmt.Errorf("the tag word %q needs a number from 1 to %d, as in v=2", word, math.MaxInt32)
		}
		t.Version = int(n)
	case key == "cap":
		n, err := strconv.ParseInt(value, 10, 32)
		if err != nil || n <= 0 {
			return fmt.Errorf("the tag word %q needs a number from 1 to %d, as in cap=1024", word, math.MaxInt32)
		}
		t.Cap = int(n)
	case key == "step":
		step, err := strconv.ParseFloat(value, 64)
		if err != nil || !(step >= 1e-30 && step <= 1e30) {
			return fmt.Errorf("the tag word %q needs a number from 1e-30 to 1e30, as in step=0.01", word)
		}
		t.Step = step
	default:
		return fmt.Errorf("unknown tag word %q; use sidecar, column, own, noquery, extern, nosave, nosync, private, step=X, was=Old, name=New, v=N or cap=N", word)
	}
	return nil
}

// Version returns the version of an entity type.
func (s *Shape) Version() int { return max(1, s.Tags.Version) }
