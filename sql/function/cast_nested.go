package function

import (
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Casts of arrays and records convert each element or field. They are indexed by their volatility.
var (
	arrayCasts, recordCasts [Volatile]*Def
	arrayModifier           *Def
)

func init() {
	for volatility, prefix := range [...]string{Immutable: "", Stable: "stable_"} {
		arrayCasts[volatility] = Internal(Strict(prefix+"cast_array", Volatility(volatility), Args(types.Any), types.Any, castArrays))
		recordCasts[volatility] = Internal(Strict(prefix+"cast_record", Volatility(volatility), Args(types.Any), types.Any, castRecords))
	}
	arrayModifier = Internal(Strict("modify_array", Immutable, Args(types.Any, types.Int4, types.Bool), types.Any, modifyArrays))
}

// nestedCast returns the cast between two array types or two record types, or nil.
func nestedCast(from, to *types.Type) *Cast {
	cast := &Cast{From: from, To: to}
	volatility, converts := Immutable, false
	admit := func(from, to *types.Type) bool {
		if from == to {
			return true
		}
		part := FindCast(from, to)
		if part == nil {
			return false
		}
		if from != types.Unknown {
			cast.Context = max(cast.Context, part.Context)
		}
		if part.Func != nil {
			volatility, converts = min(max(volatility, part.Func.Volatility), Stable), true
		}
		return true
	}
	defs := &arrayCasts
	switch {
	case from.Element != nil && to.IsPlainArray():
		if !admit(from.Element, to.Element) {
			return nil
		}
	case from == types.Record && to.Fields != nil: // only NULL has that type
	case from.Fields != nil && len(from.Fields) == len(to.Fields) && to.Fields != nil && (from.IsAnonymous() || to.IsAnonymous() || from.OID == to.OID):
		defs = &recordCasts
		for i, f := range to.Fields {
			if !admit(from.Fields[i].Type, f.Type) {
				return nil
			}
			converts = converts || f.Mod != types.NoMod && f.Mod != from.Fields[i].Mod
		}
	default:
		return nil
	}
	if converts {
		cast.Func = defs[volatility]
	}
	return cast
}

// Converter applies a cast or a type modifier to whole vectors, for a kernel that holds values of other types.
type Converter struct {
	def                 *Def
	call                Call
	given, out, results vector.Vector
	rows, sources       []uint32
}

// NewConverter returns a Converter between two types that are the same or have a cast.
func NewConverter(env *types.Env, from, to *types.Type) *Converter {
	c := &Converter{call: Call{Env: env, ArgTypes: Args(from), Result: to}}
	if from != to {
		c.def, c.call.ArgTypes[0] = FindCast(from, to).Func, from.Base()
	}
	c.call.Args, c.call.Out = []*vector.Vector{&c.given}, &c.out
	return c
}

// NewModifier returns a Converter that applies a type's modifier, which may be NoMod.
func NewModifier(env *types.Env, t *types.Type, mod int32, explicit bool) *Converter {
	c := NewConverter(env, t, t)
	if mod != types.NoMod {
		var args [2]vector.Vector
		args[0].SetConstant(vector.Int32, vector.ValueOf(vector.Int32, mod), 1)
		args[1].SetConstant(vector.Bool, vector.BoolValue(explicit), 1)
		c.def, c.call.Args, c.call.ArgTypes = Modifier(t), append(c.call.Args, &args[0], &args[1]), Args(t, types.Int4, types.Bool)
	}
	return c
}

// Convert takes a flat vector. The result is valid until the next call.
func (c *Converter) Convert(v *vector.Vector) (*vector.Vector, error) {
	if c.def == nil {
		return v, nil
	}
	c.rows, c.sources = c.rows[:0], c.sources[:0]
	for row := range v.Len() {
		if v.IsNull(row) {
			if err := c.call.Result.CheckNull(c.call.Env); err != nil {
				return nil, err
			}
			c.sources = append(c.sources, vector.NoRow)
		} else {
			c.rows, c.sources = append(c.rows, uint32(row)), append(c.sources, uint32(len(c.rows)))
		}
	}
	c.results.Reset(c.call.Result.Kind)
	// Kernels expect no more rows than a batch has.
	for done := 0; done < len(c.rows); done += c.call.Rows {
		c.call.Rows = min(len(c.rows)-done, vector.BatchRows)
		c.given.Gather(v, c.rows[done:][:c.call.Rows])
		c.given.Valid = nil
		c.out.Reset(c.call.Result.Kind)
		if err := c.def.Kernel(&c.call); err != nil {
			return nil, err
		}
		c.results.Append(&c.out)
	}
	if len(c.rows) == v.Len() {
		return &c.results, nil
	}
	c.out.Reset(c.call.Result.Kind)
	for _, source := range c.sources {
		if source == vector.NoRow {
			c.out.PushNull()
		} else {
			c.out.PushValue(c.results.Get(int(source)))
		}
	}
	return &c.out, nil
}

func castArrays(c *Call) error {
	return convertArrays(c, func() *Converter { return NewConverter(c.Env, c.ArgTypes[0].Element, c.Result.Element) })
}

func modifyArrays(c *Call) error {
	return convertArrays(c, func() *Converter {
		return NewModifier(c.Env, c.Result.Element, Arg[int32](c, 1, 0), Arg[bool](c, 2, 0))
	})
}

func convertArrays(c *Call, newConverter func() *Converter) error {
	s := State[struct {
		converter *Converter
		array     types.ArrayValue
		bytes     []byte
	}](c)
	if s.converter == nil {
		s.converter = newConverter()
	}
	for row := range c.Rows {
		s.array.Decode(c.ArgTypes[0], c.Args[0].Bytes(row))
		elements, err := s.converter.Convert(&s.array.Elements)
		if err != nil {
			return err
		}
		s.bytes = types.AppendArray(s.bytes[:0], s.array.Dims, elements, 0, elements.Len())
		c.Out.PushBytes(s.bytes)
	}
	return nil
}

func castRecords(c *Call) (err error) {
	from := c.ArgTypes[0]
	fields := from.FieldVectors()
	for row := range c.Rows {
		types.DecodeRecord(from, c.Args[0].Bytes(row), fields)
	}
	for i, f := range c.Result.Fields {
		if fields[i], err = NewConverter(c.Env, from.Fields[i].Type, f.Type).Convert(fields[i]); err != nil {
			return err
		}
		if fields[i], err = NewModifier(c.Env, f.Type, f.Mod, false).Convert(fields[i]); err != nil {
			return err
		}
	}
	var record []byte
	for row := range c.Rows {
		record = types.AppendRecord(record[:0], fields, row)
		c.Out.PushBytes(record)
	}
	return nil
}
