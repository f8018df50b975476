// Package substring searches short texts, for which bytes.Index goes a byte at a time.
// It looks for a needle's first and last bytes together, with AVX2 where the processor has it.
package substring

import "bytes"

// caseBit is what tells an ASCII letter's cases apart.
const caseBit = 0x20

// maxFalseStarts is where a search is left to bytes.Index, which stays linear.
const maxFalseStarts = 8

// Index is bytes.Index.
func Index(text, needle []byte) int {
	from := 0
	for tries := 0; tries < maxFalseStarts && len(needle) > 1 && isFast(text); tries++ {
		at := findEnds(text[from:], needle, 0)
		if at < 0 {
			return -1
		} else if from += at; bytes.HasPrefix(text[from:], needle) {
			return from
		}
		from++
	}
	if at := bytes.Index(text[from:], needle); at >= 0 {
		return from + at
	}
	return -1
}

// MayContainFolded is false only if a text does not contain an ASCII needle in any mix of cases.
func MayContainFolded(text, needle []byte) bool {
	if len(needle) == 0 || !isFast(text) {
		return true
	}
	for range maxFalseStarts {
		at := findEnds(text, needle, caseBit)
		if at < 0 || bytes.EqualFold(text[at:at+len(needle)], needle) {
			return at >= 0
		}
		text = text[at+1:]
	}
	return true
}
