package catalog

import (
	"cmp"
	_ "embed" // the definitions of the system relations
	"errors"
	"strconv"
	"strings"
	"sync"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// The schemas that every database has without storing them.
var (
	PgCatalog         = &Schema{OID: 11, Name: "pg_catalog", Ownership: SharedSchema(BootstrapRole), Comment: "system catalog schema"}
	InformationSchema = &Schema{OID: 13000, Name: "information_schema", Ownership: SharedSchema(BootstrapRole)}
)

// IsSystem reports whether s is pg_catalog or information_schema.
func (s *Schema) IsSystem() bool { return s == PgCatalog || s == InformationSchema }

func systemSchema(name string) *Schema {
	switch name {
	case PgCatalog.Name:
		return PgCatalog
	case InformationSchema.Name:
		return InformationSchema
	}
	return nil
}

// SystemInfo marks a Table as a system relation, whose rows package system computes.
type SystemInfo struct {
	// IsView is what PostgreSQL makes it, and Shared means that all databases see the same rows.
	IsView, Shared     bool
	Unlisted           bool
	RowType, ArrayType OID
	// Declared names each column's type in pg_type. For a domain, the column has the base type.
	Declared []string
}

// ErrSystemRelation is wrapped by the error for a change to a system relation.
var ErrSystemRelation = errors.New("system catalog")

// CheckNotSystem fails if t is a system relation.
func (t *Table) CheckNotSystem() error {
	if t.System != nil {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a %w`, t.Name, ErrSystemRelation)
	}
	return nil
}

//go:embed system_relations.txt
var systemDefinitions string

type systemRelationSet struct {
	list, unlisted []*Table
	byKey          map[Key]*Table
	byOID          map[OID]*Table
}

// systemRelations is read on first use, when every type has been registered.
var systemRelations = sync.OnceValue(func() systemRelationSet {
	set := systemRelationSet{byKey: map[Key]*Table{}, byOID: map[OID]*Table{}}
	var t *Table
	for line := range strings.Lines(systemDefinitions) {
		switch words := strings.Fields(line); line[0] {
		case '#':
		case '\t':
			for _, word := range words {
				t.addSystemColumn(word)
			}
		default:
			if t = newSystemRelation(words); t.IsUnlisted() {
				set.unlisted, set.byOID[t.OID] = append(set.unlisted, t), t
				continue
			}
			set.list, set.byKey[Key{t.Namespace, t.Name}], set.byOID[t.OID] = append(set.list, t), t, t
		}
	}
	return set
})

func newSystemRelation(words []string) *Table {
	oid := func(word int) OID {
		n, _ := strconv.Atoi(words[word]) // a test compares the definitions with PostgreSQL's
		return OID(n)
	}
	schema, name, _ := strings.Cut(words[0], ".")
	flags, acl := words[2], TableACL.Default(BootstrapRole)
	if !strings.Contains(flags, "p") {
		acl = append(acl, ACLItem{Grantee: Public, Grantor: BootstrapRole, Privileges: Select})
	}
	return &Table{OID: oid(1), Namespace: cmp.Or(systemSchema(schema), runtimeSchema).OID, Schema: schema, Name: name, Ownership: Ownership{BootstrapRole, acl},
		System: &SystemInfo{IsView: flags[0] == 'v', Shared: strings.Contains(flags, "s"), Unlisted: strings.Contains(flags, "u"), RowType: oid(3), ArrayType: oid(4)}}
}

func (t *Table) addSystemColumn(definition string) {
	definition, notNull := strings.CutSuffix(definition, "!")
	name, declared, _ := strings.Cut(definition, ":")
	columnType, mod := systemColumnType(declared)
	t.LastColumn = expr.ColumnID(len(t.Columns) + 1)
	t.Columns = append(t.Columns, Column{ID: t.LastColumn, Name: name, Type: columnType, Mod: mod, NotNull: notNull})
	if t.Name == "pg_subscription" && name != "subconninfo" { // only that column is secret, and pg_dump reads others
		t.Columns[len(t.Columns)-1].ACL = ACL{{Grantee: Public, Grantor: BootstrapRole, Privileges: Select}}
	}
	t.System.Declared = append(t.System.Declared, declared)
}

func systemColumnType(name string) (*types.Type, int32) {
	switch name {
	case "sql_identifier":
		return types.Name, types.NoMod
	case "character_data":
		return types.Varchar, types.NoMod
	case "yes_or_no":
		return types.Varchar, 7 // varchar(3)
	case "cardinal_number":
		return types.Int4, types.NoMod
	case "time_stamp":
		return types.Timestamptz, 2
	}
	return cmp.Or(types.ByName(name), statisticsTypes[name]), types.NoMod
}

// statisticsTypes are those that only PostgreSQL's planner statistics have. Their columns are in empty relations.
var statisticsTypes = func() map[string]*types.Type {
	set := map[string]*types.Type{}
	for name, oid := range map[string]uint32{"pg_ndistinct": 3361, "pg_dependencies": 3402, "pg_mcv_list": 5017, "_pg_statistic": 10028} {
		set[name] = types.Define(types.Type{OID: oid, Name: name, SQLName: name, Size: -1, Category: types.CategoryInternal,
			Kind: types.Text.Kind, Codec: types.Text.Codec, Unordered: true}, "")
	}
	return set
}()

// RowTypeOID returns the OID of the type of a table's or a view's rows.
func (t *Table) RowTypeOID() OID {
	if t.System != nil {
		return t.System.RowType
	} else if t.MembersOf != nil {
		return t.MembersOf.OID
	}
	return t.OID + 2
}

// RowArrayOID returns the OID of the type of arrays of its rows.
func (t *Table) RowArrayOID() OID {
	if t.System != nil {
		return t.System.ArrayType
	}
	return t.OID + 1
}

// SystemRelations returns the system relations in the order of their OIDs. Their Database is empty.
func SystemRelations() []*Table { return systemRelations().list }

// SystemRelation returns the system relation with an OID, or nil.
func SystemRelation(oid OID) *Table { return systemRelations().byOID[oid] }

// SystemRelationNamed returns the system relation that holds a name, or nil.
func SystemRelationNamed(key Key) *Table { return systemRelations().byKey[key] }

// in returns a system relation as a part of one database.
func (t *Table) in(database string) *Table {
	placed := *t
	placed.Database = database
	return &placed
}
