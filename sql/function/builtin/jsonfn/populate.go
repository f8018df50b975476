package jsonfn

import (
	"fmt"
	"strings"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range formats {
		for _, d := range []*function.Def{
			{Name: t.Name + "_populate_record", Args: function.Args(types.AnyElement, t), Result: types.AnyElement},
			{Name: t.Name + "_to_record", Args: function.Args(t), Result: types.Record, Strict: true},
		} {
			d.Volatility = function.Stable
			if t == types.JSON && !d.Strict { // the third argument has no effect in PostgreSQL either
				d.Args, d.ArgNames = append(d.Args, types.Bool), []string{"base", "from_json", "use_json_as_text"}
				d.Defaults = []vector.Value{vector.BoolValue(false)}
			}
			set := *d
			set.Name, set.Strict = d.Name+"set", false
			d.Kernel, set.NewSeries = populatingOne(d.Name), populatingMany(set.Name)
			function.Register(d, &set)
		}
	}
}

// population is the state of a function that makes records. Of its arguments, one is
// the source; if another comes before that, it is a record that has the default of each field.
type population struct {
	*decoder
	cursor
	name string
	base []byte
}

// prepare returns the place of the source among the arguments.
func (p *population) prepare(name string, c *function.Call) (int, error) {
	switch {
	case !c.Result.IsRecord():
		return 0, pgerror.New(pgerror.DatatypeMismatch, "first argument of %s must be a row type", name)
	case c.Result.Fields == nil:
		return 0, pgerror.New(pgerror.FeatureNotSupported, "could not determine row type for result of %s", name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	case p.decoder == nil:
		p.name, p.decoder = name, newDecoder(c.Env, types.Field{Type: c.Result})
	}
	return min(len(c.ArgTypes)-1, 1), nil
}

func populatingOne(name string) function.Kernel {
	return eachRow(func(p *population, c *function.Call, row int) error {
		source, err := p.prepare(name, c)
		if err != nil {
			return err
		}
		base := c.Args[0].Get(row)
		if c.Args[source].IsNull(row) {
			c.Out.PushValue(base)
			return nil
		} else if source == 0 {
			base.Data = nil
		}
		root, err := decodableRoot(c.ArgTypes[source], c.Args[source].Bytes(row))
		if err != nil {
			return err
		}
		return p.pushRecord(root, base.Data, c.Out)
	})
}

func populatingMany(name string) func(*function.Call, []vector.Value) (function.Series, error) {
	return func(c *function.Call, args []vector.Value) (function.Series, error) {
		p := function.State[population](c)
		source, err := p.prepare(name, c)
		if err != nil {
			return nil, err
		}
		root := node{json.EmptyArray, true}
		if !args[source].IsNull() {
			root, err = decodableRoot(c.ArgTypes[source], args[source].Data)
		}
		switch {
		case err != nil:
			return nil, err
		case root.kind() != json.Array && root.binary:
			return nil, errInvalid("cannot call %s on a non-array", name)
		case root.kind() != json.Array:
			return nil, errInvalid("cannot call %s on %s", name, describe(root.kind()))
		}
		if p.cursor, p.base = (cursor{container: root}), nil; source > 0 {
			p.base = args[0].Data
		}
		return p, nil
	}
}

func (p *population) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && p.next(); limit-- {
		switch kind := p.value.kind(); {
		case kind.IsScalar() && !p.value.binary:
			return errInvalid("cannot call %s on a scalar", p.name)
		case kind != json.Object:
			return errInvalid("argument of %s must be an array of objects", p.name)
		}
		if err := p.pushRecord(p.value, p.base, out); err != nil {
			return err
		}
	}
	return nil
}

// decoder turns JSON into values of one field's type.
type decoder struct {
	env *types.Env
	types.Field
	// parts decode an array's elements or a record's fields, which array and fields hold meanwhile.
	parts            []*decoder
	array            types.ArrayValue
	fields, defaults []*vector.Vector
	// places finds a record's field by its name, and members has what was found for each.
	places  map[string]int
	members []node
	// subscripts lead to the subarray at hand.
	subscripts []int
	scratch    []byte
	// check is set for a domain with constraints.
	check types.Check
}

func newDecoder(env *types.Env, f types.Field) *decoder {
	declared := f.Type.Domain
	f.Type, f.Mod = f.Type.BaseWith(f.Mod)
	t := f.Type
	d := &decoder{env: env, Field: f, fields: t.FieldVectors(), defaults: t.FieldVectors(),
		places: map[string]int{}, members: make([]node, len(t.Fields))}
	if declared != nil && declared.NewCheck != nil {
		d.check = declared.NewCheck(env)
	}
	if t.Element != nil {
		d.parts = append(d.parts, newDecoder(env, types.Field{Type: t.Element, Mod: f.Mod}))
	}
	for i, field := range t.Fields {
		d.parts, d.places[field.Name] = append(d.parts, newDecoder(env, field)), i
	}
	return d
}

// push takes base for the defaults of a record.
func (d *decoder) push(n node, base []byte, out *vector.Vector) error {
	if err := d.pushUnchecked(n, base, out); err != nil {
		return err
	}
	return d.checkLast(out)
}

func (d *decoder) checkLast(out *vector.Vector) error {
	if d.check == nil {
		return nil
	}
	var last vector.Vector
	last.SetConstant(d.Type.Kind, out.Get(out.Len()-1), 1)
	return d.check(&last)
}

func (d *decoder) pushUnchecked(n node, base []byte, out *vector.Vector) error {
	switch kind := n.kind(); {
	case kind == json.Null:
		out.PushNull()
		return nil
	case d.Type == types.JSON || d.Type == jsonb:
		return d.Type.ParseText(d.env, n.source(&d.scratch), d.Mod, out)
	case kind != json.String && d.Type.Element != nil:
		return d.pushArray(n, out)
	case kind != json.String && d.Type.Fields != nil:
		return d.pushRecord(n, base, out)
	}
	return d.Type.ParseText(d.env, n.content(&d.scratch), d.Mod, out)
}

func (d *decoder) pushRecord(object node, base []byte, out *vector.Vector) error {
	if object.kind() != json.Object {
		return errInvalid("cannot call populate_composite on %s", describe(object.kind()))
	}
	for i, f := range d.Type.Fields {
		d.fields[i].Reset(f.Type.Kind)
		d.defaults[i].Reset(f.Type.Kind)
	}
	types.DecodeRecord(d.Type, base, d.defaults)
	clear(d.members)
	for key, value := range object.all() {
		if i, ok := d.places[string(object.decodeKey(key, &d.scratch))]; ok {
			d.members[i] = value
		}
	}
	for i, member := range d.members {
		if fallback := d.defaults[i].Get(0); member.data == nil {
			d.fields[i].PushValue(fallback)
			if err := d.parts[i].checkLast(d.fields[i]); err != nil {
				return err
			}
		} else if err := d.parts[i].push(member, fallback.Data, d.fields[i]); err != nil {
			return err
		}
	}
	d.scratch = types.AppendRecord(d.scratch[:0], d.fields, 0)
	out.PushBytes(d.scratch)
	return nil
}

// pushArray takes the array's dimensions from its first elements.
func (d *decoder) pushArray(n node, out *vector.Vector) error {
	d.array.Reset(d.Type)
	for first := n; first.data != nil && first.kind() == json.Array; first = first.element(0) {
		d.array.Dims = append(d.array.Dims, types.Dimension{Length: int32(first.length()), Lower: 1})
	}
	if len(d.array.Dims) > types.MaxDimensions {
		return types.ErrTooManyDimensions(len(d.array.Dims))
	}
	d.subscripts = d.subscripts[:0]
	if err := d.addElements(n); err != nil {
		return err
	}
	d.scratch = d.array.Append(d.scratch[:0])
	out.PushBytes(d.scratch)
	return nil
}

func (d *decoder) addElements(subarray node) (err error) {
	if subarray.kind() != json.Array {
		return d.errNoArray()
	}
	dimension := len(d.subscripts)
	d.subscripts = append(d.subscripts, 0)
	for _, element := range subarray.all() {
		if dimension+1 < len(d.array.Dims) {
			err = d.addElements(element)
		} else {
			err = d.parts[0].push(element, nil, &d.array.Elements)
		}
		if err != nil {
			return err
		}
		d.subscripts[dimension]++
	}
	if d.subscripts[dimension] != int(d.array.Dims[dimension].Length) {
		return pgerror.New(pgerror.InvalidTextRepresentation, "malformed JSON array").
			WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	d.subscripts = d.subscripts[:dimension]
	return nil
}

func (d *decoder) errNoArray() error {
	err := pgerror.New(pgerror.InvalidTextRepresentation, "expected JSON array")
	if len(d.subscripts) == 0 {
		return err.WithHint(`See the value of key "%s".`, d.Name)
	}
	return err.WithHint(`See the array element %s of key "%s".`, strings.ReplaceAll(fmt.Sprint(d.subscripts), " ", "]["), d.Name)
}
