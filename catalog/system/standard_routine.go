package system

import (
	"fmt"

	"pimento/catalog"
	"pimento/sql/parse"
)

// specificName tells overloads apart.
func (f *routine) specificName() string {
	suffix := fmt.Sprint("_", f.oid)
	return parse.Clip(f.name, parse.MaxIdentifierBytes-len(suffix)) + suffix
}

// routineParameter is a parameter with its place, from 1.
type routineParameter struct {
	parameter
	routine *routine
	number  int
}

func init() {
	specific := func(_ *Context, f *routine) (string, string) { return f.schema.Name, f.specificName() }
	defineStandard("routines", relation[*routine]{all: allRoutines, keys: []key[*routine]{byName("routine_name", routinesNamed)}, size: size{2000, 0},
		columns: merge(fullName("specific", specific), fullName("routine", func(_ *Context, f *routine) (string, string) { return f.schema.Name, f.name }),
			dataTypeColumns("type_udt", func(f *routine) catalog.OID { return f.result }), each(false, "as_locator", "is_udt_dependent"), columns{
				"routine_type":            func(f *routine) any { return choose[any](f.kind() == "f", "FUNCTION", nil) },
				"dtd_identifier":          0,
				"routine_body":            "EXTERNAL",
				"routine_definition":      func(f *routine) any { return f.name },
				"external_language":       "INTERNAL",
				"parameter_style":         "GENERAL",
				"is_deterministic":        func(f *routine) any { return f.volatility == "i" },
				"sql_data_access":         "MODIFIES",
				"is_null_call":            func(f *routine) any { return f.strict },
				"schema_level_routine":    true,
				"max_dynamic_result_sets": 0,
				"security_type":           "INVOKER",
			})})
	defineStandard("parameters", relation[routineParameter]{size: size{4000, 0},
		all: func(*Context) (list []routineParameter) {
			for _, f := range routines().list {
				for i, p := range f.parameters() {
					list = append(list, routineParameter{p, f, i + 1})
				}
			}
			return list
		},
		columns: merge(fullName("specific", func(c *Context, p routineParameter) (string, string) { return specific(c, p.routine) }),
			dataTypeColumns("udt", func(p routineParameter) catalog.OID { return p.of }), each(false, "is_result", "as_locator"),
			each(func(p routineParameter) any { return p.number }, "ordinal_position", "dtd_identifier"), columns{
				"parameter_mode":    func(p routineParameter) any { return choose(p.mode == "o", "OUT", "IN") },
				"parameter_name":    func(p routineParameter) any { return orNull(p.name) },
				"parameter_default": func(p routineParameter) any { return orNull(p.initial) },
			})})
}
