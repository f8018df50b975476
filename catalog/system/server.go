package system

import (
	"strings"
	"sync"

	"pimento/catalog"
	"pimento/sql/datetime"
	"pimento/sql/lists"
	"pimento/sql/textsearch"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type method struct {
	oid, handler catalog.OID
	name         string
}

var accessMethods = []method{{heapMethod, 3, "heap"}, {btreeMethod, 330, "btree"}, {hashMethod, 331, "hash"},
	{gistMethod, 332, "gist"}, {ginMethod, 333, "gin"}, {spgistMethod, 334, "spgist"}, {brinMethod, 335, "brin"}}

func init() {
	DefineRows("pg_am", func(*Context) []Row {
		return lists.Map(accessMethods, func(m method) Row {
			return Row{"oid": m.oid, "amname": m.name, "amhandler": m.handler, "amtype": choose(m.oid == heapMethod, "t", "i")}
		})
	})
	DefineRows("pg_language", func(*Context) []Row {
		language := func(oid catalog.OID, name string, trusted bool) Row {
			return Row{"oid": oid, "lanname": name, "lanowner": catalog.BootstrapRole, "lanispl": oid == plpgsqlLanguage, "lanpltrusted": trusted,
				"lanplcallfoid": choose(oid == plpgsqlLanguage, plpgsqlHandler, 0)}
		}
		return []Row{language(internalLanguage, "internal", false), language(13, "c", false), language(sqlLanguage, "sql", true), language(plpgsqlLanguage, "plpgsql", true)}
	})

	DefineRows("pg_ts_config", func(*Context) []Row {
		const defaultParser = 3722
		return lists.Map(textsearch.Configurations, func(c *textsearch.Configuration) Row {
			return Row{"oid": c.OID, "cfgname": c.Name, "cfgnamespace": catalog.PgCatalog.OID, "cfgowner": catalog.BootstrapRole, "cfgparser": defaultParser}
		})
	})
	DefineRows("pg_timezone_names", timeZones)
	declareRows("pg_timezone_names", fields("name", types.Text, "abbrev", types.Text, "utc_offset", types.Interval, "is_dst", types.Bool), withoutArgs(timeZones))
	DefineRows("pg_timezone_abbrevs", timeZoneAbbreviations)
	declareRows("pg_timezone_abbrevs", fields("abbrev", types.Text, "utc_offset", types.Interval, "is_dst", types.Bool), withoutArgs(timeZoneAbbreviations))

	declareRows("pg_get_keywords", fields("word", types.Text, "catcode", types.Char, "barelabel", types.Bool, "catdesc", types.Text, "baredesc", types.Text),
		withoutArgs(func(*Context) []Row { return keywords() }))
	declareRows("pg_options_to_table", fields("option_name", types.Text, "option_value", types.Text), options, types.Text.Array).ArgNames = []string{"options_array"}
}

func timeZones(c *Context) []Row {
	return lists.Map(datetime.ZoneNames(), func(name string) Row { return zoneRow(c, name, datetime.LoadZone) })
}

func timeZoneAbbreviations(c *Context) []Row {
	return lists.Map(datetime.Abbreviations(), func(name string) Row {
		row := zoneRow(c, name, datetime.ResolveZone)
		row["abbrev"] = name
		return row
	})
}

// zoneRow loads the zone only if a column other than its name is read.
func zoneRow(c *Context, name string, load func(string) (*datetime.Zone, error)) Row {
	now := func(pick func(seconds int64, abbreviation string, dst bool) any) func() any {
		return func() any {
			zone, err := load(name)
			if err != nil {
				return err
			}
			return pick(zone.At(c.Env.TransactionTime))
		}
	}
	return Row{"name": name,
		"abbrev": now(func(_ int64, abbreviation string, _ bool) any { return abbreviation }),
		"utc_offset": now(func(seconds int64, _ string, _ bool) any {
			return vector.ValueOf(vector.Fixed16, datetime.Interval{Micros: seconds * 1e6})
		}),
		"is_dst": now(func(_ int64, _ string, dst bool) any { return dst })}
}

var keywords = sync.OnceValue(func() (rows []Row) {
	categories := map[string]string{"U": "unreserved", "C": "unreserved (cannot be function or type name)",
		"T": "reserved (can be function or type name)", "R": "reserved"}
	for f := range facts("keywords.txt") {
		rows = append(rows, Row{"word": f[0], "catcode": f[1], "barelabel": f.bool(2), "catdesc": categories[f[1]],
			"baredesc": choose(f.bool(2), "can be bare label", "requires AS")})
	}
	return rows
})

func options(_ *Context, args []vector.Value) (rows []Row) {
	var list types.ArrayValue
	list.Decode(types.Text.Array, args[0].Data)
	for i := range list.Elements.Len() {
		if !list.Elements.IsNull(i) {
			name, value, hasValue := strings.Cut(string(list.Elements.Bytes(i)), "=")
			rows = append(rows, Row{"option_name": name, "option_value": choose[any](hasValue, value, nil)})
		}
	}
	return rows
}
