package types

import (
	"pimento/sql/pgerror"
	"pimento/sql/textsearch"
	"pimento/sql/vector"
)

// The types of full text search. A value is its binary form.
var (
	TSVector = register(searchType(3614, 3643, "tsvector", textsearch.DecodeDocument, textsearch.ReceiveDocument,
		func(_ *Env, text string) (textsearch.Document, error) { return textsearch.ParseDocument(text) }))
	TSQuery = register(searchType(3615, 3645, "tsquery", textsearch.DecodeQuery, textsearch.ReceiveQuery, parseSearchQuery))
)

type searchValue interface {
	Encode() ([]byte, error)
	AppendText(dst []byte) []byte
	AppendSortForm(dst []byte) []byte
}

func searchType[V searchValue](oid, arrayOID uint32, name string, decode func([]byte) V, receive func([]byte) (V, error), parse func(*Env, string) (V, error)) Type {
	push := func(out *vector.Vector, value V, err error) error {
		if err != nil {
			return err
		}
		data, err := value.Encode()
		if err == nil {
			out.PushBytes(data)
		}
		return err
	}
	return Type{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: name, Size: -1, Category: CategoryUser, Kind: vector.Bytes,
		SortForm: func(dst, data []byte) []byte { return decode(data).AppendSortForm(dst) },
		Codec: Codec{
			ParseText: func(env *Env, text []byte, _ int32, out *vector.Vector) error {
				value, err := parse(env, string(text))
				return push(out, value, err)
			},
			ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
				value, err := receive(data)
				return push(out, value, err)
			},
			AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
				return decode(v.Bytes(row)).AppendText(dst)
			},
			AppendBinary: appendBytes,
		}}
}

func parseSearchQuery(env *Env, text string) (*textsearch.Query, error) {
	q, err := textsearch.ParseQuery(text)
	if q == nil && err == nil && env != nil && env.Session != nil {
		env.Session.Notify(pgerror.Notice(pgerror.SuccessfulCompletion, `text-search query doesn't contain lexemes: "%s"`, text))
	}
	return q, err
}
