package searchfn

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/textsearch"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declareRanking("ts_rank", (*textsearch.Ranker).ByFrequency)
	declareRanking("ts_rank_cd", (*textsearch.Ranker).ByCoverDensity)
}

// declareRanking declares a function of a document and a query, which weights may precede and a normalization may follow.
func declareRanking(name string, rank func(*textsearch.Ranker, textsearch.Document, *textsearch.Query) (float32, error)) {
	for first, before := range [][]*types.Type{nil, {types.Float4.Array}} {
		for _, after := range [][]*types.Type{nil, {types.Int4}} {
			args := slices.Concat(before, function.Args(document, query), after)
			function.Register(function.Strict(name, function.Immutable, args, types.Float4, function.PerRow(func(c *function.Call, row int) (float32, error) {
				r := textsearch.Ranker{Context: c.Env.Context, Worth: textsearch.DefaultWorth}
				if before != nil {
					if err := setWorth(&r, c.Args[0].Get(row)); err != nil {
						return 0, err
					}
				}
				if after != nil {
					r.Normalization = vector.As[int32](c.Args[first+2].Get(row))
				}
				return rank(&r, textsearch.DecodeDocument(c.Args[first].Bytes(row)), textsearch.DecodeQuery(c.Args[first+1].Bytes(row)))
			})))
		}
	}
}

// setWorth reads an array of weights, in which a negative one stands for the default.
func setWorth(r *textsearch.Ranker, array vector.Value) error {
	weights := types.Float4.Array.Elements(array)
	switch {
	case len(types.ArrayDims(nil, array.Data)) != 1:
		return pgerror.New(pgerror.ArraySubscriptError, "array of weight must be one-dimensional")
	case len(weights) < len(r.Worth):
		return pgerror.New(pgerror.ArraySubscriptError, "array of weight is too short")
	case slices.ContainsFunc(weights, vector.Value.IsNull):
		return pgerror.New(pgerror.NullValueNotAllowed, "array of weight must not contain nulls")
	}
	for i := range r.Worth {
		if worth := vector.As[float32](weights[i]); worth > 1 {
			return pgerror.New(pgerror.InvalidParameterValue, "weight out of range")
		} else if worth >= 0 {
			r.Worth[i] = worth
		}
	}
	return nil
}
