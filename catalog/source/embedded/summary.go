package embedded

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/types"
)

// PlanSummary implements source.Summarizer.
func (t *table) PlanSummary(_ context.Context, s *source.Summary) (*source.Plan, error) {
	from, args, exact := t.from(s.Filters)
	list, isOdd := selected(s.Columns), slices.Contains(exact, false) || s.Joined != nil
	for _, call := range s.Calls {
		argument := "*"
		if call.On != nil {
			argument = "t." + columnName(call.On.Name)
			switch on := call.On.Type; {
			case call.Func == "sum": // that of bigints may not fit one
				isOdd = isOdd || on != types.Int2 && on != types.Int4
			case call.Func != "count" || call.Distinct:
				isOdd = isOdd || !OrdersAlike(on)
			}
		}
		if call.Distinct {
			argument = "DISTINCT " + argument
		}
		if argument = call.Func + "(" + argument + ")"; call.Func == "sum" {
			argument = "CAST(" + argument + " AS BIGINT)"
		}
		list = append(list, argument)
	}
	if s.IsGrouped && len(s.Columns) > 0 {
		from += " GROUP BY " + strings.Join(list[:len(s.Columns)], ", ")
		isOdd = isOdd || slices.ContainsFunc(s.Columns, func(c source.Column) bool { return !EqualsAlike(c) })
	}
	joiner := " ORDER BY "
	for _, by := range s.Order {
		from, joiner = from+joiner+"t."+columnName(by.On.Name)+by.Direction(), ", "
		isOdd = isOdd || !OrdersAlike(by.On.Type)
	}
	if !s.IsGrouped {
		from += fmt.Sprintf(" LIMIT %d OFFSET %d", s.Limit, s.Offset)
	}
	if isOdd {
		return nil, nil
	}
	return t.plan("SELECT "+cmp.Or(strings.Join(list, ", "), "1")+from, args, s.Results(), exact), nil
}
