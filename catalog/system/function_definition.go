package system

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// ofRoutine makes a function of a function's OID, which gives NULL if there is none.
func ofRoutine(compute func(*Context, *routine) any) func(*Context, Args) any {
	return func(c *Context, args Args) any {
		if f := c.routine(args.OID(0)); f != nil {
			return compute(c, f)
		}
		return nil
	}
}

func init() {
	for name, compute := range map[string]func(*Context, *routine) any{
		"pg_get_function_arguments":          func(c *Context, f *routine) any { return c.arguments(f, true) },
		"pg_get_function_identity_arguments": func(c *Context, f *routine) any { return c.arguments(f, false) },
		"pg_get_function_result":             func(c *Context, f *routine) any { return choose[any](f.kind() == "p", nil, c.result(f)) },
		"pg_get_function_sqlbody":            (*Context).sqlBody,
		"pg_get_functiondef":                 functionDefinition,
	} {
		Declare(name, types.Text, ofRoutine(compute), types.OID)
	}
	Declare("pg_get_function_arg_default", types.Text, func(c *Context, args Args) any {
		return ofRoutine(func(_ *Context, f *routine) any {
			if list, n := f.parameters(), args.Int(1); n >= 1 && n <= int64(len(list)) {
				return orNull(list[n-1].initial)
			}
			return nil
		})(c, args)
	}, types.OID, types.Int4)
}

func (c *Context) arguments(f *routine, withDefaults bool) string {
	modes := map[string]string{"i": choose(f.kind() == "p", "IN ", ""), "o": "OUT ", "b": "INOUT ", "v": "VARIADIC "}
	return strings.Join(lists.Map(where(f.parameters(), func(p parameter) bool { return p.mode != "t" }), func(p parameter) string {
		return modes[p.mode] + c.declaration(p) + choose(withDefaults && p.initial != "", " DEFAULT "+p.initial, "")
	}), ", ")
}

func (c *Context) declaration(p parameter) string {
	if p.name == "" {
		return c.typeName(p.of)
	}
	return parse.QuoteIdentifier(p.name) + " " + c.typeName(p.of)
}

func (c *Context) result(f *routine) string {
	if columns := where(f.declared, func(p parameter) bool { return p.mode == "t" }); len(columns) > 0 {
		return "TABLE(" + strings.Join(lists.Map(columns, c.declaration), ", ") + ")"
	}
	return choose(f.returnsSet(), "SETOF ", "") + c.typeName(f.result)
}

func functionDefinition(c *Context, f *routine) any {
	if f.kind() == "a" {
		return pgerror.New(pgerror.WrongObjectType, `"%s" is an aggregate function`, f.name)
	}
	r, noun := f.definition(), choose(f.kind() == "p", "procedure", "function")
	name := catalog.Name{Schema: choose(r.IsTemporary(), "pg_temp", f.schema.Name), Object: f.name}
	lines := []string{fmt.Sprintf("CREATE OR REPLACE %s %s(%s)", strings.ToUpper(noun), name.Quoted(), c.arguments(f, true))}
	if f.kind() != "p" {
		lines = append(lines, " RETURNS "+c.result(f))
	}
	lines = append(lines, " LANGUAGE "+r.Language)
	if options := f.options(); options != "" {
		lines = append(lines, options)
	}
	lines = append(lines, lists.Map(r.Settings, setClause)...)
	body, isSQLBody := c.sqlBody(f).(string)
	if !isSQLBody {
		quote := "$" + noun
		for strings.Contains(f.source(), quote) {
			quote += "x"
		}
		body = "AS " + quote + "$" + f.source() + quote + "$"
	}
	return strings.Join(append(lines, body, ""), "\n")
}

// options returns those that differ from what CREATE assumes, each after a space.
func (f *routine) options() string {
	r := f.definition()
	return choose(f.kind() == "w", " WINDOW", "") + map[string]string{"i": " IMMUTABLE", "s": " STABLE"}[f.volatility] +
		map[string]string{"s": " PARALLEL SAFE", "r": " PARALLEL RESTRICTED"}[r.Parallel] + choose(f.strict, " STRICT", "") +
		choose(r.SecurityDefiner, " SECURITY DEFINER", "") + choose(r.Leakproof, " LEAKPROOF", "") +
		choose(f.defined != nil && r.Cost != catalog.DefaultCost, fmt.Sprintf(" COST %.6g", r.Cost), "") +
		choose(r.ReturnsSet && r.Rows != catalog.DefaultRows, fmt.Sprintf(" ROWS %.6g", r.Rows), "")
}

// nameLists has the settings whose values are lists of names, which SET takes one by one.
var nameLists = []string{"search_path", "temp_tablespaces", "local_preload_libraries", "session_preload_libraries"}

// listedName matches a name in such a list.
var listedName = regexp.MustCompile(`"((?:[^"]|"")*)"|[^,\s]+`)

func setClause(pair string) string {
	name, value, _ := strings.Cut(pair, "=")
	values := []string{value}
	if slices.Contains(nameLists, name) && value != "" {
		values = lists.Map(listedName.FindAllStringSubmatch(value, -1), func(match []string) string {
			return choose(match[0][0] == '"', strings.ReplaceAll(match[1], `""`, `"`), match[0])
		})
	}
	return " SET " + parse.QuoteIdentifier(name) + " TO " + strings.Join(lists.Map(values, form.Quote), ", ")
}

// literal returns a parameter's default as SQL spells it.
func literal(t *types.Type, value vector.Value) string {
	switch {
	case value.IsNull():
		return "NULL::" + t.SQLName
	case t == types.Bool:
		return fmt.Sprint(vector.As[bool](value))
	case t.Category == types.CategoryNumeric:
		return t.Text(types.DefaultEnv(), value)
	}
	return "'" + strings.ReplaceAll(t.Text(types.DefaultEnv(), value), "'", "''") + "'::" + t.SQLName
}
