package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/catalog/partition"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// parent returns the table or the index of which r is a partition, or 0.
func (r class) parent() catalog.OID {
	switch {
	case r.index != nil:
		return r.index.Parent
	case r.Bound != nil:
		return r.Bound.Parent
	}
	return 0
}

func isPartition(r class) bool { return r.parent() != 0 }

// partitionsOf returns the partitions of a table or an index, oldest first.
func (c *Context) partitionsOf(r class) []class {
	list := flatMap(c.Catalog.Partitions(r.OID), func(p *catalog.Table) []class {
		if r.index == nil {
			return []class{{Table: p}}
		}
		return optional(class{p, p.IndexUnder(r.index.OID)}, p.IndexUnder(r.index.OID) != nil)
	})
	slices.SortFunc(list, func(a, b class) int { return cmp.Compare(a.oid(), b.oid()) })
	return list
}

// ancestry returns a relation that is partitioned or a partition, its parent, and so on up.
func (c *Context) ancestry(oid catalog.OID) (list []class) {
	for r, found := c.class(oid); found && (r.IsPartitioned() || isPartition(r)); r, found = c.class(r.parent()) {
		list = append(list, r)
	}
	return list
}

// inheritance returns the parent's constraint that one is a part of, and whether there is one. A check has no link to it.
func (c *Context) inheritance(k constraint) (parent catalog.OID, isInherited bool) {
	switch {
	case k.table.Bound == nil:
	case k.foreign != nil:
		parent = k.foreign.Parent
	case k.check != nil:
		return 0, c.Catalog.Parent(k.table).Check(k.name) != nil
	case k.key.Parent != 0:
		_, whole := c.Catalog.IndexByOID(k.key.Parent)
		parent = whole.Constraint
	}
	return parent, parent != 0
}

func (c *Context) isInherited(k constraint) bool {
	_, isInherited := c.inheritance(k)
	return isInherited
}

func (a attribute) isInherited() bool {
	return a.of.index == nil && a.of.Bound != nil && a.number > 0 && a.Type != nil
}

func partitionBound(c *Context, r class) any {
	if r.index != nil || r.Bound == nil {
		return nil
	}
	return nodeTree(form.Form{{Text: partition.BoundText(c.Env, c.Catalog.Parent(r.Table).PartitionKey, r.Bound)}})
}

// addPartitioning adds what ties a relation and its constraints to their parents, and a key's columns to their table.
func (list *dependencies) addPartitioning(c *Context, r class) {
	self, table := address{class: relationClass, object: r.oid()}, address{class: relationClass, object: r.OID}
	const primary, secondary = "P", "S"
	if r.index != nil {
		if isPartition(r) {
			list.add(self, primary, address{class: relationClass, object: r.parent()})
			list.add(self, secondary, table)
		}
		return
	}
	list.add(self, automatic, address{class: relationClass, object: r.parent()})
	for _, k := range constraintsOf(c, r) {
		if parent, _ := c.inheritance(k); parent != 0 {
			list.add(address{class: constraintClass, object: k.oid}, primary, address{class: constraintClass, object: parent})
			list.add(address{class: constraintClass, object: k.oid}, secondary, table)
		}
	}
	if r.IsPartitioned() {
		for _, id := range r.PartitionKey.Columns().List() {
			list.add(address{relationClass, r.OID, id}, internal, table)
		}
	}
}

// keyParts makes a column that has a value for each part of a key.
func keyParts[V any](value func(*Context, class, catalog.KeyPart) V) func(*Context, class) any {
	return func(c *Context, r class) any {
		return lists.Map(r.PartitionKey.Parts, func(part catalog.KeyPart) V { return value(c, r, part) })
	}
}

func init() {
	inherits := overClasses(classesThat(isPartition), classKeys{oid: "inhrelid"}, size{0, 1}, columns{
		"inhrelid":  classOID,
		"inhparent": func(r class) any { return r.parent() },
		"inhseqno":  1,
	})
	inherits.keys = append(inherits.keys, byOID("inhparent", func(c *Context, oid catalog.OID) []class {
		return flatMap(c.classesWithOID(oid), c.partitionsOf)
	}))
	define("pg_inherits", inherits)
	define("pg_partitioned_table", overClasses(classesThat(func(r class) bool { return r.kind() == "p" }), classKeys{oid: "partrelid"}, size{0, 0.1}, columns{
		"partrelid": classOID,
		"partstrat": func(r class) any { return string(r.PartitionKey.Strategy) },
		"partnatts": func(r class) any { return len(r.PartitionKey.Parts) },
		"partdefid": func(c *Context, r class) any {
			for _, p := range where(c.partitionsOf(r), func(p class) bool { return p.Bound.IsDefault }) {
				return p.OID
			}
			return 0
		},
		"partattrs": keyParts(func(_ *Context, _ class, part catalog.KeyPart) expr.ColumnID { return part.Column() }),
		"partclass": keyParts(func(_ *Context, r class, part catalog.KeyPart) catalog.OID {
			return findOperatorClass(choose(r.PartitionKey.Strategy == catalog.ByHash, hashMethod, btreeMethod), part.OperatorClass, part.Value.Type).oid
		}),
		"partcollation": keyParts(func(c *Context, r class, part catalog.KeyPart) catalog.OID {
			return collationOr(part.Collation, c.ownCollation(r.Table, part))
		}),
		"partexprs": func(r class) any {
			var all form.Form
			for _, part := range where(r.PartitionKey.Parts, func(part catalog.KeyPart) bool { return part.Column() == 0 }) {
				all = slices.Concat(all, form.Form{{Text: ", "}}, part.Form)
			}
			if all == nil {
				return nil
			}
			return nodeTree(all[1:])
		},
	}))

	Declare("pg_get_partkeydef", types.Text, ofClass(keyDefinition), types.OID)
	Declare("pg_get_partition_constraintdef", types.Text, ofClass(partitionConstraint), types.OID)
	Declare("pg_partition_root", types.Regclass, func(c *Context, args Args) any {
		for _, r := range slices.Backward(c.ancestry(args.OID(0))) {
			return r.oid()
		}
		return nil
	}, types.Regclass)
	declareRows("pg_partition_ancestors", types.Regclass, func(c *Context, args []vector.Value) []Row {
		return lists.Map(c.ancestry(catalog.OID(args[0].Int())), func(r class) Row { return Row{"": r.oid()} })
	}, types.Regclass).WithArgNames("partitionid").ResultName = "relid"
	declareRows("pg_partition_tree", fields("relid", types.Regclass, "parentrelid", types.Regclass, "isleaf", types.Bool, "level", types.Int4),
		partitionTree, types.Regclass).WithArgNames("rootrelid")
}

func partitionTree(c *Context, args []vector.Value) (rows []Row) {
	ancestry := c.ancestry(catalog.OID(args[0].Int()))
	for level, members := 0, ancestry[:min(len(ancestry), 1)]; len(members) > 0; level, members = level+1, flatMap(members, c.partitionsOf) {
		for _, r := range members {
			rows = append(rows, Row{"relid": r.oid(), "parentrelid": orNull(r.parent()), "isleaf": !r.IsPartitioned(), "level": level})
		}
	}
	return rows
}

// ownCollation returns the collation that a part of a key has from its columns.
func (c *Context) ownCollation(table *catalog.Table, part catalog.KeyPart) catalog.OID {
	collation := c.typeRowOf(part.Value.Type).collation
	for _, position := range table.Positions(part.Value.Columns().List()) {
		if collation != 0 {
			collation = collationOr(table.Columns[position].Collation, collation)
		}
	}
	return collation
}

func keyDefinition(c *Context, r class) any {
	if r.kind() != "p" {
		return nil
	}
	parts := lists.Map(r.PartitionKey.Parts, func(part catalog.KeyPart) string {
		own := c.ownCollation(r.Table, part)
		return words(c.Scope.ShowKeyPart(c.Env, &part, r.Table, form.Style{}),
			choose(collationOr(part.Collation, own) != own, "COLLATE "+parse.QuoteIdentifier(part.Collation), ""), part.OperatorClass)
	})
	return strings.ToUpper(r.PartitionKey.Strategy.String()) + " (" + strings.Join(parts, ", ") + ")"
}

// partitionConstraint returns the condition that the bounds of a partition and its ancestors amount to.
func partitionConstraint(c *Context, r class) any {
	var terms []string
	for _, p := range slices.Backward(c.ancestry(choose(r.index == nil, r.OID, 0))) {
		if p.Bound == nil {
			continue
		}
		level, err := partition.LevelOf(c.Catalog, c.Catalog.Parent(p.Table))
		if err != nil {
			return err
		}
		terms = append(terms, boundWriter{c, level}.terms(p.Bound)...)
	}
	return orNull(joined("AND", terms))
}

func joined(operator string, terms []string) string {
	text := strings.Join(terms, " "+operator+" ")
	return choose(len(terms) < 2, text, "("+text+")")
}

// boundWriter spells bounds as conditions.
type boundWriter struct {
	*Context
	level *partition.Level
}

func (w boundWriter) parts() []catalog.KeyPart { return w.level.Table.PartitionKey.Parts }

func (w boundWriter) key(part int) string {
	return w.Scope.Show(w.Env, w.parts()[part].Form, w.level.Table, form.Style{})
}

// operand is key, as an operator takes it.
func (w boundWriter) operand(part int) string {
	return choose(w.parts()[part].Value.Type == types.Varchar, "("+w.key(part)+")::text", w.key(part))
}

func (w boundWriter) constant(part int, d catalog.Datum) string {
	t, mod := w.parts()[part].Value.Type, types.NoMod
	if id := w.parts()[part].Column(); id != 0 {
		mod = w.level.Table.Columns[w.level.Table.Position(id)].Mod
	}
	text := partition.DatumText(w.Env, t, d)
	return choose(text[0] == '\'' || mod != types.NoMod, text+"::"+w.Scope.TypeName(t, mod), text)
}

func (w boundWriter) notNull() (terms []string) {
	for part := range w.parts() {
		terms = append(terms, "("+w.key(part)+" IS NOT NULL)")
	}
	return terms
}

// terms returns the conditions that must all hold.
func (w boundWriter) terms(b *catalog.Bound) []string {
	switch {
	case b.Modulus > 0:
		call := fmt.Sprintf("satisfies_hash_partition('%d'::oid, %d, %d", b.Parent, b.Modulus, b.Remainder)
		for part := range w.parts() {
			call += ", " + w.key(part)
		}
		return []string{call + ")"}
	case b.In != nil:
		return w.listTerms(b.In)
	case b.From != nil:
		return append(w.notNull(), w.rangeTerms(b)...)
	case len(w.level.Partitions) == 1:
		return nil
	}
	var listed []catalog.Datum
	var ranges []string
	for _, p := range w.level.Partitions[:len(w.level.Partitions)-1] {
		if listed = append(listed, p.Bound.In...); p.Bound.From != nil {
			ranges = append(ranges, cmp.Or(joined("AND", w.rangeTerms(p.Bound)), "true"))
		}
	}
	if listed != nil {
		return []string{"(NOT " + joined("AND", w.listTerms(w.level.Sorted(listed))) + ")"}
	}
	return []string{"(NOT " + joined("AND", append(w.notNull(), joined("OR", ranges))) + ")"}
}

func (w boundWriter) listTerms(datums []catalog.Datum) []string {
	values := lists.Map(where(datums, func(d catalog.Datum) bool { return d.Value != nil }), func(d catalog.Datum) string { return w.constant(0, d) })
	var test []string
	if len(values) == 1 {
		test = []string{"(" + w.operand(0) + " = " + values[0] + ")"}
	} else if len(values) > 1 {
		test = []string{"(" + w.operand(0) + " = ANY (ARRAY[" + strings.Join(values, ", ") + "]))"}
	}
	if len(values) == len(datums) {
		return append(w.notNull(), test...)
	}
	return []string{joined("OR", append([]string{"(" + w.key(0) + " IS NULL)"}, test...))}
}

func (w boundWriter) compare(part int, operator string, d catalog.Datum) string {
	return "(" + w.operand(part) + " " + operator + " " + w.constant(part, d) + ")"
}

func (w boundWriter) rangeTerms(b *catalog.Bound) (terms []string) {
	first := 0
	for ; b.From[first].Value != nil && slices.Equal(b.From[first].Value, b.To[first].Value) && first < len(b.From)-1; first++ {
		terms = append(terms, w.compare(first, "=", b.From[first]))
	}
	// side spells a comparison of rows. A part's own value is inside if what follows it is the given infinity.
	side := func(datums []catalog.Datum, operator string, inside int8) {
		var arms, equal []string
		for part := first; part < len(datums) && datums[part].Infinite == 0; part++ {
			includes := part+1 == len(datums) && inside < 0 || part+1 < len(datums) && datums[part+1].Infinite == inside
			arms = append(arms, joined("AND", append(slices.Clone(equal), w.compare(part, operator+choose(includes, "=", ""), datums[part]))))
			equal = append(equal, w.compare(part, "=", datums[part]))
		}
		if len(arms) > 0 {
			terms = append(terms, joined("OR", arms))
		}
	}
	side(b.From, ">", -1)
	side(b.To, "<", 1)
	return terms
}
