package system

import (
	"fmt"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// ofRoutine makes a function of a function's OID, which gives NULL if there is none.
func ofRoutine(compute func(*Context, *routine) any) func(*Context, Args) any {
	return func(c *Context, args Args) any {
		if f := routines().byOID[args.OID(0)]; f != nil {
			return compute(c, f)
		}
		return nil
	}
}

func init() {
	for name, compute := range map[string]func(*Context, *routine) any{
		"pg_get_function_arguments":          func(c *Context, f *routine) any { return c.arguments(f, true) },
		"pg_get_function_identity_arguments": func(c *Context, f *routine) any { return c.arguments(f, false) },
		"pg_get_function_result":             func(c *Context, f *routine) any { return c.result(f) },
		"pg_get_functiondef":                 functionDefinition,
	} {
		declare(name, types.Text, ofRoutine(compute), types.OID)
	}
	declare("pg_get_function_arg_default", types.Text, func(c *Context, args Args) any {
		return ofRoutine(func(_ *Context, f *routine) any {
			if list, n := f.parameters(), args.Int(1); n >= 1 && n <= int64(len(list)) {
				return orNull(list[n-1].initial)
			}
			return nil
		})(c, args)
	}, types.OID, types.Int4)
}

func (c *Context) arguments(f *routine, withDefaults bool) string {
	return strings.Join(mapList(f.parameters(), func(p parameter) string {
		text := map[string]string{"o": "OUT ", "v": "VARIADIC "}[p.mode]
		if p.name != "" {
			text += qualified(f.schema, p.name, true) + " "
		}
		if text += c.typeName(p.of); withDefaults && p.initial != "" {
			text += " DEFAULT " + p.initial
		}
		return text
	}), ", ")
}

func (c *Context) result(f *routine) string {
	return choose(f.returnsSet(), "SETOF ", "") + c.typeName(f.result)
}

func functionDefinition(c *Context, f *routine) any {
	if f.kind() == "a" {
		return pgerror.New(pgerror.WrongObjectType, `"%s" is an aggregate function`, f.name)
	}
	options := choose(f.kind() == "w", " WINDOW", "") + map[string]string{"i": " IMMUTABLE", "s": " STABLE"}[f.volatility] +
		" PARALLEL SAFE" + choose(f.strict, " STRICT", "")
	return fmt.Sprintf("CREATE OR REPLACE FUNCTION %s(%s)\n RETURNS %s\n LANGUAGE internal\n%s\nAS $function$%s$function$\n",
		qualified(f.schema, f.name, false), c.arguments(f, true), c.result(f), options, f.name)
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
