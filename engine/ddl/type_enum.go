package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (c *Context) createEnum(statement *pg_query.CreateEnumStmt) error {
	return c.createType(statement.TypeName, func(t *catalog.Type) error {
		var labels []types.EnumLabel
		seen := map[string]bool{}
		for _, name := range parse.Names(statement.Vals) {
			if err := checkLabel(name); err != nil {
				return err
			} else if seen[name] {
				return pgerror.New(pgerror.UniqueViolation, `duplicate key value violates unique constraint "pg_enum_typid_label_index"`).
					WithDetail("Key (enumtypid, enumlabel)=(%d, %s) already exists.", t.OID, name)
			}
			oid, err := c.Txn.NewOID()
			if err != nil {
				return err
			}
			labels, seen[name] = append(labels, types.EnumLabel{OID: uint32(oid), Name: name}), true
		}
		t.Kind, t.Labels = catalog.EnumKind, types.Numbered(labels)
		return nil
	})
}

func checkLabel(name string) error {
	if len(name) > parse.MaxIdentifierBytes {
		return pgerror.New(pgerror.InvalidName, `invalid enum label "%s"`, name).
			WithDetail("Labels must be %d bytes or less.", parse.MaxIdentifierBytes)
	}
	return nil
}

func (c *Context) alterEnum(parsed *parse.Statement) error {
	statement, form := parsed.Node.GetAlterEnumStmt(), enumChange(parsed.Text)
	found, err := c.findType(statement.TypeName, false)
	if err != nil {
		return err
	} else if found.sql.Category != types.CategoryEnum {
		return pgerror.New(pgerror.WrongObjectType, "%s is not an enum", found.name)
	}
	t, err := c.editType(found)
	if err != nil {
		return err
	} else if err := checkLabel(statement.NewVal); err != nil {
		return err
	}
	if form == pg_query.Token_TO {
		err = renameLabel(t, statement.OldVal, statement.NewVal)
	} else if t.Labels.Find(statement.NewVal) >= 0 {
		return c.skipExisting(duplicateLabel(statement.NewVal), statement.SkipIfNewValExists)
	} else {
		err = c.addLabel(t, statement, form != pg_query.Token_VALUE_P)
	}
	if err != nil {
		return err
	}
	return c.Txn.Create(t.Database, t)
}

// enumChange returns the keyword that gives the form of an ALTER TYPE on labels: TO, BEFORE,
// AFTER or else VALUE. The parse tree cannot, since there an empty label looks like none.
func enumChange(text string) pg_query.Token {
	scanned, _ := pg_query.Scan(text) // it has been parsed
	for _, token := range slices.Backward(scanned.GetTokens()) {
		switch token.Token {
		case pg_query.Token_TO, pg_query.Token_BEFORE, pg_query.Token_AFTER, pg_query.Token_VALUE_P:
			return token.Token
		}
	}
	return pg_query.Token_VALUE_P
}

func renameLabel(t *catalog.Type, from, to string) error {
	place := t.Labels.Find(from)
	if place < 0 {
		return noSuchLabel(from)
	} else if t.Labels.Find(to) >= 0 {
		return duplicateLabel(to)
	}
	t.Labels = slices.Clone(t.Labels)
	t.Labels[place].Name = to
	return nil
}

func (c *Context) addLabel(t *catalog.Type, statement *pg_query.AlterEnumStmt, hasNeighbor bool) error {
	place := len(t.Labels)
	if hasNeighbor {
		if place = t.Labels.Find(statement.NewValNeighbor); place < 0 {
			return noSuchLabel(statement.NewValNeighbor)
		} else if statement.NewValIsAfter {
			place++
		}
	}
	oid, err := c.Txn.NewOID()
	t.Labels = t.Labels.Insert(place, uint32(oid), statement.NewVal)
	c.Txn.NewLabels = append(c.Txn.NewLabels, uint32(oid))
	return err
}

func duplicateLabel(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateObject, `enum label "%s" already exists`, name)
}

func noSuchLabel(name string) error {
	return pgerror.New(pgerror.InvalidParameterValue, `"%s" is not an existing enum label`, name)
}
