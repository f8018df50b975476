package jsonfn

import (
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
)

// Subscript is document[key]…, with keys that are text or integers.
var Subscript = function.Internal(variadic(define("jsonb subscript", jsonb, extracting(bySpreadPath), jsonb, types.Any)))

func init() {
	for _, t := range formats {
		for _, as := range []struct {
			result        *types.Type
			suffix, arrow string
		}{{t, "", ">"}, {text, "_text", ">>"}} {
			function.Register(
				define(t.Name+"_object_field"+as.suffix, as.result, extracting(byKey), t, text).As("-"+as.arrow),
				define(t.Name+"_array_element"+as.suffix, as.result, extracting(byIndex), t, types.Int4).As("-"+as.arrow),
				define(t.Name+"_extract_path"+as.suffix+"_op", as.result, extracting(byPath), t, texts).As("#"+as.arrow),
				variadic(define(t.Name+"_extract_path"+as.suffix, as.result, extracting(bySpreadPath), t, text)))
		}
		function.Register(
			define(t.Name+"_typeof", text, function.EachRow(pushTypeName), t),
			define(t.Name+"_array_length", types.Int4, function.PerRow(arrayLength), t))
	}
}

func variadic(d *function.Def) *function.Def {
	d.Variadic = true
	return d
}

type extractor struct {
	stepList
	scratch []byte
}

// extracting makes a kernel from logic that finds a part of the first argument.
func extracting(find func(x *extractor, root node, c *function.Call, row int) node) function.Kernel {
	return eachRow(func(x *extractor, c *function.Call, row int) error {
		root, err := decodableRoot(c.ArgTypes[0], c.Args[0].Bytes(row))
		if err == nil {
			find(x, root, c, row).push(c.Result, c.Out, &x.scratch)
		}
		return err
	})
}

func byKey(x *extractor, root node, c *function.Call, row int) node {
	return root.field(c.Args[1].Bytes(row), nil, &x.scratch)
}

// byIndex takes a jsonb scalar for an array of itself, as PostgreSQL does.
func byIndex(_ *extractor, root node, c *function.Call, row int) node {
	index := int(function.Arg[int32](c, 1, row))
	if root.binary && root.kind().IsScalar() && (index == 0 || index == -1) {
		return root
	}
	return root.element(index)
}

func byPath(x *extractor, root node, c *function.Call, row int) node {
	return root.follow(x.read(c.Args[1], row), &x.scratch)
}

func bySpreadPath(x *extractor, root node, c *function.Call, row int) node {
	return root.follow(x.spread(c, 1, row), &x.scratch)
}

func pushTypeName(c *function.Call, row int) error {
	c.Out.PushString(rootOf(c.ArgTypes[0], c.Args[0].Bytes(row)).kind().String())
	return nil
}

func arrayLength(c *function.Call, row int) (int32, error) {
	switch root := rootOf(c.ArgTypes[0], c.Args[0].Bytes(row)); root.kind() {
	case json.Array:
		return int32(root.length()), nil
	case json.Object:
		return 0, errInvalid("cannot get array length of a non-array")
	}
	return 0, errInvalid("cannot get array length of a scalar")
}
