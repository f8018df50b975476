package mongodb

import (
	"context"
	"strconv"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// twins finds documents whose _id differs only in its type, such as 5 and "5". One would replace the other in a copy.
type twins struct {
	column     *types.Type
	isPossible bool
	// wanted has the other forms of the _ids that have been noted.
	wanted bson.A
}

func (c *connector) newTwins(id source.Column) *twins {
	return &twins{column: id.Type, isPossible: id.Type == types.Text || id.Type == types.JSONB || c.layout.IsDeclared(idField)}
}

func (t *twins) note(id bson.RawValue) {
	v, err := valueOf(id)
	isNumber := v.Kind == document.Integer || v.Kind == document.Float || v.Kind == document.Decimal
	if err != nil || !t.isPossible || v.Text == "" || v.Kind == document.Binary || isNumber && t.column == types.JSONB {
		return
	} else if id.Type != bson.TypeString {
		t.wanted = append(t.wanted, v.Text)
	} else if object, err := bson.ObjectIDFromHex(v.Text); err == nil && object.Hex() == v.Text {
		t.wanted = append(t.wanted, object)
	} else if u, err := uuid.Parse(v.Text); err == nil && u.String() == v.Text {
		t.wanted = append(t.wanted, bson.Binary{Subtype: bson.TypeBinaryUUID, Data: u[:]})
	} else if t.column == types.JSONB {
		return
	} else if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil && document.IntegerOf(n).Text == v.Text {
		t.wanted = append(t.wanted, n)
	} else if x, err := strconv.ParseFloat(v.Text, 64); err == nil && document.FloatOf(x).Text == v.Text {
		t.wanted = append(t.wanted, x)
	}
}

func (t *twins) check(ctx context.Context, collection *mongo.Collection) error {
	wanted := t.wanted
	if t.wanted = nil; wanted == nil {
		return nil
	}
	return find(ctx, collection, field(idField, field("$in", wanted)), options.Find().SetProjection(field(idField, 1)).SetLimit(1), func(raw bson.Raw) error {
		id, _ := valueOf(raw.Lookup(idField)) // it is a scalar
		return pgerror.New(pgerror.UniqueViolation, `two documents have the _id "%s", in different types`, id.Text).
			WithHint("Give one of them another _id. For a string and a number, declaring _id as jsonb under columns tells them apart.")
	})
}
