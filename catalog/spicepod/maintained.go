package spicepod

// MaintainedAggregate is an entry of maintained_aggregates.
type MaintainedAggregate struct {
	GroupBy    []string
	Aggregates []AggregateCall
	FilterSQL  string
}

// AggregateCall is a function as the pod spells it, and its column, which may be empty.
type AggregateCall struct{ Function, Column string }

// maintainedAggregates reads a list, or a mapping with a mode and a list.
func (d *decoder) maintainedAggregates(v value) (list []MaintainedAggregate) {
	isEnabled := true
	read := func(views value) {
		for _, item := range d.list(views) {
			list = append(list, d.maintainedAggregate(item))
		}
	}
	if v.kind != mapping {
		read(v)
	} else {
		d.mapping(v, fields{"views": read, "mode": func(v value) { isEnabled = d.oneOf(v, "enabled", "disabled") == 0 }})
	}
	if !isEnabled {
		return nil
	}
	return list
}

func (d *decoder) maintainedAggregate(item value) (a MaintainedAggregate) {
	d.mapping(item, fields{
		"group_by":   func(v value) { a.GroupBy = d.key(v) },
		"filter_sql": func(v value) { a.FilterSQL, _ = d.text(v) },
		"aggregates": func(v value) {
			for _, entry := range d.list(v) {
				var call AggregateCall
				d.require(entry, "function")
				d.mapping(entry, fields{
					"function": func(v value) { call.Function, _ = d.text(v) },
					"column":   func(v value) { call.Column = d.name(v) },
				})
				a.Aggregates = append(a.Aggregates, call)
			}
		},
	})
	if len(a.Aggregates)+len(a.GroupBy) == 0 {
		d.fail(item, "expected aggregates, group_by or both")
	}
	return a
}
