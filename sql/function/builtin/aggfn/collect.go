package aggfn

import (
	"pimento/sql/function"
	"pimento/sql/vector"
)

// Collector defines an aggregate that keeps a piece of each row until the end. Without rows, its result is NULL.
type Collector interface {
	AppendPiece(dst []byte, args []*vector.Vector, row int) ([]byte, error)
	// NewFinisher returns what pushes the result of one group's pieces. Workers may call it at once.
	NewFinisher() func(pieces []byte, out *vector.Vector) error
}

// Collecting returns the aggregate that c defines.
func Collecting(c Collector) function.Aggregate { return &pieceLists{collector: c} }

type pieceLists struct {
	joinedStrings
	collector Collector
	piece     []byte
}

func (a *pieceLists) Update(groups []uint32, args []*vector.Vector, rows int) (err error) {
	for row, group := range everyRow(groups, rows) {
		if a.piece, err = a.collector.AppendPiece(a.piece[:0], args, row); err != nil {
			return err
		}
		if err = a.join(group, nil, a.piece); err != nil {
			return err
		}
	}
	return nil
}

func (a *pieceLists) Merge(other function.Aggregate, from, to []uint32) error {
	return a.joinedStrings.Merge(&other.(*pieceLists).joinedStrings, from, to)
}

func (a *pieceLists) Finish(from, to int, out *vector.Vector) error {
	finish := a.collector.NewFinisher()
	for group := from; group < to; group++ {
		if s := &a.states[group]; !s.seen {
			out.PushNull()
		} else if err := finish(a.get(s), out); err != nil {
			return err
		}
	}
	return nil
}
