package system

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/types"
)

// The properties of access methods and of indexes, with the methods that have them in PostgreSQL.
var (
	methodProperties = map[string]string{"can_order": "btree", "can_unique": "btree", "can_multi_col": "btree gist gin brin",
		"can_exclude": "btree hash gist spgist", "can_include": "btree gist spgist"}
	indexProperties = map[string]string{"clusterable": "btree gist", "index_scan": "btree hash gist spgist",
		"bitmap_scan": "btree hash gist gin spgist brin", "backward_scan": "btree hash"}
)

func property(known map[string]string, oid catalog.OID, name string) any {
	having, ok := known[strings.ToLower(name)]
	i := slices.IndexFunc(accessMethods, func(m method) bool { return m.oid == oid })
	if !ok || i < 0 || oid == heapMethod {
		return nil
	}
	return slices.Contains(strings.Fields(having), accessMethods[i].name)
}

// MethodHas reports whether an index method has a property of pg_indexam_has_property or pg_index_has_property.
func MethodHas(method, name string) bool {
	return slices.Contains(strings.Fields(methodProperties[name]+" "+indexProperties[name]), method)
}

func columnProperty(index *catalog.Index, number int, name string) any {
	if number < 1 || number > len(index.Columns)+len(index.Include) {
		return nil
	}
	isKey, isBtree := number <= len(index.Columns), indexMethod(index) == btreeMethod
	order := index.OrderAt(number - 1)
	switch name = strings.ToLower(name); name {
	case "returnable":
		return isBtree
	case "orderable":
		return isKey && isBtree
	case "distance_orderable":
		return false
	}
	value, known := map[string]bool{"asc": !order.Descending, "desc": order.Descending, "nulls_first": order.NullsFirst, "nulls_last": !order.NullsFirst,
		"search_array": true, "search_nulls": true}[name]
	return choose[any](known && isKey, value && isBtree, nil)
}

func init() {
	ofIndex := func(compute func(*catalog.Index, Args) any) func(*Context, Args) any {
		return func(c *Context, args Args) any {
			if r, found := c.classAnywhere(args.OID(0)); found && isIndex(r) {
				return compute(r.index, args)
			}
			return nil
		}
	}
	Declare("pg_indexam_has_property", types.Bool, func(_ *Context, args Args) any {
		return property(methodProperties, args.OID(0), args.Text(1))
	}, types.OID, types.Text)
	Declare("pg_index_has_property", types.Bool, ofIndex(func(index *catalog.Index, args Args) any {
		return property(indexProperties, indexMethod(index), args.Text(1))
	}), types.Regclass, types.Text)
	Declare("pg_index_column_has_property", types.Bool, ofIndex(func(index *catalog.Index, args Args) any {
		return columnProperty(index, int(args.Int(1)), args.Text(2))
	}), types.Regclass, types.Int4, types.Text)
}
