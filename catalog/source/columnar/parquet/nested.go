package parquet

import (
	"pimento/catalog/source/columnar"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// cursor steps through the entries of a nested leaf.
type cursor struct {
	*leaf
	entries vector.Vector
	at      int
}

// more makes an entry current, if there is one.
func (c *cursor) more() (bool, error) {
	if c.at < c.entries.Len() {
		return true, nil
	}
	n, err := c.available()
	if n == 0 {
		return false, err
	}
	c.at = 0
	return true, c.read(min(n, vector.BatchRows), &c.entries)
}

func (c *cursor) need() error {
	more, err := c.more()
	if !more && err == nil {
		return errShort()
	}
	return err
}

// assembler builds a nested column's values from the levels of its leaves.
type assembler struct {
	root *node
	t    *types.Type
	// cursors are those of the leaves from root.leaf on.
	cursors  []*cursor
	json     *columnar.JSON
	elements vector.Vector
	array    []byte
}

// push appends the next row to out.
func (a *assembler) push(out *vector.Vector) error {
	if isNull, err := a.skipBelow(a.root, a.root.def); isNull || err != nil {
		out.PushNull()
		return err
	}
	if a.t.Element == nil {
		if err := a.appendJSON(a.root); err != nil {
			return err
		}
		return a.json.Push(a.t, out)
	}
	a.elements.Reset(a.t.Element.Kind)
	held := a.elements.Size()
	err := a.eachElement(a.root, func() error {
		c := a.cursors[0]
		a.elements.PushValue(c.entries.Get(c.at))
		if c.at++; a.elements.Size() > max(held, columnar.MaxNestedBytes) || a.elements.Len() > types.MaxArrayElements {
			return columnar.ErrNestedTooLarge()
		}
		return nil
	})
	if err == nil {
		a.array = types.AppendList(a.array[:0], &a.elements, 0, a.elements.Len())
		out.PushBytes(a.array)
	}
	return err
}

func (a *assembler) under(n *node) []*cursor {
	return a.cursors[n.leaf-a.root.leaf : n.end-a.root.leaf]
}

// skipBelow passes a node if it is not defined up to a level. Each of its leaves then has one entry.
func (a *assembler) skipBelow(n *node, def uint32) (skipped bool, err error) {
	for i, c := range a.under(n) {
		if err := c.need(); err != nil || i == 0 && c.defs[c.at] >= def {
			return false, err
		} else if c.defs[c.at] >= def {
			return false, corrupt("the parts of a nested column disagree")
		}
		c.at++
	}
	return true, nil
}

// eachElement calls visit to consume each element of a list that is not NULL.
func (a *assembler) eachElement(list *node, visit func() error) error {
	if isEmpty, err := a.skipBelow(list, list.def+1); isEmpty || err != nil {
		return err
	}
	for first := a.under(list)[0]; ; {
		if err := visit(); err != nil {
			return err
		} else if more, err := first.more(); !more || err != nil || first.reps[first.at] <= list.rep {
			return err
		}
	}
}

func (a *assembler) appendJSON(n *node) error {
	j := a.json
	if len(j.Text) > columnar.MaxNestedBytes {
		return columnar.ErrNestedTooLarge()
	} else if isNull, err := a.skipBelow(n, n.def); isNull || err != nil {
		j.Add("null")
		return err
	}
	switch n.shape {
	case scalarShape:
		c := a.under(n)[0]
		j.Scalar(n.scalar.Type, &c.entries, c.at)
		c.at++
	case structShape:
		j.Add("{")
		defer j.Add("}")
		for _, child := range n.children {
			start := len(j.Text)
			j.Name(child.name)
			if err := a.appendJSON(child); err != nil {
				return err
			} else if child.isDropped {
				j.Text = j.Text[:start]
			}
		}
		for _, name := range n.added {
			j.Name(name)
			j.Add("null")
		}
	case listShape:
		j.Add("[")
		defer j.Add("]")
		return a.eachElement(n, func() error { j.Separate(); return a.appendJSON(n.children[0]) })
	case mapShape:
		j.Add("{")
		defer j.Add("}")
		return a.eachElement(n, func() error {
			j.Separate()
			start, pair := len(j.Text), n.children[0].children
			if err := a.appendJSON(pair[0]); err != nil {
				return err
			}
			j.EndKey(start)
			return a.appendJSON(pair[1])
		})
	}
	return nil
}
