package textsearch

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"pimento/sql/pgerror"
)

// Ranker scores a document for a query. Its formulas and their
// precision are PostgreSQL's, since clients store and compare the scores.
type Ranker struct {
	Context context.Context
	// Worth is what a position of each weight counts, from 0 to 1.
	Worth [len(Weights)]float32
	// Normalization has a bit for each divisor of the score.
	Normalization int32
}

// DefaultWorth is the Worth that applies unless one is given.
var DefaultWorth = [...]float32{0.1, 0.2, 0.4, 1}

const (
	byLogLength = 1 << iota
	byLength
	byCoverDistance
	byLexemes
	byLogLexemes
	byItselfPlusOne
)

// divisors returns those that the document's size gives. The two rankings take different logarithms of its length.
func (r *Ranker) divisors(d Document, logarithm func(float64) float64) (chosen []float64) {
	length, lexemes := 0.0, float64(len(d))
	for _, e := range d {
		length += float64(max(len(e.Positions), 1))
	}
	add := func(bit int32, divisor float64) {
		if r.Normalization&bit != 0 {
			chosen = append(chosen, divisor)
		}
	}
	add(byLogLength, logarithm(length+1))
	add(byLength, length)
	add(byLexemes, lexemes)
	add(byLogLexemes, math.Log2(lexemes+1))
	return chosen
}

func (q *Query) operands() []*Query {
	return slices.DeleteFunc(q.Nodes(), func(n *Query) bool { return n.Operator != 0 })
}

// ByFrequency is ts_rank.
func (r *Ranker) ByFrequency(d Document, q *Query) (score float32, _ error) {
	if len(d) == 0 || q == nil {
		return 0, nil
	}
	operands := q.operands()
	slices.SortStableFunc(operands, func(a, b *Query) int { return bytes.Compare(a.Lexeme, b.Lexeme) })
	operands = slices.CompactFunc(operands, func(a, b *Query) bool { return bytes.Equal(a.Lexeme, b.Lexeme) })
	if len(operands) > 1 && (q.Operator == And || q.Operator == Phrase) {
		score = r.closeness(d, operands)
	} else {
		score = r.frequency(d, operands)
	}
	for _, divisor := range r.divisors(d, math.Log2) {
		score = float32(float64(score) / divisor)
	}
	if r.Normalization&byItselfPlusOne != 0 {
		score /= score + 1
	}
	return score, context.Cause(r.Context)
}

// positionsOrLast puts a lexeme that has no position at the last one.
func (e Entry) positionsOrLast() []Position {
	if len(e.Positions) == 0 {
		return []Position{MaxPosition}
	}
	return e.Positions
}

// frequency counts a lexeme's nth position 1/n² times, and its heaviest in full.
func (r *Ranker) frequency(d Document, operands []*Query) (score float32) {
	const sumOfInverseSquares = 1.64493406685
	for i := 0; i < len(operands) && r.Context.Err() == nil; i++ {
		for _, e := range d.entriesOf(operands[i]) {
			var sum, heaviest, itsShare float32
			for n, p := range e.positionsOrLast() {
				worth := r.Worth[p.Weight()]
				share := worth / float32((n+1)*(n+1))
				if sum += share; worth > heaviest {
					heaviest, itsShare = worth, share
				}
			}
			score = float32(float64(score) + float64(heaviest+sum-itsShare)/sumOfInverseSquares)
		}
	}
	return score / float32(len(operands))
}

// closeness adds up, as if they were probabilities, the scores of all pairs of positions of different operands.
func (r *Ranker) closeness(d Document, operands []*Query) float32 {
	score, hasPair := float32(1e-20), false
	var earlier []Entry
	for _, operand := range operands {
		entries := d.entriesOf(operand)
		for _, e := range entries {
			for i := 0; i < len(earlier) && r.Context.Err() == nil; i++ {
				r.eachPair(e, earlier[i], func(pair float32) {
					if hasPair {
						pair = float32(1 - float64((1-float64(score))*(1-float64(pair))))
					}
					score, hasPair = pair, true
				})
			}
		}
		earlier = append(earlier, entries[max(len(entries)-1, 0):]...) // of a prefix's lexemes only the last pairs up with later ones
	}
	return score
}

func (r *Ranker) eachPair(a, b Entry, visit func(score float32)) {
	for _, p := range a.positionsOrLast() {
		for _, other := range b.positionsOrLast() {
			distance, nearness := max(p.Number()-other.Number(), other.Number()-p.Number()), float32(1e-30)
			if distance == 0 && len(a.Positions) > 0 && len(b.Positions) > 0 {
				continue
			} else if distance > 0 && distance <= 100 {
				nearness = float32(1 / (1.005 + 0.05*math.Exp(float64(distance)/1.5-2)))
			}
			visit(float32(math.Sqrt(float64(r.Worth[p.Weight()] * r.Worth[other.Weight()] * nearness))))
		}
	}
}

// hit is a word of a document, with the operands that it satisfies.
type hit struct {
	Position
	lexeme   []byte
	operands []*Query
}

// maxHits bounds the pairs of an operand and a position, which repeated operands multiply.
const maxHits = 1 << 20

// hitsOf returns them in the order of the text.
func hitsOf(d Document, q *Query) (merged []hit, _ error) {
	var all []hit
	for _, operand := range q.operands() {
		for _, e := range d.entriesOf(operand) {
			for _, p := range e.Positions {
				if operand.wants(p) {
					all = append(all, hit{p, e.Lexeme, []*Query{operand}})
				}
			}
		}
		if len(all) > maxHits {
			return nil, pgerror.New(pgerror.ProgramLimitExceeded, "cannot rank a query whose lexemes match more than %d times", maxHits)
		}
	}
	order := func(a, b hit) int {
		return cmp.Or(a.Number()-b.Number(), a.Weight()-b.Weight(), bytes.Compare(a.lexeme, b.lexeme))
	}
	slices.SortFunc(all, order)
	for _, h := range all {
		if last := len(merged) - 1; last >= 0 && order(merged[last], h) == 0 {
			merged[last].operands = append(merged[last].operands, h.operands...)
		} else {
			merged = append(merged, h)
		}
	}
	return merged, nil
}

// reach takes hits one by one until they satisfy the query. It returns the last one's place, or -1.
func (r *Ranker) reach(q *Query, hits iter.Seq2[int, hit]) int {
	taken := map[*Query]Document{}
	for at, h := range hits {
		for _, operand := range h.operands {
			if taken[operand] == nil {
				taken[operand] = Document{{}}
			}
			taken[operand][0].Positions = append(taken[operand][0].Positions, h.Position)
		}
		if r.Context.Err() != nil {
			break
		} else if q.holds(func(operand *Query) Document { return taken[operand] }) {
			return at
		}
	}
	return -1
}

// ByCoverDensity is ts_rank_cd. A cover is a shortest stretch of the text that satisfies the query.
func (r *Ranker) ByCoverDensity(d Document, q *Query) (float32, error) {
	rest, err := hitsOf(d, q)
	if len(rest) == 0 {
		return 0, err
	}
	var score, covers, crowding, lastMiddle float64
	for end := r.reach(q, slices.All(rest)); end >= 0; end = r.reach(q, slices.All(rest)) {
		start := r.reach(q, slices.Backward(rest[:end+1]))
		if start < 0 {
			break
		}
		first, last, inverses := rest[start].Number(), rest[end].Number(), 0.0
		for _, h := range rest[start : end+1] {
			inverses += 1 / float64(r.Worth[h.Weight()])
		}
		otherWords := last - first - (end - start)
		if otherWords < 0 { // some lexemes share a position
			otherWords = (end - start) / 2
		}
		score += float64(end-start+1) / inverses / float64(1+otherWords)
		middle := float64(first+last) / 2
		if covers > 0 && middle > lastMiddle {
			crowding += 1 / (middle - lastMiddle)
		}
		covers, lastMiddle, rest = covers+1, middle, rest[start+1:]
	}
	for _, divisor := range r.divisors(d, math.Log) {
		score /= divisor
	}
	if r.Normalization&byCoverDistance != 0 && crowding > 0 {
		score /= covers / crowding
	}
	if r.Normalization&byItselfPlusOne != 0 {
		score /= score + 1
	}
	return float32(score), context.Cause(r.Context)
}
