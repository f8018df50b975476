package types

import (
	"sync"

	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// The JSON types. A json or jsonpath value is the text that it was read from, and a jsonb value is a json.Value.
var (
	JSON = register(Type{OID: 114, ArrayOID: 199, Name: "json", SQLName: "json", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: stringCodec(parseJSON), Unordered: true})
	JSONB = register(Type{OID: 3802, ArrayOID: 3807, Name: "jsonb", SQLName: "jsonb", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: versionedCodec("jsonb", parseJSONB, appendJSONB), SortForm: json.AppendSortForm})
	JSONPath = register(Type{OID: 4072, ArrayOID: 4073, Name: "jsonpath", SQLName: "jsonpath", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: versionedCodec("jsonpath", parseJSONPath, appendJSONPath), Unordered: true})
)

// versionedCodec has a binary form that is a version byte and then the text form.
func versionedCodec(name string, parse func(*Env, []byte, int32, *vector.Vector) error, appendText func(dst, value []byte) []byte) Codec {
	const version = 1
	unversioned := stringCodec(parse).ParseBinary
	return Codec{
		ParseText: parse,
		ParseBinary: func(env *Env, data []byte, mod int32, out *vector.Vector) error {
			if len(data) == 0 {
				return pgerror.New(pgerror.ProtocolViolation, "insufficient data left in message")
			} else if data[0] != version {
				return pgerror.Internal("unsupported %s version number %d", name, data[0])
			}
			return unversioned(env, data[1:], mod, out)
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte { return appendText(dst, v.Bytes(row)) },
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return appendText(append(dst, version), v.Bytes(row))
		},
	}
}

func parseJSON(_ *Env, text []byte, _ int32, out *vector.Vector) error {
	err := json.Check(text)
	if err == nil {
		out.PushBytes(text)
	}
	return err
}

var jsonBuilders = sync.Pool{New: func() any { return new(json.Builder) }}

func parseJSONB(_ *Env, text []byte, _ int32, out *vector.Vector) error {
	b := jsonBuilders.Get().(*json.Builder)
	defer jsonBuilders.Put(b)
	value, err := b.FromText(text)
	if err == nil {
		out.PushBytes(value)
	}
	return err
}

func appendJSONB(dst, value []byte) []byte { return json.Value(value).AppendText(dst) }

func parseJSONPath(_ *Env, text []byte, _ int32, out *vector.Vector) error {
	_, err := jsonpath.Parse(string(text))
	if err == nil {
		out.PushBytes(text)
	}
	return err
}

func appendJSONPath(dst, value []byte) []byte {
	path, err := jsonpath.Parse(string(value))
	if err != nil { // only the slot under a NULL is no path
		return dst
	}
	return path.AppendText(dst)
}
