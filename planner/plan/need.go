package plan

import (
	"pimento/catalog"
	"pimento/sql/expr"
)

// Need is one privilege without which a statement may not run.
type Need struct {
	Table *catalog.Table
	// Role must have the privilege. It is the owner of the view that names Table, or 0 for the current user.
	Role      catalog.OID
	Privilege catalog.Privilege
	// Columns each need the privilege, unless the table has it. If there are none, any column will do.
	Columns []expr.ColumnID
}
