package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// maxKeyColumns is PostgreSQL's limit.
const maxKeyColumns = 32

func (c constraint) isPrimary() bool { return c.Contype == pg_query.ConstrType_CONSTR_PRIMARY }

// declareKey takes a PRIMARY KEY or UNIQUE constraint.
func (t *draft) declareKey(c constraint) error {
	switch {
	case c.deferral.Deferrable:
		return pgerror.Unsupported("DEFERRABLE").At(c.Location)
	case c.Indexspace != "":
		return pgerror.Unsupported("USING INDEX TABLESPACE").At(c.Location)
	case c.Indexname != "" || c.NullsNotDistinct || len(c.Including) > 0:
		return pgerror.Unsupported("this form of a key").At(c.Location)
	}
	if t.keys = append(t.keys, c); len(t.keys) == 1 {
		t.during(passAddIndex, t.addKeys)
	}
	return checkStorageParameters(c.Options)
}

func (t *draft) addKeys() (err error) {
	for _, key := range t.keys {
		if key.isPrimary() && t.PrimaryKey() != nil {
			return pgerror.New(pgerror.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.Name).At(key.Location)
		}
		index := catalog.Index{Unique: true, Primary: key.isPrimary(), Deferral: key.deferral}
		for _, name := range key.columns {
			column := t.Column(name)
			if column == nil {
				return pgerror.New(pgerror.UndefinedColumn, `column "%s" named in key does not exist`, name).At(key.Location)
			}
			if slices.Contains(index.Columns, column.ID) {
				return pgerror.New(pgerror.DuplicateColumn, `column "%s" appears twice in primary key constraint`, name).At(key.Location)
			}
			column.NotNull, index.Columns = column.NotNull || index.Primary, append(index.Columns, column.ID)
		}
		if len(index.Columns) > maxKeyColumns {
			return pgerror.New(pgerror.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
		}
		chosen := t.chooseName(key.columns, "key", t.isFree)
		if index.Primary {
			chosen = t.chooseName(nil, "pkey", t.isFree)
		}
		if index.Name = cmp.Or(key.Conname, chosen); !t.isFree(index.Name) {
			return duplicateRelation(index.Name)
		}
		if index.OID, err = t.Txn.NewOID(); err != nil {
			return err
		}
		if index.Constraint, err = t.Txn.NewOID(); err != nil {
			return err
		}
		t.Indexes = append(t.Indexes, index)
	}
	return nil
}
