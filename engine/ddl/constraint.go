package ddl

import (
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxKeyColumns is PostgreSQL's limit.
const maxKeyColumns = 32

// keyConstraint is a constraint that makes an index on the named columns.
type keyConstraint struct {
	*pg_query.Constraint
	columns []string
}

var unsupportedConstraints = map[pg_query.ConstrType]string{
	pg_query.ConstrType_CONSTR_CHECK:           "a CHECK constraint",
	pg_query.ConstrType_CONSTR_UNIQUE:          "a UNIQUE constraint",
	pg_query.ConstrType_CONSTR_EXCLUSION:       "an EXCLUDE constraint",
	pg_query.ConstrType_CONSTR_FOREIGN:         "a FOREIGN KEY constraint",
	pg_query.ConstrType_CONSTR_IDENTITY:        "GENERATED ... AS IDENTITY",
	pg_query.ConstrType_CONSTR_GENERATED:       "GENERATED ALWAYS AS ... STORED",
	pg_query.ConstrType_CONSTR_ATTR_DEFERRABLE: "DEFERRABLE",
	pg_query.ConstrType_CONSTR_ATTR_DEFERRED:   "INITIALLY DEFERRED",
}

// addConstraint takes a constraint of the table, or one of a column other than NULL, NOT NULL and DEFAULT.
func (t *newTable) addConstraint(constraint *pg_query.Constraint, columns []string) error {
	feature := unsupportedConstraints[constraint.Contype]
	switch {
	case feature != "":
	case constraint.Deferrable:
		feature = "DEFERRABLE"
	case len(constraint.Including) > 0:
		feature = "INCLUDE in a constraint"
	case constraint.Indexname != "":
		feature = "USING INDEX"
	case constraint.Indexspace != "":
		feature = "USING INDEX TABLESPACE"
	case constraint.Contype == pg_query.ConstrType_CONSTR_PRIMARY:
		t.keys = append(t.keys, keyConstraint{constraint, columns})
		return checkStorageParameters(constraint.Options)
	default: // NOT DEFERRABLE and INITIALLY IMMEDIATE say what holds anyway
		return nil
	}
	return pgerror.Unsupported("%s", feature).At(constraint.Location)
}

func (t *newTable) addKeys() (err error) {
	for _, key := range t.keys {
		if t.PrimaryKey() != nil {
			return pgerror.New(pgerror.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.Name).At(key.Location)
		}
		index := catalog.Index{Name: key.Conname, Unique: true, Primary: true}
		for _, name := range key.columns {
			column := t.column(name)
			if column == nil {
				return pgerror.New(pgerror.UndefinedColumn, `column "%s" named in key does not exist`, name).At(key.Location)
			}
			if slices.Contains(index.Columns, column.ID) {
				return pgerror.New(pgerror.DuplicateColumn, `column "%s" appears twice in primary key constraint`, name).At(key.Location)
			}
			column.NotNull, index.Columns = true, append(index.Columns, column.ID)
		}
		if len(index.Columns) > maxKeyColumns {
			return pgerror.New(pgerror.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
		}
		if index.Name == "" {
			index.Name = t.chooseName("pkey")
		} else if !t.isFree(index.Name) {
			return duplicateRelation(index.Name)
		}
		if index.OID, err = t.Txn.NewOID(); err != nil {
			return err
		}
		t.Indexes = append(t.Indexes, index)
	}
	return nil
}

// isFree reports whether an index of the table could have a name.
func (t *newTable) isFree(name string) bool {
	return !t.isTaken(name) && !slices.Contains(catalog.Keys(t.Table), catalog.Key{Parent: t.Namespace, Name: name})
}

// chooseName returns the first free one of table_label, table_label1 and so on, as PostgreSQL does.
func (t *newTable) chooseName(label string) string {
	for n, suffix := 1, "_"+label; ; n, suffix = n+1, "_"+label+strconv.Itoa(n) {
		if name := parse.Clip(t.Name, parse.MaxIdentifierBytes-len(suffix)) + suffix; t.isFree(name) {
			return name
		}
	}
}
