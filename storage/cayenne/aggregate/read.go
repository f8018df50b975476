package aggregate

import (
	"slices"
	"strings"

	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Doubt says why a query must aggregate the rows themselves.
type Doubt string

func (d Doubt) Error() string { return string(d) }

// The doubts.
const (
	Unbuilt     Doubt = "the groups are not built yet"
	TooLarge    Doubt = "the groups do not fit in their memory"
	Uncommitted Doubt = "the transaction has changed many rows"
	Failing     Doubt = "an expression fails for some row"
	Inexact     Doubt = "a sum could depend on the order of the rows"
	Exhausted   Doubt = "the values kept for a min or a max have been deleted"
	Ambiguous   Doubt = "equal values are written differently"
)

// Source is a table's contents that may have aggregates.
type Source interface {
	// States returns states that together have the groups of its rows. It may fail with a Doubt.
	States(d *Definition) ([]*State, error)
}

// Part is a column of what Read returns.
type Part struct {
	Kind Kind
	// Of is a position among the definition's Keys for a Key, or else among its Measures.
	Of   int
	Type *types.Type
}

// Request says what to read.
type Request struct {
	Parts []Part
	// Filters name keys by their positions. They are a hint: the caller checks them again.
	Filters []scan.Filter
	// RollsUp says that the caller will add groups together.
	RollsUp bool
	// Check is called now and then with the bytes of the result so far, and can stop the work.
	Check func(bytes int) error
}

type reader struct {
	Request
	definition *Definition
	out        *vector.Batch
	// room is that of each part, for the groups that will be added together.
	room []headroom
}

// Read returns a row for each group of each state. It may fail with a Doubt.
func Read(d *Definition, states []*State, request Request) (*vector.Batch, error) {
	r := &reader{Request: request, definition: d, out: &vector.Batch{}, room: make([]headroom, len(request.Parts))}
	for _, part := range r.Parts {
		r.out.Columns = append(r.out.Columns, vector.New(part.Type.Kind))
	}
	spans := r.spans()
	for _, s := range states {
		if s.failing > 0 {
			return nil, Failing
		}
		for _, span := range spans {
			if err := r.readSpan(s, span); err != nil {
				return nil, err
			}
		}
	}
	for i, part := range r.Parts {
		// Which of two spellings an aggregation keeps depends on the order of the rows.
		if (part.Kind == Key || r.RollsUp && (part.Kind == Min || part.Kind == Max)) && isSpelledTwoWays(part.Type, r.out.Columns[i]) {
			return nil, Ambiguous
		}
	}
	return r.out, nil
}

// span is the names from one up to the last that starts with another.
type span struct{ from, through string }

// maxSpans bounds the product of the lists of several keys.
const maxSpans = 1 << 12

// spans returns where the groups that the filters allow may be, by the leading keys that they fix and a range of the next.
func (r *reader) spans() []span {
	spans := []span{{}}
	for i, key := range r.definition.Keys {
		text := func(v vector.Value) string { return string(key.Type.AppendValueKey([]byte{valueMark}, v)) }
		at := slices.IndexFunc(r.Filters, func(f scan.Filter) bool {
			return f.Column == i && f.Kind == scan.In && (len(spans) == 1 || len(spans)*len(f.Values) <= maxSpans)
		})
		if at < 0 {
			return narrowed(spans, r.Filters, i, text)
		}
		var longer []span
		for _, s := range spans {
			for _, v := range r.Filters[at].Values {
				prefix := s.from + text(v)
				longer = append(longer, span{prefix, prefix})
			}
		}
		spans = longer
	}
	return spans
}

func narrowed(spans []span, filters []scan.Filter, key int, text func(vector.Value) string) []span {
	var bounds span
	for _, f := range filters {
		if f.Column == key && f.Kind == scan.Range && !f.Low.IsNull() {
			bounds.from = text(f.Low)
		}
		if f.Column == key && f.Kind == scan.Range && !f.High.IsNull() {
			bounds.through = text(f.High)
		}
	}
	for i := range spans {
		spans[i].from, spans[i].through = spans[i].from+bounds.from, spans[i].through+bounds.through
	}
	return spans
}

func (r *reader) readSpan(s *State, within span) (err error) {
	s.groups.Ascend(within.from, func(name string, g *group) bool {
		if name > within.through && !strings.HasPrefix(name, within.through) {
			return false
		}
		for i := 0; i < len(r.Parts) && err == nil; i++ {
			err = r.push(i, name, g)
		}
		if r.out.Rows++; r.out.Rows%vector.BatchRows == 0 && err == nil {
			err = r.Check(r.out.Size())
		}
		return err == nil
	})
	return err
}

func (r *reader) push(i int, name string, g *group) error {
	switch part, out := r.Parts[i], r.out.Columns[i]; {
	case part.Kind == Key:
		pushKey(out, name, len(r.definition.Keys)-1-part.Of)
	case part.Kind == Rows:
		vector.Push(out, g.rows)
	case part.Kind == Count:
		vector.Push(out, g.measures[part.Of].count)
	case g.measures[part.Of].count == 0:
		out.PushNull()
	case part.Kind == Sum:
		room, sum := &r.room[i], g.measures[part.Of].sum
		if !r.RollsUp {
			*room = headroom{}
		}
		if room.take(sum); !room.suffices(part.Type) || !sum.push(out) {
			return Inexact
		}
	case g.measures[part.Of].isLost():
		return Exhausted
	case g.measures[part.Of].isTied():
		return Ambiguous
	default:
		best := g.measures[part.Of].best[0]
		pushSpelled(out, best.text[best.cut:])
	}
	return nil
}
