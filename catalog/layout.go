package catalog

import (
	"strings"

	"pimento/catalog/form"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/storage/cayenne/schema"
)

// LayoutMark starts the comment that carries a table's Cayenne clauses through a dump.
// No other thing that pg_dump writes before a table's rows takes free text and restores into PostgreSQL.
const LayoutMark = "pimento:layout"

// LayoutComment returns that comment, or nothing if the table has no such clauses.
func (s *Scope) LayoutComment(env *types.Env, t *Table) string {
	var clauses string
	if t.PartitionBy != nil {
		key := s.Show(env, t.PartitionForm, t, form.Style{})
		if len(schema.PartitionParts(t.PartitionBy)) > 1 && !strings.HasSuffix(key, "::record") {
			key += "::record" // a bare row would be read as a list
		}
		clauses = " PARTITION BY (" + key + ")"
	}
	if len(t.ClusterBy) > 0 {
		var names []string
		for _, position := range t.Positions(t.ClusterBy) {
			names = append(names, parse.QuoteIdentifier(t.Columns[position].Name))
		}
		clauses += " CLUSTER BY (" + strings.Join(names, ", ") + ")"
	}
	if clauses == "" {
		return ""
	}
	return LayoutMark + clauses
}
