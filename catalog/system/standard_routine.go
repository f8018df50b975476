package system

import (
	"fmt"
	"strings"

	"pimento/catalog"
	"pimento/sql/parse"
)

// specificName tells overloads apart.
func (f *routine) specificName() string {
	suffix := fmt.Sprint("_", f.oid)
	return parse.Clip(f.name, parse.MaxIdentifierBytes-len(suffix)) + suffix
}

var parameterModes = map[string]string{"i": "IN", "v": "IN", "o": "OUT", "t": "OUT", "b": "INOUT"}

// routineParameter is a parameter with its place, from 1.
type routineParameter struct {
	parameter
	routine *routine
	number  int
}

// mayUse reports whether information_schema shows the role a routine.
func (c *Context) mayUse(f *routine) bool {
	access := &f.definition().Ownership
	return c.Actor().Owns(access) || c.Actor().Has(access, catalog.FunctionACL, catalog.Execute)
}

func (c *Context) usableRoutines() []*routine { return where(c.allRoutines(), c.mayUse) }

// ifOwner hides a part of a routine's definition from all but its owner.
func (c *Context) ifOwner(f *routine, value any) any {
	return choose(c.Actor().Owns(&f.definition().Ownership), value, nil)
}

func init() {
	named := byName("routine_name", func(c *Context, name string) []*routine { return where(c.routinesNamed(name), c.mayUse) })
	ofResult := dataTypeColumns("type_udt", func(f *routine) catalog.OID { return choose(f.kind() == "p", 0, f.result) })
	dataType := ofResult["data_type"].(func(*Context, *routine) any)
	specific := func(_ *Context, f *routine) (string, string) { return f.schema.Name, f.specificName() }
	defineStandard("routines", relation[*routine]{all: (*Context).usableRoutines, keys: []key[*routine]{named}, size: size{2000, 0},
		columns: merge(fullName("specific", specific), fullName("routine", func(_ *Context, f *routine) (string, string) { return f.schema.Name, f.name }),
			ofResult, each(false, "as_locator", "is_udt_dependent"), columns{
				"routine_type":            func(f *routine) any { return map[string]any{"f": "FUNCTION", "p": "PROCEDURE"}[f.kind()] },
				"data_type":               func(c *Context, f *routine) any { return choose(f.kind() == "p", nil, dataType(c, f)) },
				"dtd_identifier":          func(f *routine) any { return choose[any](f.kind() == "p", nil, 0) },
				"routine_body":            func(f *routine) any { return choose(f.definition().Language == "sql", "SQL", "EXTERNAL") },
				"routine_definition":      func(c *Context, f *routine) any { return c.ifOwner(f, f.source()) },
				"external_language":       func(f *routine) any { return strings.ToUpper(f.definition().Language) },
				"parameter_style":         "GENERAL",
				"is_deterministic":        func(f *routine) any { return f.volatility == "i" },
				"sql_data_access":         "MODIFIES",
				"is_null_call":            func(f *routine) any { return choose[any](f.kind() == "p", nil, f.strict) },
				"schema_level_routine":    true,
				"max_dynamic_result_sets": 0,
				"security_type":           func(f *routine) any { return choose(f.definition().SecurityDefiner, "DEFINER", "INVOKER") },
			})})
	defineStandard("parameters", relation[routineParameter]{size: size{4000, 0},
		all: func(c *Context) (list []routineParameter) {
			for _, f := range c.usableRoutines() {
				for i, p := range f.parameters() {
					list = append(list, routineParameter{p, f, i + 1})
				}
			}
			return list
		},
		columns: merge(fullName("specific", func(c *Context, p routineParameter) (string, string) { return specific(c, p.routine) }),
			dataTypeColumns("udt", func(p routineParameter) catalog.OID { return p.of }), each(false, "is_result", "as_locator"),
			each(func(p routineParameter) any { return p.number }, "ordinal_position", "dtd_identifier"), columns{
				"parameter_mode":    func(p routineParameter) any { return parameterModes[p.mode] },
				"parameter_name":    func(p routineParameter) any { return orNull(p.name) },
				"parameter_default": func(c *Context, p routineParameter) any { return c.ifOwner(p.routine, orNull(p.initial)) },
			})})
}
