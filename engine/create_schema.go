package engine

import (
	"pimento/engine/ddl"
	"pimento/sql/parse"
)

// fillSchema runs the statements inside a CREATE SCHEMA, with the new schema first on the search path.
func (x *execution) fillSchema(create *parse.Statement) error {
	x.newSchema = ddl.SchemaName(create.Node.GetCreateSchemaStmt(), &x.view().Scope)
	defer func() { x.newSchema = "" }()
	elements, err := ddl.SchemaElements(create, x.newSchema)
	for i := 0; err == nil && i < len(elements); i++ {
		_, err = x.dispatch(newStatement(elements[i]))
	}
	return err
}

// searchPath returns the names of the schemas in which the current statement looks for objects.
func (s *Session) searchPath() []string {
	path := s.settings.Values().SearchPath
	if s.newSchema != "" {
		return append([]string{s.newSchema}, path...)
	}
	return path
}
