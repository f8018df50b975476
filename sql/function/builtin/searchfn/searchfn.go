// Package searchfn is the functions and operators of full text search.
package searchfn

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/textsearch"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var document, query = types.TSVector, types.TSQuery

func init() {
	text := types.Text
	function.Register(
		function.Pure2("ts_match_vq", document, query, types.Bool, matches).As("@@"),
		function.Pure2("ts_match_qv", query, document, types.Bool, func(q, d []byte) (bool, error) { return matches(d, q) }).As("@@"),
		function.Pure2("tsvector_concat", document, document, document, func(a, b []byte) ([]byte, error) {
			return textsearch.DecodeDocument(a).Followed(textsearch.DecodeDocument(b)).Encode()
		}).As("||"),
		function.Pure1("length", document, types.Int4, func(d []byte) (int32, error) { return int32(len(textsearch.DecodeDocument(d))), nil }),
		function.Pure1("numnode", query, types.Int4, func(q []byte) (int32, error) { return int32(len(textsearch.DecodeQuery(q).Nodes())), nil }),
		editing("strip", strip),
		editing("setweight", setWeight, types.Char),
		editing("setweight", setWeight, types.Char, text.Array),
		editing("ts_delete", deleteLexemes, text),
		editing("ts_delete", deleteLexemes, text.Array),
		editing("ts_filter", filterWeights, types.Char.Array),
		function.Pure1("array_to_tsvector", text.Array, document, fromArray),
		function.Pure1("tsvector_to_array", document, text.Array, func(d []byte) ([]byte, error) {
			var lexemes []string
			for _, e := range textsearch.DecodeDocument(d) {
				lexemes = append(lexemes, string(e.Lexeme))
			}
			return types.StringList(lexemes...).Data, nil
		}),
		joining("tsquery_and", textsearch.And, 0).As("&&"),
		joining("tsquery_or", textsearch.Or, 0).As("||"),
		joining("tsquery_phrase", textsearch.Phrase, 1).As("<->"),
		function.Strict3("tsquery_phrase", function.Immutable, query, query, types.Int4, query, func(_ *types.Env, a, b []byte, distance int32) ([]byte, error) {
			return join(textsearch.Phrase, a, b, int(distance))
		}),
		function.Pure1("tsquery_not", query, query, func(q []byte) ([]byte, error) {
			return textsearch.Join(textsearch.Not, nil, textsearch.DecodeQuery(q), 0).Encode()
		}).As("!!"),
	)
}

func matches(d, q []byte) (bool, error) {
	return textsearch.DecodeQuery(q).Matches(textsearch.DecodeDocument(d)), nil
}

func join(operator textsearch.Operator, a, b []byte, distance int) ([]byte, error) {
	if err := textsearch.CheckDistance(distance); err != nil {
		return nil, err
	}
	return textsearch.Join(operator, textsearch.DecodeQuery(a), textsearch.DecodeQuery(b), distance).Encode()
}

func joining(name string, operator textsearch.Operator, distance int) *function.Def {
	return function.Pure2(name, query, query, query, func(a, b []byte) ([]byte, error) { return join(operator, a, b, distance) })
}

// pushing declares a function that computes a stored form for each row.
func pushing(name string, volatility function.Volatility, args []*types.Type, result *types.Type, f func(c *function.Call, row int) ([]byte, error)) *function.Def {
	return function.Strict(name, volatility, args, result, function.EachRow(func(c *function.Call, row int) error {
		data, err := f(c, row)
		if err != nil {
			return err
		}
		c.Out.PushBytes(data)
		return c.CheckCancelled(row)
	}))
}

// editing declares a function that changes a document. edit gets each other argument as a list, without NULLs.
func editing(name string, edit func(textsearch.Document, [][]vector.Value) (textsearch.Document, error), others ...*types.Type) *function.Def {
	return pushing(name, function.Immutable, append(function.Args(document), others...), document, func(c *function.Call, row int) ([]byte, error) {
		lists := make([][]vector.Value, len(others))
		for i, t := range others {
			if lists[i] = []vector.Value{c.Args[i+1].Get(row)}; t.Element != nil {
				lists[i] = slices.DeleteFunc(t.Elements(lists[i][0]), vector.Value.IsNull)
			}
		}
		d, err := edit(textsearch.DecodeDocument(c.Args[0].Bytes(row)), lists)
		if err != nil {
			return nil, err
		}
		return d.Encode()
	})
}

func strip(d textsearch.Document, _ [][]vector.Value) (textsearch.Document, error) {
	for i := range d {
		d[i].Positions = nil
	}
	return d, nil
}

func weightOf(letter vector.Value) (int, error) {
	text := types.Char.Text(nil, letter)
	if len(text) != 1 || textsearch.WeightOf(text[0]) < 0 {
		return 0, pgerror.New(pgerror.InvalidParameterValue, `unrecognized weight: "%s"`, text)
	}
	return textsearch.WeightOf(text[0]), nil
}

func setWeight(d textsearch.Document, args [][]vector.Value) (textsearch.Document, error) {
	weight, err := weightOf(args[0][0])
	chosen := d
	if len(args) > 1 {
		chosen = nil
		for _, lexeme := range args[1] {
			chosen = append(chosen, d.Find(lexeme.Data, false)...)
		}
	}
	for _, e := range chosen {
		for i, p := range e.Positions {
			e.Positions[i] = textsearch.NewPosition(p.Number(), weight)
		}
	}
	return d, err
}

func deleteLexemes(d textsearch.Document, args [][]vector.Value) (textsearch.Document, error) {
	unwanted := map[string]bool{}
	for _, lexeme := range args[0] {
		unwanted[string(lexeme.Data)] = true
	}
	return slices.DeleteFunc(d, func(e textsearch.Entry) bool { return unwanted[string(e.Lexeme)] }), nil
}

func filterWeights(d textsearch.Document, args [][]vector.Value) (textsearch.Document, error) {
	var wanted [len(textsearch.Weights)]bool
	for _, letter := range args[0] {
		weight, err := weightOf(letter)
		if err != nil {
			return nil, err
		}
		wanted[weight] = true
	}
	for i, e := range d {
		d[i].Positions = slices.DeleteFunc(e.Positions, func(p textsearch.Position) bool { return !wanted[p.Weight()] })
	}
	return slices.DeleteFunc(d, func(e textsearch.Entry) bool { return len(e.Positions) == 0 }), nil
}

func fromArray(array []byte) ([]byte, error) {
	var d textsearch.Document
	for _, lexeme := range types.Text.Array.Elements(vector.Value{Kind: vector.Bytes, Data: array}) {
		if lexeme.IsNull() {
			return nil, pgerror.New(pgerror.NullValueNotAllowed, "lexeme array may not contain nulls")
		} else if len(lexeme.Data) == 0 {
			return nil, pgerror.New(pgerror.ZeroLengthCharacterString, "lexeme array may not contain empty strings")
		}
		d = append(d, textsearch.Entry{Lexeme: lexeme.Data})
	}
	return d.Normalize().Encode()
}
