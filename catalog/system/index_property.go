package system

import (
	"strings"

	"pimento/catalog"
	"pimento/sql/types"
)

// The properties of an access method and of an index, as PostgreSQL has them for btree and for hash.
var (
	methodProperties = map[string][2]bool{"can_order": {true, false}, "can_unique": {true, false}, "can_multi_col": {true, false},
		"can_exclude": {true, true}, "can_include": {true, false}}
	indexProperties = map[string][2]bool{"clusterable": {true, false}, "index_scan": {true, true}, "bitmap_scan": {true, true}, "backward_scan": {true, true}}
)

func property(known map[string][2]bool, method catalog.OID, name string) any {
	values, ok := known[strings.ToLower(name)]
	if !ok || method != btreeMethod && method != hashMethod {
		return nil
	}
	return choose(method == btreeMethod, values[0], values[1])
}

func columnProperty(index *catalog.Index, number int, name string) any {
	if number < 1 || number > len(index.Columns)+len(index.Include) {
		return nil
	}
	isKey, isBtree := number <= len(index.Columns), indexMethod(index) == btreeMethod
	var order catalog.KeyOrder
	if isKey && len(index.Order) > 0 {
		order = index.Order[number-1]
	}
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
	declare("pg_indexam_has_property", types.Bool, func(_ *Context, args Args) any {
		return property(methodProperties, args.OID(0), args.Text(1))
	}, types.OID, types.Text)
	declare("pg_index_has_property", types.Bool, ofIndex(func(index *catalog.Index, args Args) any {
		return property(indexProperties, indexMethod(index), args.Text(1))
	}), types.Regclass, types.Text)
	declare("pg_index_column_has_property", types.Bool, ofIndex(func(index *catalog.Index, args Args) any {
		return columnProperty(index, int(args.Int(1)), args.Text(2))
	}), types.Regclass, types.Int4, types.Text)
}
