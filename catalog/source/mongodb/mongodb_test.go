package mongodb

import (
	"context"
	"net"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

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

func TestAStateThatIsGoneIsReadLater(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0") // a session needs no answer
	if err != nil {
		t.Fatal(err)
	}
	client, err := mongo.Connect(options.Client().SetHosts([]string{silent.Addr().String()}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeSoon(t.Context(), client.Disconnect); _ = silent.Close() }) // nothing has been accepted
	for code, want := range map[int32]struct {
		reads     int
		wasTooOld bool
	}{snapshotTooOld: {2, true}, staleChunkHistory: {2, true}, snapshotUnavailable: {2, false}, unauthorized: {1, false}} {
		reads := 0
		wasTooOld, err := (&connector{collection: "c"}).readAt(t.Context(), client.Database("d"), 1<<32, func(context.Context, *mongo.Collection) error {
			if reads++; reads == 1 {
				return mongo.CommandError{Code: code}
			}
			return nil
		})
		if reads != want.reads || wasTooOld != want.wasTooOld || (err == nil) != (reads == 2) {
			t.Errorf("code %d: %d reads gave %v, %v", code, reads, wasTooOld, err)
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
