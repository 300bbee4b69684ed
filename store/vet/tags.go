package main

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// These tables are the grammar of the entity tag: switches are bare words, and settings have the form key=value. The
// library has its own parser, and tests check both parsers against the same table of cases.
var (
	switches = []string{"sidecar", "column", "own", "noquery", "extern", "nosave", "nosync", "private", "bynumber"}
	settings = map[string]func(value string) bool{
		"was": isName, "name": isName, "private": isName, "v": isCount, "cap": isCount, "step": isStep,
	}
)

func isName(value string) bool { return value != "" }

func isCount(value string) bool {
	n, err := strconv.ParseInt(value, 10, 32)
	return err == nil && n > 0
}

func isStep(value string) bool {
	step, err := strconv.ParseFloat(value, 64)
	return err == nil && step >= 1e-30 && step <= 1e30
}

// A tagMistake is what is wrong with one word of a tag, or with all of it.
type tagMistake struct {
	reason      string
	word, meant string // the wrong word and its correction, if the correction is clear
}

func (f field) tagMistakes() (mistakes []tagMistake) {
	if _, found := reflect.StructTag(f.tag).Lookup("entity"); !found && strings.Contains(" "+f.tag, " entity:") {
		return []tagMistake{{reason: "the tag is malformed; write it as `entity:\"word,word\"`"}}
	}
	for _, word := range f.words() {
		key, value, _ := strings.Cut(word, "=")
		switch valid := settings[key]; {
		case slices.Contains(switches, word), valid != nil && valid(value):
		case valid != nil:
			const format = "the tag word %q needs a value, as in was=Old, name=New, v=2, cap=1024 or step=0.01"
			mistakes = append(mistakes, tagMistake{reason: fmt.Sprintf(format, word)})
		default:
			mistakes = append(mistakes, unknownWord(word))
		}
	}
	return mistakes
}

// unknownWord returns the mistake for an unknown tag word. It suggests a correction if exactly one switch has the same
// first two and last two letters, and the word is at most one letter longer than that switch.
func unknownWord(word string) tagMistake {
	lower := strings.ToLower(word)
	var alike []string
	for _, known := range switches {
		if strings.HasPrefix(lower, known[:2]) && strings.HasSuffix(lower, known[len(known)-2:]) {
			alike = append(alike, known)
		}
	}
	if len(alike) == 1 && len(word) <= len(alike[0])+1 {
		return tagMistake{fmt.Sprintf("unknown tag word %q; write %s", word, alike[0]), word, alike[0]}
	}
	const format = "unknown tag word %q; use %s, private=team, step=X, was=Old, name=New, v=N or cap=N"
	return tagMistake{reason: fmt.Sprintf(format, word, strings.Join(switches, ", "))}
}

func (c *checker) checkWords(at site) {
	for _, mistake := range at.tagMistakes() {
		c.reportWithFix(at.pos, c.wordFix(at.field, mistake), "%s: %s", at.Name(), mistake.reason)
	}
}

func (c *checker) wordFix(f field, m tagMistake) *analysis.SuggestedFix {
	declared := c.declarationOf(f)
	if m.meant == "" || declared == nil || declared.Tag == nil || strings.Count(declared.Tag.Value, m.word) != 1 {
		return nil
	}
	from := declared.Tag.Pos() + token.Pos(strings.Index(declared.Tag.Value, m.word))
	return newFix("Write "+m.meant, replace(from, from+token.Pos(len(m.word)), m.meant))
}
