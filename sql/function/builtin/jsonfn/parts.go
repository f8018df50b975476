package jsonfn

import (
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range formats {
		function.Register(taking(t.Name+"_object_keys", t, text, json.Object))
		for suffix, as := range map[string]*types.Type{"": t, "_text": text} {
			member := types.RecordOf([]types.Field{{Name: "key", Type: text, Mod: types.NoMod}, {Name: "value", Type: as, Mod: types.NoMod}})
			elements := taking(t.Name+"_array_elements"+suffix, t, as, json.Array)
			elements.ResultName = "value"
			function.Register(elements, taking(t.Name+"_each"+suffix, t, member, json.Object))
		}
	}
}

// parts is the series of an array's elements, of an object's keys, or of its members as records.
type parts struct {
	cursor
	result          *types.Type
	fields          []*vector.Vector
	scratch, record []byte
}

// taking returns a function that takes a container apart.
func taking(name string, t, result *types.Type, wanted json.Kind) *function.Def {
	start := func(c *function.Call, args []vector.Value) (function.Series, error) {
		root, err := decodableRoot(t, args[0].Data)
		if err != nil && (wanted == json.Object || result == text) {
			return nil, err
		}
		if root.kind() != wanted {
			return nil, errNotContainer(name, root, wanted, result)
		}
		p := function.State[parts](c)
		if p.cursor = (cursor{container: root}); p.result == nil {
			p.result, p.fields = result, result.FieldVectors()
		}
		return p, nil
	}
	return &function.Def{Name: name, Args: function.Args(t), Result: result, Strict: true, NewSeries: start}
}

// errNotContainer has PostgreSQL's words, which differ from function to function.
func errNotContainer(name string, found node, wanted json.Kind, result *types.Type) error {
	what := describe(found.kind())
	switch each := result.Fields != nil; {
	case each && found.binary:
		what = "a non-object"
	case each && found.kind() == json.Array:
		return errInvalid("cannot deconstruct an array as an object")
	case each:
		return errInvalid("cannot deconstruct a scalar")
	case wanted == json.Array && found.binary:
		return errInvalid("cannot extract elements from %s", what)
	case found.kind() == json.Object:
		what = "a non-array"
	}
	return errInvalid("cannot call %s on %s", name, what)
}

func describe(kind json.Kind) string {
	if kind.IsScalar() {
		return "a scalar"
	}
	return "an " + kind.String()
}

func (p *parts) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && p.next(); limit-- {
		switch {
		case p.container.kind() == json.Array:
			p.value.push(p.result, out, &p.scratch)
		case p.result == text:
			out.PushBytes(p.container.decodeKey(p.key, &p.scratch))
		default:
			p.fields[0].Reset(vector.Bytes)
			p.fields[1].Reset(vector.Bytes)
			p.fields[0].PushBytes(p.container.decodeKey(p.key, &p.scratch))
			p.value.push(p.result.Fields[1].Type, p.fields[1], &p.scratch)
			p.record = types.AppendRecord(p.record[:0], p.fields, 0)
			out.PushBytes(p.record)
		}
	}
	return nil
}
