package mongodb

import (
	"fmt"
	"math"
	"time"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"pimento/catalog/source/document"
)

func documentOf(raw bson.Raw) (document.Value, error) {
	return valueOf(bson.RawValue{Type: bson.TypeEmbeddedDocument, Value: raw})
}

func valueOf(raw bson.RawValue) (document.Value, error) {
	switch raw.Type {
	case bson.TypeNull, bson.TypeUndefined:
		return document.Value{}, nil
	case bson.TypeBoolean:
		return document.BoolOf(raw.Boolean()), nil
	case bson.TypeInt32, bson.TypeInt64:
		return document.IntegerOf(raw.AsInt64()), nil
	case bson.TypeDouble:
		return document.FloatOf(raw.Double()), nil
	case bson.TypeDecimal128:
		return document.Value{Kind: document.Decimal, Text: raw.Decimal128().String()}, nil
	case bson.TypeString:
		return document.StringOf(raw.StringValue()), nil
	case bson.TypeSymbol:
		return document.StringOf(raw.Symbol()), nil
	case bson.TypeObjectID:
		return document.StringOf(raw.ObjectID().Hex()), nil
	case bson.TypeDateTime:
		if millis := raw.DateTime(); millis > math.MinInt64/1000 && millis < math.MaxInt64/1000 {
			t := time.UnixMilli(millis).UTC()
			return document.TimeOf(t, t.Format("2006-01-02T15:04:05.000Z")), nil
		}
	case bson.TypeBinary:
		subtype, data := raw.Binary()
		if subtype == bson.TypeBinaryUUID && len(data) == len(uuid.UUID{}) {
			return document.Value{Kind: document.UUID, Text: uuid.UUID(data).String()}, nil
		}
		return document.Value{Kind: document.Binary, Text: string(data)}, nil
	case bson.TypeEmbeddedDocument, bson.TypeArray:
		return containerOf(raw)
	}
	return extendedJSON(raw)
}

func containerOf(raw bson.RawValue) (document.Value, error) {
	elements, err := bson.Raw(raw.Value).Elements()
	if err != nil {
		return document.Value{}, fmt.Errorf("invalid BSON: %w", err)
	}
	v := document.Value{Kind: document.Array, Items: make([]document.Value, len(elements))}
	if raw.Type == bson.TypeEmbeddedDocument {
		v.Kind, v.Keys = document.Object, make([]string, len(elements))
	}
	for i, element := range elements {
		if v.Items[i], err = valueOf(element.Value()); err != nil {
			return v, err
		} else if v.Kind == document.Object {
			v.Keys[i] = element.Key()
		}
	}
	return v, nil
}

// extendedJSON is for the types that SQL has nothing like, such as regular expressions.
func extendedJSON(raw bson.RawValue) (document.Value, error) {
	text, err := bson.MarshalExtJSON(field("v", raw), true, false)
	if err != nil {
		return document.Value{}, err
	}
	wrapped, err := document.ParseJSON(text)
	if err != nil {
		return document.Value{}, err
	}
	return wrapped.Items[0], nil
}

// field returns a document that has one.
func field(key string, value any) bson.D { return bson.D{{Key: key, Value: value}} }
