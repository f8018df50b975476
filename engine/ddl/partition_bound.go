package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/catalog/partition"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// newBound reads FOR VALUES, and checks it against the parent's other partitions.
func (t *draft) newBound(parent *catalog.Table, spec *pg_query.PartitionBoundSpec) (b *catalog.Bound, err error) {
	b = &catalog.Bound{Parent: parent.OID, IsDefault: spec.IsDefault, Modulus: spec.Modulus, Remainder: spec.Remainder}
	switch strategy := parent.PartitionKey.Strategy; {
	case spec.IsDefault && strategy == catalog.ByHash:
		err = invalidTable("a hash-partitioned table may not have a default partition")
	case spec.IsDefault:
	case spec.Strategy != string(strategy):
		err = invalidTable("invalid bound specification for a %s partition", strategy).At(spec.Location)
	case strategy == catalog.ByHash && spec.Modulus <= 0:
		err = invalidTable("modulus for hash partition must be an integer value greater than zero")
	case strategy == catalog.ByHash && spec.Remainder >= spec.Modulus:
		err = invalidTable("remainder for hash partition must be less than modulus")
	case strategy == catalog.ByList:
		b.In, err = t.listDatums(parent, spec.Listdatums)
	case strategy == catalog.ByRange:
		if b.From, err = t.rangeDatums(parent, "FROM", spec.Lowerdatums); err == nil {
			b.To, err = t.rangeDatums(parent, "TO", spec.Upperdatums)
		}
	}
	if err != nil {
		return nil, err
	}
	datums := [...][]catalog.Datum{b.In, b.From, b.To}
	err = partition.Admit(t.mount.Catalog, parent, t.Env, t.Name, b, func(blamed *catalog.Datum) int32 {
		for list, nodes := range [...][]*pg_query.Node{spec.Listdatums, spec.Lowerdatums, spec.Upperdatums} {
			for i := range datums[list] {
				if blamed == &datums[list][i] {
					return datumLocation(nodes[i])
				}
			}
		}
		return spec.Location
	})
	b.In = distinctDatums(b.In)
	return b, err
}

// datumLocation returns where an expression in a bound begins.
func datumLocation(n *pg_query.Node) int32 {
	if left := n.GetAExpr().GetLexpr(); left != nil {
		return datumLocation(left)
	} else if cast := n.GetTypeCast(); cast != nil {
		return min(datumLocation(cast.Arg), cast.TypeName.Location)
	}
	return cmp.Or(n.GetAConst().GetLocation(), n.GetColumnRef().GetLocation(), n.GetFuncCall().GetLocation(), n.GetAExpr().GetLocation(), -1)
}

func distinctDatums(datums []catalog.Datum) []catalog.Datum {
	type identity struct {
		isNull bool
		value  string
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(datums, func(d catalog.Datum) (isRepeat bool) {
		id := identity{d.Value == nil, string(d.Value)}
		isRepeat, seen[id] = seen[id], true
		return isRepeat
	})
}

func (t *draft) listDatums(parent *catalog.Table, nodes []*pg_query.Node) (datums []catalog.Datum, _ error) {
	for _, node := range nodes {
		d, err := t.datum(parent, 0, node)
		if err != nil {
			return nil, err
		}
		datums = append(datums, d)
	}
	return datums, nil
}

var infinities = map[string]int8{"minvalue": -1, "maxvalue": 1}

func (t *draft) rangeDatums(parent *catalog.Table, clause string, nodes []*pg_query.Node) ([]catalog.Datum, error) {
	if len(nodes) != len(parent.PartitionKey.Parts) {
		return nil, invalidTable("%s must specify exactly one value per partitioning column", clause)
	}
	datums, word := make([]catalog.Datum, len(nodes)), ""
	for i, node := range nodes {
		own := strings.Join(parse.Names(node.GetColumnRef().GetFields()), ".")
		if datums[i].Infinite = infinities[own]; datums[i].Infinite == 0 {
			var err error
			if datums[i], err = t.datum(parent, i, node); err != nil {
				return nil, err
			} else if datums[i].Value == nil {
				return nil, invalidDefinition("cannot specify NULL in range bound")
			}
		}
		if i > 0 && datums[i-1].Infinite != 0 && datums[i].Infinite != datums[i-1].Infinite {
			return nil, pgerror.New(pgerror.DatatypeMismatch, "every bound following %s must also be %[1]s", strings.ToUpper(word)).At(datumLocation(node))
		}
		word = own
	}
	return datums, nil
}

func (t *draft) datum(parent *catalog.Table, place int, node *pg_query.Node) (d catalog.Datum, _ error) {
	part := &parent.PartitionKey.Parts[place]
	column := catalog.Column{Name: t.Scope.Show(t.Env, part.Form, parent, form.Style{}), Type: part.Value.Type, Mod: types.NoMod}
	if id := part.Column(); id != 0 {
		column = parent.Columns[parent.Position(id)]
	}
	e, err := bind.BoundValue(t.Env, node, &column)
	if err != nil {
		return d, err
	}
	value, err := expr.Evaluate(e, &expr.Scope{Env: t.Env})
	if err == nil && !value.IsNull() {
		d.Value = append([]byte{}, catalog.EncodeValue(column.Type, value)...)
	}
	return d, err
}
