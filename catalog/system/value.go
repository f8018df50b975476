package system

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// push appends a Go value to out as a value of type t:
//
//   - nil, or a nil slice, is NULL, and an error is returned;
//   - a bool is a boolean, or YES or NO in a string column;
//   - any integer or float is a number or an OID, and a time.Time is a timestamptz, or NULL if zero;
//   - a string is t's text form;
//   - a slice is an array, an int2vector or an oidvector;
//   - a vector.Value is taken as it is, and a func() any is called.
func push(env *types.Env, t *types.Type, out *vector.Vector, value any) error {
	switch v := value.(type) {
	case nil:
		out.PushNull()
	case error:
		return v
	case func() any:
		return push(env, t, out, v())
	case vector.Value:
		out.PushValue(v)
	case string:
		return pushText(env, t, out, v)
	case bool:
		if t == types.Bool {
			vector.Push(out, v)
		} else {
			out.PushString(choose(v, "YES", "NO"))
		}
	case time.Time:
		if v.IsZero() {
			out.PushNull()
		} else {
			vector.Push(out, datetime.FromTime(v))
		}
	default:
		return pushReflected(env, t, out, reflect.ValueOf(value))
	}
	return nil
}

func pushReflected(env *types.Env, t *types.Type, out *vector.Vector, v reflect.Value) error {
	isInteger := t.Kind == vector.Int16 || t.Kind == vector.Int32 || t.Kind == vector.Int64
	switch {
	case isInteger && (v.CanInt() || v.CanUint()):
		n, _ := vector.IntValue(t.Kind, integerOf(v.Interface()))
		out.PushValue(n)
	case v.CanInt() || v.CanUint() || v.CanFloat():
		return pushText(env, t, out, fmt.Sprint(v))
	case v.Kind() == reflect.String:
		return pushText(env, t, out, v.String())
	case v.Kind() == reflect.Slice && v.IsNil() && !isVector(t):
		out.PushNull()
	case v.Kind() == reflect.Slice:
		return pushText(env, t, out, listText(t, v))
	default:
		return pgerror.Internal("cannot make a %s from a %s", t, v.Type())
	}
	return nil
}

// integerOf takes any kind of integer.
func integerOf(value any) int64 {
	v := reflect.ValueOf(value)
	if v.CanInt() {
		return v.Int()
	}
	return int64(v.Uint())
}

func pushText(env *types.Env, t *types.Type, out *vector.Vector, text string) error {
	if t == types.Name || t == types.Text || t == types.Varchar || t == types.NodeTree {
		out.PushString(text)
		return nil
	}
	return t.ParseText(env, []byte(text), types.NoMod, out)
}

func isVector(t *types.Type) bool { return t == types.Int2Vector || t == types.OIDVector }

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func listText(t *types.Type, list reflect.Value) string {
	items := make([]string, list.Len())
	for i := range items {
		if items[i] = fmt.Sprint(list.Index(i)); !isVector(t) {
			items[i] = `"` + elementEscaper.Replace(items[i]) + `"`
		}
	}
	if isVector(t) {
		return strings.Join(items, " ")
	}
	return "{" + strings.Join(items, ",") + "}"
}

// zeroOf returns what a NOT NULL column has if nothing computes it.
func zeroOf(t *types.Type) any {
	switch {
	case t == types.Bool:
		return false
	case t.Category == types.CategoryNumeric || t == types.XID:
		return 0
	case t.Element != nil && !isVector(t):
		return "{}"
	}
	return ""
}

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// orNull returns NULL in place of a zero value.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
