package columnar

import (
	"encoding/json"
	"io"
	"math"
	"slices"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// TypesKey names the metadata that says which strings stand for other types: a JSON object from columns to names in pg_type.
const TypesKey = "pimento.types"

// TextTypes is the metadata under TypesKey.
type TextTypes map[string]string

// ReadTextTypes ignores what it cannot read, as the columns are then still text.
func ReadTextTypes(metadata []byte) (names TextTypes) {
	if json.Unmarshal(metadata, &names) != nil {
		return nil
	}
	return names
}

// Restore returns how to read a column of scalars.
func (names TextTypes) Restore(column string, s Scalar) Scalar {
	if t := types.ByName(names[column]); s.Type == types.Text && !s.Untyped && s.Foreign == "" && isPortable(t) {
		return Parsed(t)
	}
	return s
}

// isPortable reports whether a type is built in, needs no length, and has text that means the same in any database.
func isPortable(t *types.Type) bool {
	return t != nil && types.ByName(t.Name) == t && t.ParseText != nil && (t.Array != nil || t.Element != nil) &&
		!t.Contains(func(t *types.Type) bool {

			return t.Names != 0 || t == types.ACLItem || t == types.Bpchar || t == types.Bit || t.Category == types.CategoryPseudo
		})
}

// Stored is a column as it is written.
type Stored struct {
	Name string
	// Type is that of the values, or of a list's elements: numeric or one of storedTypes.
	Type             *types.Type
	Precision, Scale int
	IsList           bool
}

var storedTypes = []*types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Text,
	types.Bytea, types.UUID, types.Date, types.Time, types.Timestamp, types.Timestamptz}

// Chunk is some rows of a Stored column.
type Chunk struct {
	// Values is flat. Dates and timestamps count from 1970, and a numeric is a Decimal128 of the column's scale.
	Values *vector.Vector
	// Of a list, Lists says which rows are NULL, and row i has the values from Offsets[i] to Offsets[i+1].
	Lists   *vector.Vector
	Offsets []int
}

// Sink encodes a file.
type Sink interface {
	Write(columns []Chunk) error
	Finish() error
}

// Writer writes batches to a file. Types that the formats lack are written as text.
type Writer struct {
	Sink
	env     types.Env
	columns []types.Field
	stored  []Stored
}

// NewWriter starts a file.
func (f *Format) NewWriter(env *types.Env, out io.Writer, columns []types.Field) (*Writer, error) {
	w, names := &Writer{env: *env, columns: columns}, TextTypes{}
	portable := types.DefaultEnv()
	w.env.Style, w.env.ExtraFloatDigits, w.env.ByteaEscape = portable.Style, portable.ExtraFloatDigits, false
	if len(columns) == 0 {
		return nil, pgerror.Unsupported("a columnar file without columns")
	}
	for _, column := range columns {
		if slices.ContainsFunc(w.stored, func(s Stored) bool { return s.Name == column.Name }) {
			return nil, pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, column.Name).WithHint("Give each column its own name.")
		}
		t, mod := column.Type.BaseWith(column.Mod)
		s, isNative := storedAs(t, mod)
		if !isNative && isPortable(t) {
			names[column.Name] = t.Name
		}
		s.Name = column.Name
		w.stored = append(w.stored, s)
	}
	metadata, err := json.Marshal(names)
	if err == nil {
		w.Sink, err = f.Create(out, w.stored, string(metadata))
	}
	return w, err
}

func storedAs(t *types.Type, mod int32) (s Stored, isNative bool) {
	if s.IsList = t.IsPlainArray(); s.IsList {
		t, mod = t.Element.BaseWith(mod)
	}
	switch s.Type = t; {
	case t == types.Varchar:
		s.Type = types.Text
		return s, true
	case t == types.Numeric && mod != types.NoMod:
		// Readers want a scale from 0 to the precision.
		precision, scale := types.SplitNumericMod(mod)
		if s.Precision, s.Scale = max(precision-min(scale, 0), scale), max(scale, 0); s.Precision <= Digits128 {
			return s, true
		}
	case slices.Contains(storedTypes, t):
		return s, true
	}
	return Stored{Type: types.Text}, false
}

// WriteRows takes a batch with vectors of any shape.
func (w *Writer) WriteRows(batch *vector.Batch) (err error) {
	if batch.Rows == 0 {
		return nil
	}
	chunks := make([]Chunk, len(w.columns))
	for i, column := range w.columns {
		if chunks[i], err = w.chunk(w.stored[i], column.Type.Base(), batch.Columns[i].Flat(new(vector.Vector))); err != nil {
			return InColumn(column.Name, err)
		}
	}
	return w.Write(chunks)
}

func cannotHold(what string) error {
	return pgerror.New(pgerror.DataException, "the format cannot hold %s", what).WithHint("Cast the column to text, which COPY FROM converts back.")
}

func (w *Writer) chunk(s Stored, t *types.Type, v *vector.Vector) (c Chunk, err error) {
	if s.IsList {
		c.Lists, c.Offsets = v, make([]int, v.Len()+1)
		v = vector.New(t.Element.Kind)
		var dims []types.Dimension
		for row := range c.Lists.Len() {
			if !c.Lists.IsNull(row) {
				if dims = t.PushElements(dims[:0], c.Lists.Bytes(row), v); len(dims) > 1 || len(dims) == 1 && dims[0].Lower != 1 {
					return c, cannotHold("an array with the bounds " + string(types.AppendDims(nil, dims)))
				}
			}
			c.Offsets[row+1] = v.Len()
		}
		t = t.Element.Base()
	}
	c.Values = new(vector.Vector)
	switch {
	case s.Type == types.Text && t != types.Text && t != types.Varchar:
		err = throughText(&w.env, t, types.Text, types.NoMod, v, c.Values)
	case t == types.Date:
		err = Mapped(t, sinceUnixEpoch[int32](datetime.UnixEpochDays, math.MaxInt32)).Convert(v, c.Values)
	case t == types.Timestamp, t == types.Timestamptz:
		err = Mapped(t, sinceUnixEpoch[int64](datetime.UnixEpochMicros, math.MaxInt64)).Convert(v, c.Values)
	case t == types.Numeric:
		err = w.unscale(s, v, c.Values)
	default:
		c.Values = v
	}
	return c, err
}

func sinceUnixEpoch[T int32 | int64](epoch, infinity T) func(T) (T, bool) {
	return func(x T) (T, bool) {
		if x == infinity || x <= -infinity {
			return max(x, -infinity), true
		}
		return x + epoch, x < infinity-epoch
	}
}

func (w *Writer) unscale(s Stored, in, out *vector.Vector) error {
	slots := vector.Alloc[decimal.Int128](out, vector.Decimal128, in.Len())
	for row := range slots {
		if slots[row] = (decimal.Int128{}); in.IsNull(row) {
			continue
		}
		x, scale, ok := in.Decimal128(row)
		if ok = ok && scale <= s.Scale; ok && scale < s.Scale {
			x, ok = x.ScaleUp(s.Scale - scale)
		}
		if slots[row] = x; !ok || x.Digits() > s.Precision {
			return cannotHold("the numeric value " + types.Numeric.Text(&w.env, in.Get(row)))
		}
	}
	out.Scale, out.Valid = int16(s.Scale), in.Valid
	return nil
}
