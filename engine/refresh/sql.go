package refresh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func qualified(name catalog.Name) string {
	return quoteName(name.Schema) + "." + quoteName(name.Object)
}

// list joins what show makes of each item with commas.
func list[T any](items []T, show func(T) string) string {
	return lists.Join(items, ", ", show)
}

// enclosed puts a user's query or expression in parentheses, which a comment at its end must not swallow.
func enclosed(sql string) string { return "(" + sql + "\n)" }

func dropStatement(t *catalog.Table) string {
	kind := "TABLE "
	if t.IsView() {
		kind = "VIEW "
	}
	return "DROP " + kind + qualified(catalog.Name{Schema: t.Schema, Object: t.Name})
}

// loneSelect parses the value of a key that must be one query.
func loneSelect(key, sql string) (*parse.Statement, error) {
	statements, err := parse.Parse(sql)
	if err != nil {
		return nil, pgerror.New(pgerror.From(err).Code, "%s: %s", key, describe(err))
	} else if len(statements) != 1 || statements[0].Node.GetSelectStmt() == nil || statements[0].Node.GetSelectStmt().IntoClause != nil {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "%s must be one SELECT", key)
	}
	return statements[0], nil
}

// relationName is a table's name as a query writes it.
type relationName struct{ *pg_query.RangeVar }

func (n relationName) means(dataset catalog.Name) bool {
	return n.Relname == dataset.Object && cmp.Or(n.Schemaname, dataset.Schema) == dataset.Schema
}

func (n relationName) isInDefaultDatabase() bool {
	return n.Catalogname == "" || n.Catalogname == catalog.DefaultDatabase || n.Catalogname == catalog.DefaultDatabaseAlias
}

func (n relationName) resolved() catalog.Name {
	return catalog.Name{Schema: cmp.Or(n.Schemaname, spicepod.DefaultSchema), Object: n.Relname}
}

// relationsIn lists the tables that a statement names, less the names of its WITH queries.
func relationsIn(node *pg_query.Node) (names []relationName) {
	var defined []string
	_ = protorange.Range(node.ProtoReflect(), func(path protopath.Values) error { // only the visitor could fail
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			switch n := message.Interface().(type) {
			case *pg_query.RangeVar:
				names = append(names, relationName{n})
			case *pg_query.CommonTableExpr:
				defined = append(defined, n.Ctename)
			}
		}
		return nil
	})
	return slices.DeleteFunc(names, func(n relationName) bool { return n.Schemaname == "" && slices.Contains(defined, n.Relname) })
}

// queryText returns the one value of a query, which is text.
func (j *job) queryText(sql string) (text string, isNull bool, err error) {
	isNull = true
	err = j.Query(j.ctx, sql, &engine.BatchResults{Each: func(batch *vector.Batch) error {
		if batch.Rows > 0 {
			v := batch.Columns[0].Get(0)
			text, isNull = string(v.Data), v.IsNull()
		}
		return nil
	}})
	return text, isNull, err
}

// execCounted returns the count in a statement's tag.
func (j *job) execCounted(sql string) (int64, error) {
	results := &engine.BatchResults{}
	if err := j.Query(j.ctx, sql, results); err != nil {
		return 0, err
	}
	return strconv.ParseInt(results.Tag[strings.LastIndexByte(results.Tag, ' ')+1:], 10, 64)
}

func (j *job) countRows() (int64, error) {
	if err := j.overlayOwn(); err != nil {
		return 0, err
	}
	defer j.Overlay(nil)
	text, _, err := j.queryText("SELECT count(*)::text FROM " + qualified(j.name))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}
