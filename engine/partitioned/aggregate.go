package partitioned

import "pimento/storage/cayenne/aggregate"

// States implements aggregate.Source. Each leaf keeps the groups of its own rows.
func (t *Table) States(d *aggregate.Definition) (states []*aggregate.State, _ error) {
	for _, leaf := range t.tree.Leaves {
		contents, err := t.Of(leaf)
		if err != nil {
			return nil, err
		}
		own, err := contents.States(t.tree.Root.Table.AggregateIn(leaf.Table, d))
		if err != nil {
			return nil, err
		} else if states = append(states, own...); t.noteRead != nil {
			t.noteRead(leaf.Table)
		}
	}
	return states, nil
}
