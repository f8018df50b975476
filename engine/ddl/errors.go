package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

func redundantOption(option *pg_query.DefElem) error {
	return pgerror.New(pgerror.SyntaxError, "conflicting or redundant options").At(option.Location)
}

func invalidValue(format string, args ...any) error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

func invalidDefinition(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidObjectDefinition, format, args...)
}

func invalidTable(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidTableDefinition, format, args...)
}

func wrongObject(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, format, args...)
}

// placedIn moves an error from its place in a statement's own text to that in the client's message.
func placedIn(source *parse.Statement, err error) error {
	e := *pgerror.From(err)
	if e.Offset > 0 {
		e.Offset += source.Start
	}
	return &e
}

func duplicateRelation(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists`, name)
}

func systemSchemaDenied(schema *catalog.Schema, relation string) error {
	return pgerror.New(pgerror.InsufficientPrivilege, `permission denied to create "%s.%s"`, schema.Name, relation).
		WithDetail("System catalog modifications are currently disallowed.")
}

func notTable(name catalog.Name) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not a table`, name.Object)
}

func notIndex(name string) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not an index`, name)
}

// requiredBy refuses to drop an object that is a part of another. Both are as messages describe them.
func requiredBy(object, owner string) error {
	return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, owner).
		WithHint("You can drop %s instead.", owner)
}
