package datafile

import (
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	"pimento/storage/vortex"
)

// exportColumn chooses the Vortex type for some values of a column, and returns them in it.
func exportColumn(column *schema.Column, values *vector.Vector, bounds stats.Bounds) (vortex.DType, vortex.Vector) {
	stored := storedType(column, values, bounds)
	spans, elements := asLists(column.Type, values)
	if spans == nil {
		return stored, export(values, stored)
	}
	element := &schema.Column{Type: column.Type.Element, Mod: column.Mod}
	elementType, child := exportColumn(element, elements, stats.Summarize(element.Type, elements).Bounds)
	lists := vortex.NewVector(spans, validity(values))
	lists.Children = []vortex.Vector{child}
	return vortex.DType{Kind: vortex.List, Nullable: stored.Nullable, Elem: &elementType}, lists
}

// asLists takes arrays apart. It returns nil unless each has one dimension that counts from 1, or none.
func asLists(t *types.Type, arrays *vector.Vector) ([]vortex.Span, *vector.Vector) {
	if !t.IsPlainArray() {
		return nil, nil
	}
	spans, elements := make([]vortex.Span, arrays.Len()), vector.New(t.Element.Kind)
	var dims []types.Dimension
	for row := range spans {
		start := elements.Len()
		if !arrays.IsNull(row) {
			if dims = t.PushElements(dims[:0], arrays.Bytes(row), elements); len(dims) > 1 || len(dims) == 1 && dims[0].Lower != 1 {
				return nil, nil
			}
		}
		spans[row] = vortex.Span{Offset: uint32(start), Len: uint32(elements.Len() - start)}
	}
	return spans, narrowed(elements)
}

// listReader is what a Column of arrays needs besides.
type listReader struct {
	element  Column
	elements vector.Vector
	array    []byte
}

// convertLists puts arrays together again.
func (c *Column) convertLists(v *vortex.Vector, out *vector.Vector) error {
	if c.lists == nil {
		c.lists = &listReader{}
	}
	r := c.lists
	r.element.typ, r.element.stored = c.typ.Element, *c.stored.Elem
	if r.elements.Reset(c.typ.Element.Kind); v.Children[0].Len > 0 {
		if err := r.element.convert(&v.Children[0], &r.elements); err != nil {
			return err
		}
	}
	out.Reset(vector.Bytes)
	for row, span := range vortex.Values[vortex.Span](v)[:v.Len] {
		switch {
		case !v.Valid(row):
			out.PushNull()
		case span.Len > types.MaxArrayElements:
			return codec.ErrMalformed
		default:
			r.array = types.AppendList(r.array[:0], &r.elements, int(span.Offset), int(span.Offset+span.Len))
			out.PushBytes(r.array)
		}
	}
	return nil
}
