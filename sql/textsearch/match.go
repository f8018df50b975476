package textsearch

import "slices"

// Matches reports whether a document satisfies the query. None satisfies the empty one.
func (q *Query) Matches(d Document) bool { return q.holds(d.entriesOf) }

// lookup returns the entries that an operand stands for.
type lookup func(operand *Query) Document

func (d Document) entriesOf(operand *Query) Document { return d.Find(operand.Lexeme, operand.IsPrefix) }

func (q *Query) holds(find lookup) bool {
	switch {
	case q == nil:
		return false
	case q.Operator == Not:
		return !q.Right.holds(find)
	case q.Operator == And:
		return q.Left.holds(find) && q.Right.holds(find)
	case q.Operator == Or:
		return q.Left.holds(find) || q.Right.holds(find)
	case q.Operator == Phrase:
		found := q.locate(find)
		return !found.unknown && !found.isEmpty()
	}
	return slices.ContainsFunc(find(q), func(e Entry) bool {
		return len(e.Positions) == 0 || slices.ContainsFunc(e.Positions, q.wants)
	})
}

func (q *Query) wants(p Position) bool { return q.Weights == 0 || q.Weights>>p.Weight()&1 != 0 }

// places is where in a document the matches of a query end.
type places struct {
	ends []int
	// inverted means everywhere else, and unknown that a lexeme has no positions.
	inverted, unknown bool
	// width is how far a match starts before it ends.
	width int
}

func (p places) isEmpty() bool { return !p.unknown && !p.inverted && len(p.ends) == 0 }

func (p places) has(end int) bool {
	_, listed := slices.BinarySearch(p.ends, end)
	return listed != p.inverted
}

func (q *Query) locate(find lookup) (found places) {
	switch q.Operator {
	case 0:
		for _, e := range find(q) {
			found.unknown = found.unknown || len(e.Positions) == 0
			for _, p := range e.Positions {
				if q.wants(p) {
					found.ends = append(found.ends, p.Number())
				}
			}
		}
		slices.Sort(found.ends)
		return found
	case Not:
		found = q.Right.locate(find)
		found.inverted = !found.inverted
		return found
	}
	holds := func(inLeft, inRight bool) bool { return inLeft && inRight || q.Operator == Or && (inLeft || inRight) }
	left, right := q.Left.locate(find), q.Right.locate(find)
	switch {
	case !holds(!left.isEmpty(), !right.isEmpty()):
		return places{}
	case left.unknown || right.unknown:
		return places{unknown: true}
	case left.isEmpty():
		return right
	case right.isEmpty():
		return left
	}
	// The operands of AND and OR start together, and those of a phrase follow each other.
	found.width, found.inverted = max(left.width, right.width), holds(left.inverted, right.inverted)
	rightShift := found.width - right.width
	if q.Operator == Phrase {
		found.width, rightShift = left.width+q.Distance+right.width, 0
	}
	left.shift(found.width - left.width)
	right.shift(rightShift)
	found.ends = slices.DeleteFunc(slices.Concat(left.ends, right.ends), func(end int) bool { return holds(left.has(end), right.has(end)) == found.inverted })
	slices.Sort(found.ends)
	found.ends = slices.Compact(found.ends)
	return found
}

func (p places) shift(by int) {
	for i := range p.ends {
		p.ends[i] += by
	}
}
