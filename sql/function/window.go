package function

import (
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Window is how a window function is computed.
type Window struct {
	// Kernel computes one result for each of rows. Call.Args are flat, and hold
	// every row that a Span can name.
	Kernel func(call *Call, rows *WindowRows) error
	// UsesFrame asks for WindowRows.Frames.
	UsesFrame bool
	// TakesCount marks a function that fails if an argument is not positive.
	TakesCount bool
	// Streams marks a function that has no arguments and reads no Span's To, so
	// that it can answer before its partition has ended.
	Streams bool
	// CountsRows marks a function whose result exceeds the number of rows before the row's peers.
	CountsRows bool
}

// Span is the rows from From up to To, numbered in the window's order.
type Span struct{ From, To int }

// Len returns the number of rows.
func (s Span) Len() int { return s.To - s.From }

// WindowRows describes consecutive rows of a window. Each slice has an entry for each of them.
type WindowRows struct {
	// First is the number of the first row.
	First             int
	Partitions, Peers []Span
	// PeerGroups counts the groups of peers before a row's own in its partition.
	PeerGroups []int
	// Frames has the frames in ascending pieces, of which EXCLUDE makes more than one.
	Frames [][]Span
}

// OrderedSet is how an aggregate that is called WITHIN GROUP is computed, in two steps.
type OrderedSet struct {
	// Direct counts the arguments that are written before WITHIN GROUP.
	Direct int
	// Hypothetical aggregates have one direct argument for each sorted one instead.
	Hypothetical bool
	// Collect is an aggregate that packs a group's sorted rows into one bytea.
	Collect *Def
	// Unsorted, if set, returns what takes the place of Collect for a type whose rows Final needs in no order, or nil.
	Unsorted func(*types.Type) *Def
	// Final computes the result from that bytea and the direct arguments.
	// Between them it takes a bytea with a SortFlags for each sorted argument.
	Final *Def
}

// SortFlags describes the direction of one key of an ordering.
type SortFlags = byte

// The flags.
const (
	SortDescending SortFlags = 1 << iota
	SortNullsFirst
)

// AppendSortKey appends the bytes by which a row, which may be NULL, sorts in one key of an ordering.
func AppendSortKey(dst []byte, t *types.Type, v *vector.Vector, row int, descending, nullsFirst bool) []byte {
	const nullFirst, present, nullLast = 0, 1, 2
	switch {
	case !v.IsNull(row):
		start := len(dst) + 1
		dst = t.AppendKey(append(dst, present), v, row)
		for i := start; descending && i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
		return dst
	case nullsFirst:
		return append(dst, nullFirst)
	}
	return append(dst, nullLast)
}
