package partition

import (
	"fmt"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/types"
)

// BoundText returns a bound as CREATE TABLE spells it.
func BoundText(env *types.Env, key *catalog.PartitionKey, b *catalog.Bound) string {
	switch {
	case b.IsDefault:
		return "DEFAULT"
	case key.Strategy == catalog.ByHash:
		return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", b.Modulus, b.Remainder)
	case key.Strategy == catalog.ByList:
		return "FOR VALUES IN " + datumList(env, key, b.In)
	}
	return "FOR VALUES FROM " + datumList(env, key, b.From) + " TO " + datumList(env, key, b.To)
}

func datumList(env *types.Env, key *catalog.PartitionKey, datums []catalog.Datum) string {
	texts := make([]string, len(datums))
	for i, d := range datums {
		texts[i] = DatumText(env, key.Parts[min(i, len(key.Parts)-1)].Value.Type, d)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// DatumText returns a datum as a literal, which is in quotes unless it would be read as its own type.
func DatumText(env *types.Env, t *types.Type, d catalog.Datum) string {
	if d.Value == nil {
		return [...]string{"MINVALUE", "NULL", "MAXVALUE"}[d.Infinite+1]
	}
	value, err := catalog.DecodeValue(t, d.Value)
	if err != nil {
		return "???"
	}
	text := t.Text(env, value)
	switch isNumber := text != "" && text[0] >= '0' && text[0] <= '9'; {
	case t == types.Bool:
		return fmt.Sprint(value.Int() != 0)
	case isNumber && (t == types.Int4 || t == types.Numeric && strings.Contains(text, ".")):
		return text
	}
	return form.Quote(text)
}
