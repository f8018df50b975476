package postgres

import (
	"context"

	"pimento/catalog/source"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var _ source.SQL = (*Source)(nil)

// Server implements source.SQL.
func (s *Source) Server() string {
	if layout := s.layout.Load(); layout == nil || !layout.UTF8 {
		return ""
	}
	return s.pool.identity
}

// Literal implements source.SQL.
func (*Source) Literal(t *types.Type, v vector.Value) string { return Literal(t, v) }

// PlanQuery implements source.SQL.
func (s *Source) PlanQuery(query string, columns []source.Column) *source.Plan {
	return &source.Plan{Text: query, Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		return s.Query(ctx, query, columns, emit)
	}}
}
