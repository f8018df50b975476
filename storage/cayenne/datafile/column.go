package datafile

import (
	"math"
	"slices"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/filter"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	"pimento/storage/vortex"
)

// Column reads one column of one file after another, on one goroutine, and
// reuses its memory. The zero value is ready for Bind.
type Column struct {
	file    *File
	typ     *types.Type
	source  *vortex.Column // nil if the file lacks the column, whose rows then have the value missing
	missing vector.Value
	stored  vortex.DType
	// narrow is set if the stored values are integers of up to 64 bits.
	narrow bool
	zones  *vortex.Zones

	decoded          vortex.Vector
	dictionarySource *vortex.Vector
	dictionary       *vector.Vector
	lists            *listReader
}

// Unbind makes c ready for another column.
func (c *Column) Unbind() { *c = Column{decoded: c.decoded} }

// Bind points c at a file, unless it is there already. The column is the same until Unbind.
func (c *Column) Bind(file *File, column *schema.Column) error {
	if c.file == file {
		return nil
	}
	c.file, c.typ, c.source, c.narrow, c.zones = nil, column.Type, nil, false, nil
	c.missing = column.Missing
	if i := file.field(column); i >= 0 {
		opened, err := file.open()
		if err != nil {
			return err
		}
		c.source = opened.Column(i)
		if c.stored = c.source.Type(); !holds(c.stored, c.typ) {
			return file.corrupt("column \"" + column.Name + "\" has type " + c.stored.String())
		}
		meta := &file.Columns[i]
		c.narrow = c.typ.Kind >= vector.Int16 && c.typ.Kind <= vector.Int64 ||
			c.stored.Kind == vortex.Decimal && meta.Min.Kind == vector.Decimal64 && meta.Max.Kind == vector.Decimal64
	}
	c.file = file
	return nil
}

// ZoneBounds returns the bounds of the zone that starts at row number × ZoneRows.
func (c *Column) ZoneBounds(number int) (stats.Bounds, error) {
	bounds := stats.Bounds{Rows: min(ZoneRows, c.file.Rows-number*ZoneRows), Nulls: -1}
	if c.source == nil {
		return bounds, nil
	}
	if c.zones == nil {
		var err error
		if c.zones, err = c.source.Zones(); err != nil {
			return bounds, codec.ReadError(c.file.object, err)
		}
	}
	if c.zones.Rows != ZoneRows || number >= len(c.zones.Stats) {
		return bounds, nil
	}
	zone := &c.zones.Stats[number]
	bounds.Nulls, bounds.Min, bounds.Max = zone.NullCount, boundOf(&zone.Min, &c.stored, c.typ), boundOf(&zone.Max, &c.stored, c.typ)
	switch {
	case zone.NaNCount != 0 && (c.typ.Kind == vector.Float32 || c.typ.Kind == vector.Float64):
		// Vortex's bounds leave NaN out, and SQL puts it above all else.
		bounds.Max = vector.Value{}
	case c.typ == types.Bpchar:
		// Vortex's bounds are of padded strings. Without its padding a string is
		// no greater, and no less than this bound cut where padding could matter.
		if cut := slices.IndexFunc(bounds.Min.Data, func(b byte) bool { return b <= ' ' }); cut >= 0 {
			bounds.Min.Data = bounds.Min.Data[:cut]
		}
	}
	return bounds, nil
}

// Narrow works on the encoded data to clear the bits of mask for those of the
// n rows from start that fail an Evaluable predicate. It reports whether it
// has cleared them all; if not, the rest must be read and tested.
func (c *Column) Narrow(p *filter.Predicate, start, n int, mask vector.Bitmap) (bool, error) {
	if !c.narrow || p.TestsNullness() {
		return false, nil
	}
	intervals := p.Intervals(int(c.stored.Scale))
	if len(intervals) == 0 {
		clear(mask)
		return true, nil
	}
	shift := epochShift(c.stored.Kind)
	low, high := shiftBound(intervals[0].Low, shift), shiftBound(intervals[len(intervals)-1].High, shift)
	if intervals[0].Low == math.MinInt64 {
		low = math.MinInt64 // an open end lets the kernel compare once
	}
	if err := c.source.Filter(start, n, low, high, mask); err != nil {
		return false, codec.ReadError(c.file.object, err)
	}
	return len(intervals) == 1, nil
}

// Read resets out to the rows start+rows[i], which ascend and are not none.
// It may point into memory that c reuses on its next Read.
func (c *Column) Read(start int, rows []uint32, out *vector.Vector) error {
	if c.source == nil {
		out.SetConstant(c.typ.Kind, c.missing, len(rows))
		return nil
	}
	var err error
	if int(rows[len(rows)-1]) == len(rows)-1 {
		err = c.source.Read(start, len(rows), &c.decoded)
	} else {
		err = c.source.Take(start, rows, &c.decoded)
	}
	if err == nil {
		err = c.convert(&c.decoded, out)
	}
	if err != nil {
		return codec.ReadError(c.file.object, err)
	}
	return nil
}

func (c *Column) convert(v *vortex.Vector, out *vector.Vector) error {
	kind := c.typ.Kind
	switch {
	case c.stored.Kind == vortex.List:
		return c.convertLists(v, out)
	case kind != vector.Bytes && (c.stored.Kind == vortex.Utf8 || c.stored.Kind == vortex.Binary):
		return c.parse(v, out)
	case v.Form == vortex.Dictionary:
		if c.dictionarySource != v.Dict {
			c.dictionarySource, c.dictionary = v.Dict, &vector.Vector{}
			borrow(c.dictionary, kind, v.Dict)
		}
		vector.Borrow(out, kind, v.Codes[:v.Len])
		out.Dictionary = c.dictionary
	case c.stored.Kind == vortex.Date:
		shifted(vector.Alloc[int32](out, kind, slotCount(v)), vortex.Values[int32](v), -epochShift(vortex.Date))
	case c.stored.Kind == vortex.Timestamp:
		shifted(vector.Alloc[int64](out, kind, slotCount(v)), vortex.Values[int64](v), -epochShift(vortex.Timestamp))
	case c.stored.Kind == vortex.Decimal:
		if v.Width != kind.Width() {
			kind = vector.Decimal128
		}
		if v.Width != kind.Width() {
			return codec.ErrMalformed
		}
		borrow(out, kind, v)
		out.Scale = int16(c.stored.Scale)
	default:
		borrow(out, kind, v)
	}
	if out.Valid = v.Validity; v.Form == vortex.Constant {
		out.MakeConstant(v.Len)
	}
	return nil
}

func slotCount(v *vortex.Vector) int {
	if v.Form == vortex.Constant {
		return 1
	}
	return v.Len
}

func borrow(out *vector.Vector, kind vector.Kind, v *vortex.Vector) {
	codec.Borrow(out, kind, v.Data, slotCount(v))
	out.Buffers = slices.Clip(v.Buffers)
}

// parse reads numerics from their text, and 16-byte values from strings of that length.
func (c *Column) parse(v *vortex.Vector, out *vector.Vector) error {
	out.Reset(c.typ.Kind)
	for row := range v.Len {
		if !v.Valid(row) {
			out.PushNull()
			continue
		}
		switch value := v.Bytes(row); {
		case c.typ.Kind == vector.Fixed16 && len(value) == vector.Fixed16.Width():
			vector.Push(out, [16]byte(value))
		case c.typ.Kind == vector.Fixed16, types.Numeric.ParseText(nil, value, types.NoMod, out) != nil:
			return codec.ErrMalformed
		}
	}
	return nil
}
