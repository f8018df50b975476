package vortex

import (
	"pimento/storage/vortex/internal/bitmap"
)

// array is a parsed chunk of a column. Its nulls are always a plain bitmap,
// whichever child of the encoding carried them.
type array struct {
	n        int
	validity []uint64 // nil without nulls
	allNull  bool     // set only along with constant values

	// A struct has fields, compressed strings have text, and all else has values.
	fields []*array
	text   *text
	values values
	width  int

	buffers  [][]byte // that views point into
	elements []Vector // that spans point into; at most one
	dict     *Vector  // of strings, in which case values are its codes
}

// selection is the n rows from start or, unless rows is nil, the n rows at
// start plus each of rows.
type selection struct {
	start, n int
	rows     []uint32
}

func (sel selection) first() int {
	if sel.rows != nil {
		return sel.start + int(sel.rows[0])
	}
	return sel.start
}

// split returns the rows before a row, and the rest.
func (sel selection) split(row int) (before, after selection) {
	if sel.rows != nil {
		n := below(sel.rows, row-sel.start)
		return selection{sel.start, n, sel.rows[:n]}, selection{sel.start, sel.n - n, sel.rows[n:]}
	}
	n := min(row-sel.start, sel.n)
	return selection{start: sel.start, n: n}, selection{start: row, n: sel.n - n}
}

var nullBit = []uint64{0}

func (a *array) read(sel selection, dst *Vector) {
	s := dst.scratch()
	*dst = Vector{Len: sel.n, Width: a.width, Buffers: a.buffers, StableBuffers: true, Children: a.elements, own: s}
	if c, ok := a.values.(*constant); ok && a.dict == nil && a.elements == nil && (a.validity == nil || a.allNull) {
		if dst.Form, dst.Data = Constant, c.value; a.allNull {
			dst.Validity = nullBit
		}
		return
	}
	dst.Validity = a.readValidity(sel, s)
	switch {
	case a.text != nil:
		a.text.read(sel, dst)
	case a.values == nil:
		dst.Children = s.fields(len(a.fields))
		for i, field := range a.fields {
			field.read(sel, &dst.Children[i])
		}
	case a.dict != nil:
		dst.Form, dst.Width, dst.Dict, dst.Codes = Dictionary, a.dict.Width, a.dict, cast[uint32](a.readValues(sel, s))
	default:
		dst.Data = a.readValues(sel, s)
	}
}

// fields returns the vectors that a struct's fields are read into.
func (s *scratch) fields(n int) []Vector {
	if len(s.children) < n {
		s.children = make([]Vector, n)
	}
	return s.children[:n]
}

func (a *array) readValues(sel selection, s *scratch) []byte {
	if p, ok := a.values.(*plain); ok && sel.rows == nil {
		end := (sel.start + sel.n) * a.width
		return p.data[sel.start*a.width : end : end]
	}
	out := reuse(&s.data, sel.n*a.width)
	if sel.rows == nil {
		a.values.decode(sel.start, out, s)
	} else {
		a.values.take(sel.start, sel.rows, out, s)
	}
	return out
}

func (a *array) readValidity(sel selection, s *scratch) []uint64 {
	if a.validity == nil || sel.n == 0 {
		return nil
	}
	out := cast[uint64](reuse(&s.validity, bitmap.Words(sel.n)*8))
	if sel.rows == nil {
		out[len(out)-1] = 0
		bitmap.Copy(out, 0, a.validity, sel.start, sel.n)
	} else {
		bitmap.GatherInto(out, a.validity, sel.start, sel.rows)
	}
	if bitmap.Count(out, 0, sel.n) == sel.n {
		return nil
	}
	return out
}

func (a *array) filter(f rangeFilter) {
	if a.validity != nil {
		bitmap.Keep(f.mask, f.at, a.validity, f.start, f.n)
	}
	f.apply(a.values, a.width)
}

// arrayOf wraps a Flat vector, which must not change afterwards.
func arrayOf(v *Vector) *array {
	a := &array{n: v.Len, validity: v.Validity, width: v.Width, buffers: v.Buffers}
	if v.Width > 0 {
		a.values, a.elements = &plain{v.Data, v.Width}, v.Children
		return a
	}
	for i := range v.Children {
		a.fields = append(a.fields, arrayOf(&v.Children[i]))
	}
	return a
}

// meter adds up the memory of a parsed segment. The segment's own bytes count,
// once, only if something still points into them.
type meter struct {
	segment []byte
	pinned  bool
	size    int
}

func (m *meter) add(slices ...[]byte) {
	for _, b := range slices {
		if address(b)-address(m.segment) >= uintptr(len(m.segment)) {
			m.size += cap(b)
		} else if !m.pinned {
			m.size, m.pinned = m.size+len(m.segment), true
		}
	}
}

// objectSize is about the size of an array or a Vector, with its small parts.
const objectSize = 320

func (m *meter) addVector(v *Vector) {
	m.size += objectSize
	m.add(v.Data, cast[byte](v.Validity))
	m.add(v.Buffers...)
	for i := range v.Children {
		m.addVector(&v.Children[i])
	}
}

func (a *array) measure(m *meter) {
	m.addVector(&Vector{Validity: a.validity, Buffers: a.buffers, Children: a.elements})
	if a.values != nil {
		a.values.measure(m)
	}
	if a.text != nil {
		a.text.measure(m)
	}
	if a.dict != nil {
		m.addVector(a.dict)
	}
	for _, field := range a.fields {
		field.measure(m)
	}
}
