package nested

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Reshape returns the function that brings a value up to date after the record type
// with an OID, anywhere inside it, has gained or lost fields. sources has the
// former place of each field, or -1. The call's types are those before and after.
func Reshape(oid uint32, sources []int) *function.Def {
	r := reshaper{oid, sources}
	return function.Strict("reshape", function.Immutable, function.Args(types.Any), types.Any, function.EachRow(func(c *function.Call, row int) error {
		err := r.push(c.ArgTypes[0], c.Result, c.Args[0].Get(row), c.Out)
		if err == nil {
			err = c.CheckCancelled(row)
		}
		return err
	}))
}

type reshaper struct {
	oid     uint32
	sources []int
}

func (r reshaper) push(from, to *types.Type, value vector.Value, out *vector.Vector) error {
	switch from, to = from.Base(), to.Base(); {
	case value.IsNull() || from == to || from.Kind != vector.Bytes:
	case from.Element != nil:
		var old, array types.ArrayValue
		old.Decode(from, value.Data)
		array.Reset(to)
		for i := range old.Elements.Len() {
			if err := r.push(from.Element, to.Element, old.Elements.Get(i), &array.Elements); err != nil {
				return err
			}
		}
		array.Dims = old.Dims
		value.Data = array.Append(nil)
	case from.Fields != nil:
		old, fields := from.FieldVectors(), to.FieldVectors()
		types.DecodeRecord(from, value.Data, old)
		for i, f := range to.Fields {
			source := i
			if from.OID == r.oid {
				source = r.sources[i]
			}
			if source < 0 {
				fields[i].PushNull()
			} else if err := r.push(from.Fields[source].Type, f.Type, old[source].Get(0), fields[i]); err != nil {
				return err
			}
		}
		value.Data = types.AppendRecord([]byte{}, fields, 0)
	case from.Range != nil && from.Contains(func(part *types.Type) bool { return part.OID == r.oid }):
		return pgerror.Unsupported("changing the fields of a type while a table holds ranges of it")
	}
	out.PushValue(value)
	return nil
}
