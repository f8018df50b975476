package system

import (
	"slices"

	"pimento/catalog"
)

// routineUsage returns a row for each object that a routine's definition names, that the user owns and that describe adds to the row.
func (c *Context) routineUsage(byColumn bool, describe func(Row, catalog.Object, catalog.Reference) bool) (rows []Row) {
	for _, r := range c.userRoutines() {
		var seen []catalog.OID
		for _, need := range r.Needs {
			used, ok := c.Catalog.Object(need.OID).(catalog.Owned)
			if !ok || need.Class == catalog.RowTypeClass || !c.Actor().Owns(used.Access()) || choose(byColumn, need.Column == 0, slices.Contains(seen, need.OID)) {
				continue
			}
			row := Row{"specific_catalog": c.Name, "specific_schema": r.Schema, "specific_name": c.routineRow(r).specificName(),
				"routine_catalog": c.Name, "routine_schema": r.Schema, "routine_name": r.Name}
			rows, seen = append(rows, optional(row, describe(row, used, need))...), append(seen, need.OID)
		}
	}
	return rows
}

func init() {
	for kind, byColumn := range map[string]bool{"table": false, "column": true} {
		DefineRows("information_schema.routine_"+kind+"_usage", func(c *Context) []Row {
			return c.routineUsage(byColumn, func(row Row, used catalog.Object, need catalog.Reference) bool {
				table, ok := used.(*catalog.Table)
				if ok {
					row["table_catalog"], row["table_schema"], row["table_name"] = c.Name, table.Schema, table.Name
				}
				if ok && byColumn {
					row["column_name"] = table.Columns[table.Position(need.Column)].Name
				}
				return ok
			})
		})
	}
	DefineRows("information_schema.routine_sequence_usage", func(c *Context) []Row {
		return c.routineUsage(false, func(row Row, used catalog.Object, _ catalog.Reference) bool {
			s, ok := used.(*catalog.Sequence)
			if ok {
				row["sequence_catalog"], row["sequence_schema"], row["sequence_name"] = c.Name, s.Schema, s.Name
			}
			return ok
		})
	})
	DefineRows("information_schema.routine_routine_usage", func(c *Context) []Row {
		return c.routineUsage(false, func(row Row, used catalog.Object, _ catalog.Reference) bool {
			called, ok := used.(*catalog.Routine)
			if ok {
				row["routine_schema"], row["routine_name"] = called.Schema, c.routineRow(called).specificName()
			}
			return ok
		})
	})
}
