package partition

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Tree is a partitioned table, its root, with all that is below it.
type Tree struct {
	Root *Node
	// Leaves are the partitions that hold rows, in the order of their bounds.
	Leaves []*Node
	// KeyColumns are the positions in the root of the columns that any level's key reads.
	KeyColumns []int
}

// Node is a table in a Tree.
type Node struct {
	Table  *catalog.Table
	Parent *Node
	// Positions has the place in Table of each of the root's columns.
	Positions []int
	// Leaf is a leaf's place in Leaves.
	Leaf int
	// level is nil in a leaf. children pair up with its Partitions.
	level    *Level
	children []*Node
}

// CompareLeaves orders leaves as Tree.Leaves does.
func CompareLeaves(a, b *Node) int { return a.Leaf - b.Leaf }

type treeKey struct{}

// TreeOf returns the tree below a partitioned table.
func TreeOf(c *catalog.Catalog, root *catalog.Table) (*Tree, error) {
	return catalog.DerivedFromFamily(c, root.OID, treeKey{}, func() (*Tree, error) {
		// The caller may hold a draft or an older definition, which must not be kept.
		stored, ok := c.Object(root.OID).(*catalog.Table)
		if !ok {
			return nil, catalog.NoSuchRelation(catalog.Name{Object: root.Name})
		}
		t := &Tree{Root: &Node{Table: stored}}
		return t, t.grow(c, t.Root)
	})
}

func (t *Tree) grow(c *catalog.Catalog, n *Node) (err error) {
	for i, column := range t.Root.Table.Columns {
		if i >= len(n.Table.Columns) || n.Table.Columns[i].Name != column.Name {
			i = n.Table.Position(n.Table.Column(column.Name).ID)
		}
		n.Positions = append(n.Positions, i)
	}
	if !n.Table.IsPartitioned() {
		n.Leaf, t.Leaves = len(t.Leaves), append(t.Leaves, n)
		return nil
	}
	for _, own := range n.Table.Positions(n.Table.PartitionKey.Columns().List()) {
		if at := slices.Index(n.Positions, own); !slices.Contains(t.KeyColumns, at) {
			t.KeyColumns = append(t.KeyColumns, at)
		}
	}
	if n.level, err = LevelOf(c, n.Table); err != nil {
		return err
	}
	for _, p := range n.level.Partitions {
		child := &Node{Table: p, Parent: n}
		n.children = append(n.children, child)
		if err := t.grow(c, child); err != nil {
			return err
		}
	}
	return nil
}

// Index returns the node's part of an index of the root, or nil.
func (n *Node) Index(root catalog.OID) *catalog.Index {
	if n.Parent == nil {
		if at := slices.IndexFunc(n.Table.Indexes, func(i catalog.Index) bool { return i.OID == root }); at >= 0 {
			return &n.Table.Indexes[at]
		}
	} else if above := n.Parent.Index(root); above != nil {
		return n.Table.IndexUnder(above.OID)
	}
	return nil
}

// HiddenPosition returns the node's position for a hidden column of the root, or None if it lacks that index.
func (t *Tree) HiddenPosition(n *Node, position int) int {
	root := t.Root.Table
	id := root.HiddenColumns()[position-len(root.Columns)].ID
	for _, index := range root.Indexes {
		at := slices.IndexFunc(index.Expressions, func(key catalog.IndexExpr) bool { return key.Hidden == id })
		if own := n.Index(index.OID); at >= 0 && own != nil {
			return len(n.Table.Columns) + slices.IndexFunc(n.Table.HiddenColumns(), func(c catalog.Column) bool { return c.ID == own.Expressions[at].Hidden })
		}
	}
	return None
}

// Arrange returns rows of the root in the node's order of columns. It shares their vectors.
func (n *Node) Arrange(rows *vector.Batch) *vector.Batch {
	arranged := &vector.Batch{Columns: make([]*vector.Vector, len(n.Positions)), Rows: rows.Rows}
	for i, position := range n.Positions {
		arranged.Columns[position] = rows.Columns[i]
	}
	return arranged
}

// Router sends rows down a Tree, on one goroutine.
type Router struct {
	tree    *Tree
	env     *types.Env
	finders map[*Node]*finder
	groups  []Group
}

// Group is the rows, ascending, that end at a node. Unless that is a leaf, it has no partition for them.
type Group struct {
	*Node
	Rows []uint32
}

// IsStray reports whether the rows belong in no leaf.
func (g Group) IsStray() bool { return g.level != nil }

// NewRouter returns a router for one goroutine.
func (t *Tree) NewRouter(env *types.Env) *Router {
	return &Router{tree: t, env: env, finders: map[*Node]*finder{}}
}

// Keys returns the KeyColumns of whole rows of the root.
func (t *Tree) Keys(rows *vector.Batch) *vector.Batch {
	keys := &vector.Batch{Rows: rows.Rows}
	for _, position := range t.KeyColumns {
		keys.Columns = append(keys.Columns, rows.Columns[position])
	}
	return keys
}

// Route groups up to vector.BatchRows rows, given their KeyColumns. The list is valid until the next call.
func (r *Router) Route(keys *vector.Batch) ([]Group, error) {
	r.groups = r.groups[:0]
	if keys.Rows == 0 {
		return nil, nil
	}
	err := r.descend(r.tree.Root, keys, vector.Identity(keys.Rows))
	return r.groups, err
}

func (r *Router) descend(n *Node, all *vector.Batch, rows []uint32) error {
	if n.level == nil {
		r.groups = append(r.groups, Group{n, rows})
		return nil
	}
	keys := all
	if len(rows) < all.Rows {
		keys = &vector.Batch{}
		keys.Gather(all, rows)
	}
	found, err := r.finder(n).find(keys)
	if err != nil {
		return err
	}
	partitions, members := Split(found, rows)
	for i, partition := range partitions {
		if partition == None {
			r.groups = append(r.groups, Group{n, members[i]})
		} else if err := r.descend(n.children[partition], all, members[i]); err != nil {
			return err
		}
	}
	return nil
}

// Split groups items by their labels, in the order of first appearance.
func Split[L comparable, T any](labels []L, items []T) (distinct []L, members [][]T) {
	if len(labels) > 0 && !slices.ContainsFunc(labels, func(label L) bool { return label != labels[0] }) {
		return []L{labels[0]}, [][]T{items}
	}
	places, at := map[L]int{}, 0
	for i, label := range labels {
		if i == 0 || label != labels[i-1] {
			var seen bool
			if at, seen = places[label]; !seen {
				at, places[label] = len(distinct), len(distinct)
				distinct, members = append(distinct, label), append(members, nil)
			}
		}
		members[at] = append(members[at], items[i])
	}
	return distinct, members
}

func (r *Router) finder(n *Node) *finder {
	if r.finders[n] == nil {
		var columns []catalog.Column
		for _, position := range r.tree.KeyColumns {
			columns = append(columns, r.tree.Root.Table.Columns[position])
		}
		r.finders[n] = n.level.newFinder(r.env, columns)
	}
	return r.finders[n]
}

// StrayKey returns the values of the key for which a stray group's first row has no partition.
func (r *Router) StrayKey(g Group, keys *vector.Batch) (key []vector.Value, _ error) {
	var one vector.Batch
	one.Gather(keys, g.Rows[:1])
	values, err := r.finder(g.Node).values.Eval(&one)
	if err != nil {
		return nil, err
	}
	for _, v := range values.Columns {
		key = append(key, v.Get(0))
	}
	return key, nil
}
