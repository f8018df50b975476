package embedded

import (
	"database/sql/driver"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Class is how a column's values are stored.
type Class uint8

// The classes. Text has the types' text forms, and so takes all that have no other.
const (
	Integer Class = iota
	Real
	Blob
	Text
	classes
)

var integerTypes = []*types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Date, types.Time, types.Timestamp, types.Timestamptz}

func classOf(t *types.Type) Class {
	switch {
	case slices.Contains(integerTypes, t):
		return Integer
	case t == types.Float4 || t == types.Float8:
		return Real
	case t == types.Bytea:
		return Blob
	}
	return Text
}

// OrdersAlike reports whether stored values have the order of the type's.
func OrdersAlike(t *types.Type) bool {
	return classOf(t) == Integer || t == types.Bytea || t == types.Text || t == types.Varchar || t == types.UUID
}

// EqualsAlike reports whether a column's values are equal just when their stored forms are.
func EqualsAlike(c source.Column) bool {
	return OrdersAlike(c.Type) || c.Mod != types.NoMod && (c.Type == types.Numeric || c.Type == types.Bpchar)
}

// encode copies a value into its stored form.
func encode(env *types.Env, t *types.Type, v vector.Value) driver.Value {
	switch class := classOf(t); {
	case v.IsNull():
		return nil
	case t == types.Bool && vector.As[bool](v):
		return int64(1)
	case t == types.Bool:
		return int64(0)
	case class == Integer:
		return v.Int()
	case t == types.Float4:
		return float64(vector.As[float32](v))
	case t == types.Float8:
		return vector.As[float64](v)
	case class == Blob:
		return append([]byte{}, v.Data...)
	}
	return t.Text(env, v)
}

// decode undoes encode. An engine that has no NaN gives its text.
func decode(env *types.Env, c source.Column, stored any, out *vector.Vector) error {
	if stored == "NaN" && classOf(c.Type) == Real {
		stored = math.NaN()
	}
	switch class := classOf(c.Type); stored := stored.(type) {
	case nil:
		out.PushNull()
		return nil
	case int64:
		if c.Type == types.Bool {
			out.PushValue(vector.BoolValue(stored != 0))
			return nil
		} else if class != Integer {
			break
		} else if value, fits := vector.IntValue(c.Type.Kind, stored); fits {
			out.PushValue(value)
			return nil
		}
	case float64:
		switch c.Type {
		case types.Float4:
			out.PushValue(vector.ValueOf(c.Type.Kind, float32(stored)))
			return nil
		case types.Float8:
			out.PushValue(vector.ValueOf(c.Type.Kind, stored))
			return nil
		}
	case []byte:
		if class == Blob {
			out.PushValue(vector.Value{Kind: vector.Bytes, Data: stored})
			return nil
		}
	case string:
		if class == Text {
			return c.Type.ParseText(env, []byte(stored), c.Mod, out)
		}
	}
	return fmt.Errorf(`column "%s" holds a value that is no %s`, c.Name, c.Type)
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var plainName = regexp.MustCompile(`^[a-z0-9_]+$`)

// columnName keeps apart the names that differ only in case, which the engines do not, and keeps rowid for the address.
func columnName(name string) string {
	if name == source.Address.Name {
		return "rowid"
	} else if !plainName.MatchString(name) || name == "rowid" {
		name = fmt.Sprintf("%s#%08x", name, crc32.ChecksumIEEE([]byte(name)))
	}
	return quote(name)
}

func columnNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = columnName(name)
	}
	return strings.Join(quoted, ", ")
}

func namesOf(columns []source.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}
