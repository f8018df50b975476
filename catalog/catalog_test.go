package catalog

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimento/sql/expr"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// tableRecord is format 1, which every later version must read.
const tableRecord = `{"version":1,"kind":"table","oid":16386,"parent":16385,"name":"t","columns":[` +
	`{"id":1,"name":"id","type":20,"mod":-1,"not_null":true},` +
	`{"id":3,"name":"note","type":25,"mod":-1,"default":[{"op":"const","type":25},{"op":"const","type":25,"value":""},` +
	`{"op":"coalesce","type":25,"operands":2}]}],` +
	`"indexes":[{"oid":16387,"name":"t_pkey","columns":[1],"unique":true,"primary":true}],` +
	`"partition_by":[{"op":"const","type":23,"value":"AAAACA=="},{"op":"column","type":20,"column":1},` +
	`{"op":"call","type":23,"operands":2,"function":"bucket","signature":[23,2283]}],"cluster_by":[3]}`

func withSchema(t testing.TB) *Catalog {
	c := New()
	for _, object := range []Object{&Database{OID: 16384, Name: "old"}, &Schema{OID: 16385, Database: 16384, Name: "s"}} {
		data, err := Encode(object)
		if err == nil {
			c, err = c.Replay(RecordKey(object), data, "lake")
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestRecordFormat(t *testing.T) {
	c, err := withSchema(t).Replay("5/16386", []byte(tableRecord), "")
	if err != nil {
		t.Fatal(err)
	}
	table := c.Holder(Key{16385, "t_pkey"}).(*Table)
	key := expr.Call(function.Find("bucket", types.Int4, types.AnyElement),
		expr.Const(types.Int4, vector.ValueOf(vector.Int32, int32(8))), expr.Column(1, types.Int8))
	if note := table.Columns[1].Default; !table.PartitionBy.Equal(key) || !note.Args[0].IsNullConst() || note.Args[1].IsNullConst() {
		t.Errorf("the expressions of %+v are misread", table)
	}
	if table.Database != "lake" || table.Schema != "s" || c.LastOID() != 16387 || RecordKey(table) != "5/16386" {
		t.Errorf("got %+v", table)
	}
	if again, err := Encode(table); string(again) != tableRecord {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestUnreadableRecordsAreRefused(t *testing.T) {
	for _, edit := range []struct {
		from, to string
		want     pgerror.Code
	}{
		{`"version":1`, `"version":2`, pgerror.FeatureNotSupported},
		{`"cluster_by"`, `"novelty"`, pgerror.DataCorrupted},
		{`"bucket"`, `"pail"`, pgerror.DataCorrupted},
		{`"parent":16385`, `"parent":1`, pgerror.DataCorrupted},
		{`"operands":2`, `"operands":3`, pgerror.DataCorrupted},
		{`"t_pkey"`, `"t"`, pgerror.DataCorrupted},
	} {
		if _, err := withSchema(t).Replay("5/16386", []byte(strings.Replace(tableRecord, edit.from, edit.to, 1)), ""); !pgerror.Is(err, edit.want) {
			t.Errorf("with %s: got %v", edit.to, err)
		}
	}
}

func FuzzReplay(f *testing.F) {
	base := withSchema(f)
	f.Add([]byte(tableRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := base.Replay("5/16386", data, "")
		if err != nil || c.Object(16386) == nil {
			return
		}
		first, err := Encode(c.Object(16386))
		if err == nil {
			c, err = base.Replay("5/16386", first, "")
		}
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := Encode(c.Object(16386)); !bytes.Equal(first, second) {
			t.Errorf("%s became %s", first, second)
		}
	})
}

func TestEveryVersionKeepsItsObjects(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		versions, models := []*Catalog{New()}, []map[OID]string{{}}
		for range 150 {
			c, model := versions[len(versions)-1], maps.Clone(models[len(models)-1])
			oid, name := OID(rapid.IntRange(1, 120).Draw(t, "oid")), rapid.StringMatching(`[a-m]{0,2}`).Draw(t, "name")
			delete(model, oid)
			next, err := c.With(&Schema{OID: oid, Database: 7, Name: name})
			if taken := slices.Contains(slices.Collect(maps.Values(model)), name); taken != (err != nil) {
				t.Fatalf("name %q: taken = %v, error %v", name, taken, err)
			} else if taken {
				next = c.Without(oid)
			} else {
				model[oid] = name
			}
			versions, models = append(versions, next), append(models, model)
		}
		for i, c := range versions {
			var names []string
			for child := range c.Children(7) {
				names = append(names, child.(*Schema).Name)
			}
			if want := slices.Sorted(maps.Values(models[i])); !slices.Equal(names, want) {
				t.Fatalf("version %d has %q, want %q", i, names, want)
			}
		}
	})
}

func TestACLItemsAreStoredWithoutASession(t *testing.T) {
	item := vector.StringValue(string(types.Grant{Grantee: 16400, Grantor: 10, Privileges: 2}.Append(nil)))
	items := vector.New(vector.Bytes)
	items.PushValue(item)
	for _, constant := range []*expr.Expr{expr.Const(types.ACLItem, item), expr.Const(types.ACLItem.Array, vector.StringValue(string(types.AppendList(nil, items, 0, 1))))} {
		stored, err := storeExpr(constant)
		if err != nil {
			t.Fatal(err)
		}
		if loaded, err := stored.load(types.ByOID); err != nil || !loaded.Equal(constant) {
			t.Errorf("a constant of %s comes back as %v (%v)", constant.Type, loaded, err)
		}
		if value, err := DecodeValue(constant.Type, EncodeValue(constant.Type, constant.Value)); err != nil || !bytes.Equal(value.Data, constant.Value.Data) {
			t.Errorf("a value of %s comes back as %v (%v)", constant.Type, value, err)
		}
	}
}
