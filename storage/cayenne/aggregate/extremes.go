package aggregate

import (
	"slices"
	"strings"
)

// maxCandidates is how many distinct values a group keeps for a min or a max.
const maxCandidates = 256

// candidate is a value, and the number of rows that have it.
type candidate struct {
	// text is a sort key, whose bits are inverted for a max, and from cut on a spelling.
	text  string
	cut   int
	count int64
}

func compareCandidates(a, b candidate) int { return strings.Compare(a.text, b.text) }

// extremes is the best of some values, best first. None that it leaves out comes before one that it has.
type extremes struct {
	best []candidate
	// leftOut counts the rows of the other values.
	leftOut int64
}

// isLost reports whether too few are left to tell the best value and whether another equals it.
func (e extremes) isLost() bool { return e.leftOut > 0 && len(e.best) < 2 }

func (e extremes) isTied() bool {
	return len(e.best) > 1 && e.best[0].text[:e.best[0].cut] == e.best[1].text[:e.best[1].cut]
}

// covers reports whether e would have a value, if any row did.
func (e extremes) covers(text string) bool {
	return e.leftOut == 0 || len(e.best) > 0 && text <= e.best[len(e.best)-1].text
}

// settle sorts candidates that were appended in any order, and keeps the best.
func (e *extremes) settle() {
	slices.SortFunc(e.best, compareCandidates)
	kept := e.best[:0]
	for _, c := range e.best {
		if last := len(kept) - 1; last >= 0 && kept[last].text == c.text {
			kept[last].count += c.count
		} else if len(kept) < maxCandidates {
			kept = append(kept, c)
		} else {
			e.leftOut += c.count
		}
	}
	clear(e.best[len(kept):])
	e.best = kept
}

func (e extremes) rows() int64 {
	rows := e.leftOut
	for _, c := range e.best {
		rows += c.count
	}
	return rows
}

// plus returns the extremes of the values of both.
func (e extremes) plus(other extremes) extremes {
	if other.covers(e.last()) && (len(other.best) == 0 || !e.covers(other.best[0].text)) {
		return extremes{e.best, e.leftOut + other.rows()}
	}
	sum := extremes{make([]candidate, 0, len(e.best)+len(other.best)), e.leftOut + other.leftOut}
	for a, b := e.best, other.best; len(a)+len(b) > 0; {
		var c candidate
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].text < b[0].text:
			c, a = a[0], a[1:]
		case len(a) == 0 || b[0].text < a[0].text:
			c, b = b[0], b[1:]
		default:
			c, a, b = candidate{a[0].text, a[0].cut, a[0].count + b[0].count}, a[1:], b[1:]
		}
		if len(sum.best) < maxCandidates && e.covers(c.text) && other.covers(c.text) {
			sum.best = append(sum.best, c)
		} else {
			sum.leftOut += c.count
		}
	}
	return sum
}

func (e extremes) last() string {
	if len(e.best) == 0 {
		return ""
	}
	return e.best[len(e.best)-1].text
}

// minus takes out some of e's values. Those that e has are the best of them, and so other has them too.
func (e extremes) minus(other extremes) extremes {
	rest := extremes{e.best, e.leftOut - other.rows()}
	if len(other.best) == 0 || !e.covers(other.best[0].text) {
		return rest
	}
	rest.best = slices.Clone(e.best)
	for _, c := range other.best {
		if i, found := slices.BinarySearchFunc(rest.best, c, compareCandidates); found {
			rest.best[i].count, rest.leftOut = rest.best[i].count-c.count, rest.leftOut+c.count
		}
	}
	rest.best = slices.DeleteFunc(rest.best, func(c candidate) bool { return c.count == 0 })
	return rest
}
