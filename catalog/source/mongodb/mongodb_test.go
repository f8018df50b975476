package mongodb

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
)

func TestPositions(t *testing.T) {
	for text, want := range map[source.Position]source.Position{"1767225600,3": "1767225600,3", "7, 1": "7,1", "826955B900000000032B0429296E1404": "1767225600,3",
		"": "", "7": "", "7,-1": "", "4294967296,1": "", "826955B9": ""} {
		got, err := parsePosition(text)
		if (err != nil) != (want == "") || err == nil && got.position() != want {
			t.Errorf("%q is read as %s, %v", text, got.position(), err)
		}
	}
}

func TestDatabaseOf(t *testing.T) {
	for uri, want := range map[string]string{"mongodb://a,b:1/my%20db?x=/y": "my db", "mongodb://a?tlsCAFile=/ca": "", "mongodb+srv://u:p@a/": ""} {
		if got := databaseOf(uri, ""); got != want {
			t.Errorf("%s names %q, want %q", uri, got, want)
		}
	}
}

func FuzzPosition(f *testing.F) {
	f.Add("1767225600,3")
	f.Add("826955B900000000032B")
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := parsePosition(source.Position(text)); err == nil {
			if again, err := parsePosition(at.position()); err != nil || again != at {
				t.Errorf("%q is written as %s", text, at.position())
			}
		}
	})
}

func TestEveryTypeHasAValue(t *testing.T) {
	raw, err := bson.Marshal(bson.M{"a": bson.Regex{Pattern: "a"}, "b": bson.MinKey{}, "c": bson.MaxKey{}, "d": bson.JavaScript("f()"), "e": bson.Symbol("s"),
		"f": bson.CodeWithScope{Code: "f()", Scope: bson.D{}}, "g": bson.DBPointer{DB: "d"}, "h": bson.DateTime(1 << 62), "i": bson.Binary{Subtype: bson.TypeBinaryUUID}})
	if err != nil {
		t.Fatal(err)
	}
	v, err := documentOf(raw)
	if err != nil || len(v.Items) != 9 {
		t.Fatalf("got %v, %v", v, err)
	}
	for i, item := range v.Items {
		if item.Kind == document.Null {
			t.Errorf("%s is null", v.Keys[i])
		}
	}
}
