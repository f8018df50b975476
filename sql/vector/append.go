package vector

// Append adds a deep copy of every row of src to v, which must have been built
// by Reset and appends.
func (v *Vector) Append(src *Vector) { v.appendRows(src, nil, src.rows) }

// AppendRows adds a deep copy of the given rows of src to v.
func (v *Vector) AppendRows(src *Vector, rows []uint32) { v.appendRows(src, rows, len(rows)) }

// Clone returns a deep, flat copy of v.
func (v *Vector) Clone() *Vector {
	clone := New(v.Kind)
	clone.Append(v)
	return clone
}

// Reserve makes room for n more rows in a vector that is built by appends.
func (v *Vector) Reserve(n int) {
	used := len(v.data)
	v.extend(n * v.Kind.Width())
	v.data = v.data[:used]
}

// appendRows takes nil rows to mean the first n.
func (v *Vector) appendRows(src *Vector, rows []uint32, n int) {
	if n == 0 {
		return
	}
	if rows == nil && (!src.IsFlat() || src.Valid != nil) {
		rows = Identity(n)
	}
	if v.Kind.IsDecimal() && (v.Kind != src.Kind || v.Scale != src.Scale) && !v.adoptForm(src) {
		if rows == nil {
			rows = Identity(n)
		}
		for _, row := range rows {
			v.PushValue(src.Get(int(row)))
		}
		return
	}
	first, width := v.rows, v.Kind.Width()
	slots, buffers := v.extend(n*width), src.Buffers
	switch {
	case rows == nil:
		copy(slots, src.data)
	case src.constant:
		for i := range n {
			copy(slots[i*width:], src.data)
		}
	case src.Dictionary != nil:
		buffers = src.Dictionary.Buffers
		gatherThroughCodes(slots, src, rows)
	default:
		gatherSlots(slots, src.data, width, rows)
	}
	v.addRows(n)
	if src.Valid != nil {
		for i, row := range rows {
			if src.IsNull(int(row)) {
				clear(slots[i*width : (i+1)*width])
				v.SetNull(first + i)
			}
		}
	}
	if v.Kind.HasViews() && len(buffers) > 0 {
		views := Values[View](v)[first:]
		for i := range views {
			if views[i].Len > InlineBytes {
				views[i] = v.Intern(views[i].Bytes(buffers))
			}
		}
	}
}

// adoptForm gives an empty numeric vector the form of src.
func (v *Vector) adoptForm(src *Vector) bool {
	if v.rows > 0 || src.Kind == DecimalWide {
		return false
	}
	v.Kind, v.Scale = src.Kind, src.Scale
	return true
}

func gatherThroughCodes(slots []byte, src *Vector, rows []uint32) {
	var picked [256]uint32
	codes, width := src.Codes(), src.Kind.Width()
	for len(rows) > 0 {
		n := min(len(rows), len(picked))
		for i, row := range rows[:n] {
			picked[i] = codes[row]
		}
		gatherSlots(slots, src.Dictionary.data, width, picked[:n])
		slots, rows = slots[n*width:], rows[n:]
	}
}
