package partition

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// TableOID returns the function that gives a row's tableoid from its KeyColumns.
// It serves rows that are being written as well as stored ones.
func (t *Tree) TableOID() *function.Def {
	d := &function.Def{Name: "tableoid", Result: types.OID, Volatility: function.Stable}
	for _, position := range t.KeyColumns {
		d.Args = append(d.Args, t.Root.Table.Columns[position].Type)
	}
	d.Kernel = func(c *function.Call) error {
		router := function.State[*Router](c)
		if *router == nil {
			*router = t.NewRouter(c.Env)
		}
		groups, err := (*router).Route(&vector.Batch{Columns: c.Args, Rows: c.Rows})
		oids := vector.Alloc[int64](c.Out, types.OID.Kind, c.Rows)
		for _, g := range groups {
			for _, row := range g.Rows {
				oids[row] = int64(g.Table.OID)
			}
		}
		return err
	}
	return d
}
