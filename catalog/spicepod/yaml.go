package spicepod

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// kind is a node's shape, in the words of an error message.
type kind string

const (
	null     kind = "no value"
	scalar   kind = "a single value"
	sequence kind = "a list"
	mapping  kind = "a mapping"
)

// node is a YAML value with aliases and merge keys resolved. Scalars keep their
// spelling, because the key decides the type: 256 and '256' mean the same.
type node struct {
	kind    kind
	line    int
	text    string
	items   []*node
	entries []entry
	// isResolved is set if text has secrets in place of references to them.
	isResolved bool
}

type entry struct {
	key   string
	line  int
	value *node
}

func (n *node) has(key string) bool {
	return slices.ContainsFunc(n.entries, func(e entry) bool { return e.key == key })
}

func (n *node) isEmpty() bool { return n.kind != scalar && len(n.items)+len(n.entries) == 0 }

// parse returns the file's one document.
func (d *decoder) parse(text []byte) (root *node) {
	root = &node{kind: null, line: 1}
	// The YAML library panics on some malformed text, and a half-saved edit must not end a running server.
	defer func() {
		if recover() != nil {
			d.failAt(1, "", "invalid YAML: look for an unfinished value, or a bracket or quote that is not closed")
		}
	}()
	if !utf8.Valid(text) {
		d.failAt(1, "", "the file is not UTF-8 text")
		return root
	}
	source := strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")
	file, err := parser.ParseBytes([]byte(source), 0)
	if err != nil {
		line, message := locate(err, source)
		d.failAt(line, "", "invalid YAML: %s", message)
		return root
	}
	r := resolver{decoder: d, anchors: map[string]*node{}}
	for _, document := range file.Docs {
		switch next := r.resolve(document.Body); {
		case next.kind == null:
		case root.kind == null:
			root = next
		default:
			d.failAt(next.line, "", "a spicepod is one YAML document, and a second starts here")
		}
	}
	return root
}

// locate returns the line and the words of a syntax error. One without a token is about the end of the text.
func locate(err error, source string) (line int, message string) {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok {
		return 1, err.Error()
	} else if located.GetToken() == nil {
		return 1 + strings.Count(strings.TrimSpace(source), "\n"), located.GetMessage()
	}
	return located.GetToken().Position.Line, located.GetMessage()
}

type resolver struct {
	*decoder
	anchors map[string]*node
}

func (r resolver) resolve(source ast.Node) *node {
	if source == nil {
		return &node{kind: null}
	}
	n := &node{kind: null, line: source.GetToken().Position.Line}
	switch source := source.(type) {
	case *ast.NullNode, *ast.DirectiveNode:
	case *ast.AnchorNode:
		// An anchor is unknown inside its own value, so nodes form no cycle.
		n = r.resolve(source.Value)
		r.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if anchored, ok := r.anchors[name]; ok {
			return anchored
		}
		r.failAt(n.line, "", "alias *%s has no anchor before it", name)
	case *ast.TagNode:
		if source.Start.Value != "!!str" {
			r.failAt(n.line, "", "the YAML tag %s is not supported", source.Start.Value)
		}
		return r.resolve(source.Value)
	case *ast.MappingKeyNode:
		return r.resolve(source.Value)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, source.Value.Value
	case *ast.SequenceNode:
		n.kind = sequence
		for _, item := range source.Values {
			n.items = append(n.items, r.resolve(item))
		}
	case *ast.MappingNode:
		r.fillMapping(n, source.Values)
	default:
		n.kind, n.text = scalar, source.GetToken().Value
	}
	return n
}

func (r resolver) fillMapping(n *node, pairs []*ast.MappingValueNode) {
	n.kind = mapping
	var merged []*node
	for _, pair := range pairs {
		key, val := r.resolve(pair.Key), r.resolve(pair.Value)
		switch {
		case pair.Key.IsMergeKey() && val.kind == sequence:
			merged = append(merged, val.items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, val)
		case n.has(key.text):
			r.failAt(key.line, "", "key %q appears twice", key.text)
		default:
			n.entries = append(n.entries, entry{key.text, key.line, val})
		}
	}
	// A mapping's own keys beat merged ones, and an earlier merge beats a later.
	for _, other := range merged {
		r.expect(value{other, "<<"}, mapping)
		for _, e := range other.entries {
			if !n.has(e.key) {
				n.entries = append(n.entries, e)
			}
		}
	}
}
