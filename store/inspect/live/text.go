package live

import (
	"unicode"
	"unicode/utf8"

	"github.com/entities/entities/internal/describe"
)

// A foldedText is a search text, normalized so that it matches in any letter case, and matches characters as the page
// displays them.
type foldedText []rune

func fold(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	if r >= ' ' && r <= '~' {
		return r
	}
	return foldRare(r)
}

func foldRare(r rune) rune {
	r = describe.Visible(r)
	if unicode.IsSpace(r) { // all spaces look alike, and a browser copies a no-break space as a plain space
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

func foldText(text string) (folded foldedText) {
	for _, r := range text {
		folded = append(folded, fold(r))
	}
	return folded
}

// searchedBytes is how much of a text is searched, so that a huge one cannot hold up the game.
const searchedBytes = 1024

// isIn reports whether text contains part. It does not allocate, as a search with strings.ToLower would.
func (part foldedText) isIn(text string) bool {
	text = text[:min(len(text), searchedBytes)]
	for start, first := range text {
		const lowerCase = 'a' - 'A' // the one bit in which the cases of an ASCII letter differ
		isASCII := first >= ' ' && first < utf8.RuneSelf
		if len(part) > 0 && isASCII && first|lowerCase != part[0]|lowerCase { // the usual case, which needs no folding
			continue
		}
		matched := 0
		for _, r := range text[start:] {
			if matched == len(part) || fold(r) != part[matched] {
				break
			}
			matched++
		}
		if matched == len(part) {
			return true
		}
	}
	return len(part) == 0
}
