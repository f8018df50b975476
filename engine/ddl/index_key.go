package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/catalog/system"
	"pimento/engine/ddl/parameter"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// addKeyElement appends a column or an expression to an index's key.
func (t *draft) addKeyElement(index *catalog.Index, element *pg_query.IndexElem) (err error) {
	node, collation := element.Expr, element.Collation
	for ; node.GetCollateClause() != nil; node = node.GetCollateClause().Arg {
		if len(collation) == 0 {
			collation = node.GetCollateClause().Collname
		}
	}
	if node != nil {
		err = t.addKeyExpression(index, node)
	} else if column, missing := t.indexedColumn(element.Name); missing != nil {
		err = missing
	} else {
		index.Columns = append(index.Columns, column.ID)
	}
	if err != nil {
		return err
	}
	keyType, method := t.KeyColumn(index, len(index.Columns)-1).Type, methodOf(index)
	order := catalog.KeyOrder{Descending: element.Ordering == pg_query.SortByDir_SORTBY_DESC}
	order.NullsFirst = element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_FIRST ||
		order.Descending && element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_DEFAULT
	if len(collation) > 0 {
		if order.Collation, err = bind.Collation(collation, keyType, -1); err != nil {
			return err
		}
	}
	var class string
	if name := parse.Names(element.Opclass); len(name) > 0 {
		class = name[len(name)-1]
		if err := t.checkMemberClass(name, index, keyType); err != nil {
			return err
		}
	}
	if order.OperatorClass, err = system.OperatorClass(method, class, keyType); err != nil {
		return err
	} else if option := orderOption(element); option != "" && method != btree {
		return beyondMethod(method, option)
	}
	if len(element.Opclassopts) > 0 {
		order.OperatorClass = class
		order.ClassOptions, err = classOptions(method, class, element.Opclassopts)
	}
	index.Order = append(index.Order, order)
	return err
}

func (t *draft) addKeyExpression(index *catalog.Index, node *pg_query.Node) error {
	key, err := bind.IndexKey(t.Env, node, t.Table)
	if err != nil {
		return err
	} else if key.Value.Op == expr.OpColumn {
		index.Columns = append(index.Columns, key.Value.Column)
		return nil
	}
	index.Columns, index.Expressions = append(index.Columns, 0), append(index.Expressions, key)
	return checkColumnType(&catalog.Column{Name: key.Name, Type: key.Value.Type})
}

// classOptions returns the options of an operator class as KeyOrder keeps them.
func classOptions(method, class string, options []*pg_query.Node) (string, error) {
	var kind parameter.Kind
	switch {
	case class == "gist_trgm_ops" || class == "gist_hstore_ops" || class == "tsvector_ops" && method == "gist":
		kind = parameter.Signature
	case strings.HasSuffix(class, "_bloom_ops"):
		kind = parameter.Bloom
	case strings.HasSuffix(class, "_minmax_multi_ops"):
		kind = parameter.MinMaxMulti
	default:
		return "", pgerror.New(pgerror.InvalidParameterValue, "operator class %s has no options", class)
	}
	pairs, err := parameter.Set(nil, kind, parametersOf(options))
	return strings.Join(pairs, ","), err
}

func (t *draft) checkKeyTypes(index *catalog.Index) error {
	for place := range index.Columns {
		if _, err := system.OperatorClass(methodOf(index), index.OrderAt(place).OperatorClass, t.KeyColumn(index, place).Type); err != nil {
			return err
		}
	}
	return nil
}

// needsHiddenColumns reports whether storage must keep computed values for an index, so that adding it writes every row again.
func needsHiddenColumns(index *catalog.Index) bool {
	return index.IsBuilt() && (len(index.Expressions) > 0 || index.Predicate != nil && index.Unique)
}

// hideColumns gives an index the hidden columns that it needs.
func (t *draft) hideColumns(index *catalog.Index) {
	if !needsHiddenColumns(index) {
		return
	}
	index.EditExprs(func(e *catalog.IndexExpr) {
		t.LastHidden = max(t.LastHidden+1, catalog.FirstHiddenColumn)
		e.Hidden = t.LastHidden
	})
	if index.Predicate != nil && !index.Unique {
		index.Predicate.Hidden = 0
	}
	t.rewrites = true
}

// rebindIndex is rebindCheck for an index's expressions and predicate.
func (t *draft) rebindIndex(index *catalog.Index) error {
	old := *index
	reread := func(e *catalog.IndexExpr) (*pg_query.Node, error) {
		return parse.Expr(t.Scope.Show(t.Env, e.Form, t.Table, form.Style{}))
	}
	index.Columns, index.Expressions = nil, nil
	for place, id := range old.Columns {
		if id != 0 {
			index.Columns = append(index.Columns, id)
			continue
		}
		node, err := reread(old.Expression(place))
		if err == nil {
			err = t.addKeyExpression(index, node)
		}
		if err != nil {
			return pgerror.Unplaced(err)
		}
	}
	if old.Predicate != nil {
		node, err := reread(old.Predicate)
		if err == nil {
			index.Predicate, err = bind.IndexPredicate(t.Env, node, t.Table)
		}
		if err != nil {
			return pgerror.Unplaced(err)
		}
	}
	t.hideColumns(index)
	t.rewrites = t.rewrites || needsHiddenColumns(&old)
	return nil
}

// removeIndexesUsing takes out the indexes with an expression that needs an object, which on describes.
func (t *draft) removeIndexesUsing(gone *removal, on string, needs func(*expr.Expr) bool) error {
	for _, index := range slices.Clone(t.Indexes) {
		if slices.ContainsFunc(index.Exprs(), needs) {
			gone.dependents = append(gone.dependents, dependent{t.describeIndex(t.old, &index), on})
			if err := t.removeIndex(index, gone); err != nil {
				return err
			}
		}
	}
	return nil
}

func methodOf(index *catalog.Index) string { return cmp.Or(index.Method, btree) }
