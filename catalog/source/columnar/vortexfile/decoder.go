package vortexfile

import (
	"slices"

	"pimento/catalog/source/columnar"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/vortex"
)

const decimal256Bytes = 32

// decoder converts one node's vectors.
type decoder struct {
	*node
	parts []*decoder
	// in is the current vector, and out has its SQL values: of a leaf, or of a whole column.
	in       *vortex.Vector
	raw, out vector.Vector
	// dictionary has the values of dictionaryOf.
	dictionaryOf *vortex.Vector
	dictionary   *vector.Vector
}

func newDecoder(n *node) *decoder {
	d := &decoder{node: n}
	for _, child := range n.children {
		d.parts = append(d.parts, newDecoder(child))
	}
	return d
}

func (d *decoder) decode(in *vortex.Vector) error {
	if in.Form == vortex.Dictionary && (d.scalar.Type == types.Text || d.scalar.Type == types.Bytea) {
		return d.decodeDictionary(in)
	} else if err := d.decodeLeaves(in); err != nil || !d.isNested() {
		return err
	}
	t, json := d.scalar.Type, columnar.NewJSON()
	d.out.Reset(t.Kind)
	var array []byte
	for row := range in.Len {
		var err error
		switch {
		case !in.Valid(row):
			d.out.PushNull()
		case t.Element != nil:
			span := vortex.Values[vortex.Span](in)[row]
			if span.Len > types.MaxArrayElements {
				return columnar.ErrNestedTooLarge()
			}
			array = types.AppendList(array[:0], &d.parts[0].out, int(span.Offset), int(span.Offset+span.Len))
			d.out.PushBytes(array)
		default:
			if err = d.appendJSON(json, row); err == nil {
				err = json.Push(t, &d.out)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeDictionary(in *vortex.Vector) error {
	if d.dictionaryOf != in.Dict {
		d.dictionaryOf, d.dictionary = in.Dict, new(vector.Vector)
		if err := d.convert(in.Dict, d.dictionary); err != nil {
			return err
		}
	}
	copy(d.out.AllocCodes(d.dictionary, in.Len), in.Codes)
	d.out.Valid = in.Validity
	return nil
}

func (d *decoder) decodeLeaves(in *vortex.Vector) error {
	in.Flatten()
	if d.in = in; !d.isNested() {
		return d.convert(in, &d.out)
	}
	for i, part := range d.parts {
		if err := part.decodeLeaves(&in.Children[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) convert(in *vortex.Vector, out *vector.Vector) error {
	if in.Width == decimal256Bytes {
		d.raw.Reset(vector.Bytes)
		var bigEndian [decimal256Bytes]byte
		for _, bigEndian = range vortex.Values[[decimal256Bytes]byte](in) {
			slices.Reverse(bigEndian[:])
			d.raw.PushBytes(bigEndian[:])
		}
	} else {
		d.raw.BorrowRaw(d.rawKind(in.Width), in.Data, in.Len)
		d.raw.Buffers = in.Buffers
	}
	d.raw.Valid = in.Validity
	return d.scalar.Convert(&d.raw, out)
}

func (d *decoder) appendJSON(j *columnar.JSON, row int) (err error) {
	switch {
	case len(j.Text) > columnar.MaxNestedBytes:
		return columnar.ErrNestedTooLarge()
	case !d.isNested():
		j.Scalar(d.scalar.Type, &d.out, row)
	case !d.in.Valid(row):
		j.Add("null")
	case d.Type.Kind == vortex.Struct:
		j.Add("{")
		for i := 0; i < len(d.parts) && err == nil; i++ {
			j.Name(d.parts[i].Name)
			err = d.parts[i].appendJSON(j, row)
		}
		j.Add("}")
	case d.isMap():
		j.Add("{")
		err = d.eachElement(j, row, d.parts[0].appendPair)
		j.Add("}")
	default:
		j.Add("[")
		err = d.eachElement(j, row, d.parts[0].appendJSON)
		j.Add("]")
	}
	return err
}

func (d *decoder) eachElement(j *columnar.JSON, row int, add func(*columnar.JSON, int) error) (err error) {
	span := vortex.Values[vortex.Span](d.in)[row]
	for i := 0; i < int(span.Len) && err == nil; i++ {
		j.Separate()
		err = add(j, int(span.Offset)+i)
	}
	return err
}

func (d *decoder) appendPair(j *columnar.JSON, row int) error {
	start := len(j.Text)
	if err := d.parts[0].appendJSON(j, row); err != nil {
		return err
	}
	j.EndKey(start)
	return d.parts[1].appendJSON(j, row)
}
