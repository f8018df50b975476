package jsonfn

import (
	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
)

func init() {
	function.Register(
		define("jsonb_pretty", text, printing(func(p *printer, root node) { p.pretty(root.data, 0) }), jsonb),
		define("json_strip_nulls", types.JSON, printing((*printer).withoutNulls), types.JSON))
}

type printer struct{ text, scratch []byte }

func printing(print func(p *printer, root node)) function.Kernel {
	return eachRow(func(p *printer, c *function.Call, row int) error {
		root, err := decodableRoot(c.ArgTypes[0], c.Args[0].Bytes(row))
		if err != nil {
			return err
		}
		p.text = p.text[:0]
		print(p, root)
		if err = checkSize(p.text); err == nil {
			c.Out.PushBytes(p.text)
		}
		return err
	})
}

func (p *printer) newLine(depth int) {
	p.text = append(p.text, '\n')
	for range depth {
		p.text = append(p.text, "    "...)
	}
}

func (p *printer) pretty(v json.Value, depth int) {
	if v.Kind().IsScalar() {
		p.text = v.AppendText(p.text)
		return
	}
	opener, closer := v.Kind().Brackets()
	p.text = append(p.text, opener)
	for i := 0; i < v.Len() && checkSize(p.text) == nil; i++ {
		if i > 0 {
			p.text = append(p.text, ',')
		}
		if p.newLine(depth + 1); v.Kind() == json.Object {
			p.text = append(json.AppendQuoted(p.text, v.Key(i)), ": "...)
		}
		p.pretty(v.At(i), depth+1)
	}
	p.newLine(depth)
	p.text = append(p.text, closer)
}

// withoutNulls also drops white space, and writes strings with the fewest escapes.
func (p *printer) withoutNulls(n node) {
	kind := n.kind()
	if kind == json.String {
		p.text = json.AppendQuoted(p.text, n.content(&p.scratch))
		return
	} else if kind.IsScalar() {
		p.text = append(p.text, n.data...)
		return
	}
	opener, closer := kind.Brackets()
	p.text = append(p.text, opener)
	start := len(p.text)
	for key, value := range n.all() {
		if kind == json.Object && value.kind() == json.Null {
			continue
		}
		if len(p.text) > start {
			p.text = append(p.text, ',')
		}
		if kind == json.Object {
			p.text = append(json.AppendQuoted(p.text, n.decodeKey(key, &p.scratch)), ':')
		}
		p.withoutNulls(value)
	}
	p.text = append(p.text, closer)
}
