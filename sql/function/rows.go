package function

import "pimento/sql/vector"

// Rows is a Series whose rows are all known when it starts. One in a call's State serves each of its starts.
type Rows struct {
	all, part vector.Vector
	next      int
}

// Restart returns the empty vector to which the caller adds the rows.
func (r *Rows) Restart(kind vector.Kind) *vector.Vector {
	r.next = 0
	r.all.Reset(kind)
	return &r.all
}

// Next implements Series.
func (r *Rows) Next(out *vector.Vector, limit int) error {
	end := min(r.next+limit, r.all.Len())
	if end > r.next {
		r.part.Slice(&r.all, r.next, end)
		out.Append(&r.part)
	}
	r.next = end
	return nil
}
