package system

import (
	"slices"
	"strings"
	"testing"

	"pimento/catalog"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin"
	"pimento/sql/types"
)

func TestDefinitionsNameRealColumns(t *testing.T) {
	tables := map[string]*catalog.Table{}
	for _, table := range slices.Concat(catalog.SystemRelations(), catalog.UnlistedRelations()) {
		tables[sourceName(table)] = table
	}
	for name, source := range sources {
		if tables[name] == nil {
			t.Errorf("there is no relation %s", name)
			continue
		}
		for _, column := range source.columnNames() {
			if tables[name].Column(column) == nil {
				t.Errorf("%s has no column %s", name, column)
			}
		}
	}
}

func TestEveryTypeIsListed(t *testing.T) {
	for _, known := range types.All() {
		row := builtinTypes().byOID[typeOID(known)]
		if row == nil || row.name != known.Name || row.array != catalog.OID(known.ArrayOID) {
			t.Errorf("type %s with OID %d is listed as %+v", known.Name, known.OID, row)
		}
	}
}

func TestEveryFunctionIsListedOnce(t *testing.T) {
	for _, d := range function.All() {
		if f := routines().byDef[d]; f == nil || routines().byOID[f.oid] != f || f.oid >= catalog.FirstOID {
			t.Errorf("function %s%v is listed as %+v", d.Name, d.Args, f)
		}
	}
}

func TestSplitSignature(t *testing.T) {
	name, args, err := splitSignature(` "a(,"( numeric(3, 1) ,"x)"[] ) `)
	if err != nil || name != `"a(,"` || !slices.Equal(args, []string{"numeric(3, 1)", `"x)"[]`}) {
		t.Errorf("got %q, %q, %v", name, args, err)
	}
}

func TestTypeNameIsNoMoreThanThat(t *testing.T) {
	for _, text := range []string{"", "int, 1", "int::text", "int + 1", "int; SELECT NULL::int", "int FROM t", "int UNION SELECT 1", "setof int", "int AS x, NULL::int"} {
		if _, err := parseTypeName(text); err == nil {
			t.Errorf("%q is taken for a type", text)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add(`lower(text, "a"[])`)
	f.Add("timestamp(3) with time zone[]")
	f.Fuzz(func(t *testing.T, text string) {
		if name, args, err := splitSignature(text); err == nil && (!strings.Contains(text, name) || slices.Contains(args, "")) {
			t.Errorf("%q gives %q and %q", text, name, args)
		}
		if node, err := parseTypeName(text); err == nil && len(node.Names) == 0 {
			t.Errorf("%q gives a type without a name", text)
		}
	})
}
