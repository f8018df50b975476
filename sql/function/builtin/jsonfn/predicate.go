package jsonfn

import (
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// IsJSON is the predicate IS JSON. It takes text, json or jsonb; "value",
// "scalar", "array" or "object"; and whether keys must be unique.
var IsJSON = function.Internal(define("is json", types.Bool, boolean(isJSON), types.Any, text, types.Bool))

func isJSON(scratch *[]byte, c *function.Call, row int) (bool, error) {
	t, data, unique := c.ArgTypes[0], c.Args[0].Bytes(row), function.Arg[bool](c, 2, row)
	var err error
	if t == text {
		err = json.Check(data)
	}
	if unique && t != jsonb && err == nil {
		err = json.CheckEscapes(data)
	}
	if pgerror.Is(err, pgerror.StatementTooComplex) {
		return false, err
	} else if err != nil {
		return false, nil
	}
	root, wanted := rootOf(t, data), function.String(c.Args[1], row)
	fits := wanted == "value" || wanted == root.kind().String() || wanted == "scalar" && root.kind().IsScalar()
	return fits && (!unique || root.binary || hasUniqueKeys(root, scratch)), nil
}

func hasUniqueKeys(n node, scratch *[]byte) bool {
	if n.kind().IsScalar() {
		return true
	}
	seen := map[string]bool{}
	for key, value := range n.all() {
		if key != nil {
			name := string(n.decodeKey(key, scratch))
			if seen[name] {
				return false
			}
			seen[name] = true
		}
		if !hasUniqueKeys(value, scratch) {
			return false
		}
	}
	return true
}
