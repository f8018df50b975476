package searchfn

import (
	"slices"
	"strings"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/textsearch"
	"pimento/sql/types"
)

func init() {
	for _, t := range []*types.Type{types.JSON, types.JSONB} {
		declareConversion("to_tsvector", t, document, fromJSON(t, []json.Kind{json.String}))
		filtered := func(env *types.Env, oid int64, value, filter []byte) ([]byte, error) {
			kinds, err := chosenKinds(filter)
			if err != nil {
				return nil, err
			}
			return convert(env, oid, fromJSON(t, kinds), value)
		}
		function.Register(
			function.Strict3(t.Name+"_to_tsvector", function.Immutable, types.Regconfig, t, types.JSONB, document, filtered),
			function.Strict2(t.Name+"_to_tsvector", function.Stable, t, types.JSONB, document, func(env *types.Env, value, filter []byte) ([]byte, error) {
				oid, err := defaultConfiguration(env)
				if err != nil {
					return nil, err
				}
				return filtered(env, oid, value, filter)
			}))
	}
}

// fromJSON reads the scalars of some kinds, where json.Object stands for keys.
func fromJSON(t *types.Type, kinds []json.Kind) conversion {
	return func(r *textsearch.Reader, _ *types.Env, text []byte) ([]byte, error) {
		if t == types.JSONB {
			text = json.Value(text).AppendText(nil)
		} else if err := json.CheckEscapes(text); err != nil {
			return nil, err
		}
		for kind, content := range json.Scalars(text) {
			if !slices.Contains(kinds, kind) {
				continue
			} else if err := r.Read(string(content)); err != nil {
				return nil, err
			}
		}
		return r.Document().Encode()
	}
}

var kindsByFlag = map[string][]json.Kind{
	"string": {json.String}, "numeric": {json.Number}, "boolean": {json.Bool}, "key": {json.Object},
	"all": {json.String, json.Number, json.Bool, json.Object},
}

// chosenKinds reads a flag or an array of flags.
func chosenKinds(filter json.Value) (kinds []json.Kind, _ error) {
	const hint = `Possible values are: "string", "numeric", "boolean", "key", and "all".`
	flags := []json.Value{filter}
	switch filter.Kind() {
	case json.Object:
		return nil, pgerror.New(pgerror.InvalidParameterValue, "wrong flag type, only arrays and scalars are allowed")
	case json.Array:
		flags = nil
		for _, flag := range filter.All() {
			flags = append(flags, flag)
		}
	}
	for _, flag := range flags {
		if flag.Kind() != json.String {
			return nil, pgerror.New(pgerror.InvalidParameterValue, "flag array element is not a string").WithHint(hint)
		}
		chosen := kindsByFlag[strings.ToLower(string(flag.Content()))]
		if chosen == nil {
			return nil, pgerror.New(pgerror.InvalidParameterValue, `wrong flag in flag array: "%s"`, flag.Content()).WithHint(hint)
		}
		kinds = append(kinds, chosen...)
	}
	return kinds, nil
}
