package dynamodb

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"pimento/catalog/source/document"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
)

type item = map[string]types.AttributeValue

// documentOf puts the key first. Its strings stay strings, as two of them may be the same moment.
func (c *connector) documentOf(attributes item, key []string) (v document.Value, _ error) {
	v.Kind = document.Object
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(attributes)), func(name string) bool { return slices.Contains(key, name) })
	for i, name := range slices.Concat(key, others) {
		attribute, isThere := attributes[name]
		if !isThere { // it is projected away
			continue
		}
		value, err := c.valueOf(attribute)
		if err != nil {
			return v, err
		} else if i < len(key) && value.Kind == document.Time && !c.layout.IsDeclared(name) {
			value.Kind = document.String
		}
		v.Set(name, value)
	}
	return v, nil
}

func (c *connector) valueOf(attribute types.AttributeValue) (document.Value, error) {
	switch a := attribute.(type) {
	case *types.AttributeValueMemberNULL:
		return document.Value{}, nil
	case *types.AttributeValueMemberBOOL:
		return document.BoolOf(a.Value), nil
	case *types.AttributeValueMemberS:
		if t, err := time.Parse(c.timeFormat, a.Value); err == nil {
			return document.TimeOf(t, a.Value), nil
		}
		return document.StringOf(a.Value), nil
	case *types.AttributeValueMemberN:
		return numberOf(a.Value)
	case *types.AttributeValueMemberB:
		return binaryOf(a.Value)
	case *types.AttributeValueMemberM:
		return c.documentOf(a.Value, nil)
	case *types.AttributeValueMemberL:
		return arrayOf(a.Value, c.valueOf)
	case *types.AttributeValueMemberSS:
		return setOf(a.Value, func(s string) (document.Value, error) { return document.StringOf(s), nil })
	case *types.AttributeValueMemberNS:
		return setOf(a.Value, numberOf)
	case *types.AttributeValueMemberBS:
		return setOf(a.Value, binaryOf)
	}
	return document.Value{}, pgerror.Unsupported("an attribute of an unknown type")
}

// numberOf always gives a Decimal: DynamoDB has one type of number, and a sample of whole ones says nothing of the rest.
func numberOf(text string) (document.Value, error) {
	n, err := decimal.Parse(text)
	if err != nil {
		return document.Value{}, err
	}
	return document.Value{Kind: document.Decimal, Text: n.Trimmed().String()}, nil
}

func binaryOf(data []byte) (document.Value, error) {
	return document.Value{Kind: document.Binary, Text: string(data)}, nil
}

func arrayOf[T any](list []T, convert func(T) (document.Value, error)) (v document.Value, err error) {
	v = document.Value{Kind: document.Array, Items: make([]document.Value, len(list))}
	for i := 0; i < len(list) && err == nil; i++ {
		v.Items[i], err = convert(list[i])
	}
	return v, err
}

// setOf sorts the members, which come in any order.
func setOf[T any](members []T, convert func(T) (document.Value, error)) (document.Value, error) {
	v, err := arrayOf(members, convert)
	if err != nil {
		return v, err
	}
	slices.SortFunc(v.Items, func(a, b document.Value) int {
		if a.Kind != document.Decimal {
			return cmp.Compare(a.Text, b.Text)
		}
		x, _ := decimal.Parse(a.Text) // numberOf has written them
		y, _ := decimal.Parse(b.Text)
		return x.Compare(y)
	})
	return v, nil
}
