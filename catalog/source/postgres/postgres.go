package postgres

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/parse"
	"pimento/sql/vector"
)

func init() { source.Register("postgres", open) }

// Source is one table or view.
type Source struct {
	pool   *pool
	name   string
	layout *atomic.Pointer[Layout]
	// transaction is nil unless the source is read and written inside one.
	transaction *transaction
	closeOnce   sync.Once
	// snapshot, if set, is an exported one, in which it is read.
	snapshot               string
	replication            replication
	isFollowed, writesBack bool
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	_, path := params.From(dataset)
	parts, ok := parse.SplitIdentifiers(path, '.')
	if !ok || len(parts) == 0 || len(parts) > 3 {
		return nil, errParameter(`"%s" is not a table's name`, path).WithHint("Write postgres:table, postgres:schema.table or postgres:database.schema.table.")
	}
	database := ""
	if len(parts) == 3 {
		database, parts = parts[0], parts[1:]
	}
	replication := readReplication(params)
	settings, err := readSettings(params, database)
	if err != nil {
		return nil, err
	}
	for i, part := range parts {
		parts[i] = Quote(part)
	}
	return &Source{pool: sharePool(settings), name: strings.Join(parts, "."), layout: new(atomic.Pointer[Layout]),
		replication: replication, isFollowed: dataset.FollowsChanges(), writesBack: dataset.FollowsChanges() && dataset.Acceleration.WritesBack}, nil
}

// Name returns the table's name, quoted for the server.
func (s *Source) Name() string { return s.name }

// Close implements source.Source.
func (s *Source) Close() { s.closeOnce.Do(s.pool.leave) }

func (s *Source) use(ctx context.Context, work func(*pgconn.PgConn) (repeatable bool, err error)) error {
	if s.transaction != nil {
		return s.transaction.use(ctx, work)
	}
	return s.pool.use(ctx, work)
}

// Plan implements source.Source.
func (s *Source) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	layout, err := s.Layout(ctx)
	if err != nil {
		return nil, err
	}
	values := make([]string, len(request.Columns))
	for i, column := range request.Columns {
		if column == source.Address {
			values[i] = addressSQL
		} else if values[i], err = layout.Value(column); err != nil {
			return nil, err
		}
	}
	query := strings.TrimSpace("SELECT "+strings.Join(values, ", ")) + " FROM " + s.name
	exact, joiner := make([]bool, len(request.Filters)), " WHERE "
	for i, filter := range request.Filters {
		value, err := layout.Value(filter.On)
		if err != nil {
			return nil, err
		}
		if condition := layout.Condition(value, filter); condition != "" {
			query, joiner, exact[i] = query+joiner+condition, " AND ", true
		}
	}
	if slices.Contains(request.Columns, source.Address) {
		return s.planLocking(query, request.Columns, exact), nil
	} else if request.InKeyOrder && layout.primaryKey != nil {
		query += " ORDER BY " + quoteAll(layout.primaryKey)
	}
	return &source.Plan{Exact: exact, Text: query, Splits: 1,
		Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
			return s.Query(ctx, query, request.Columns, emit)
		}}, nil
}
