package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
)

func init() { source.RegisterCatalog("postgres", openCatalog) }

// tablesQuery leaves out partitions, whose rows their parents have.
const tablesQuery = `
SELECT nspname, relname, relkind NOT IN ('r', 'p') OR relpersistence <> 'p' OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped
	AND attgenerated <> '' AND (attgenerated <> 's' OR current_setting('server_version_num')::int < 180000))
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
	AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') ORDER BY 1, 2`

type database struct {
	pool *pool
	// prefix starts the `from` of each table.
	prefix string
}

func openCatalog(template *spicepod.Dataset, params *spicepod.ParamReader) (source.Catalog, error) {
	_, name := params.From(template)
	readReplication(params) // its tables do so again
	settings, err := readSettings(params, name)
	if err != nil {
		return nil, err
	}
	d := &database{pool: sharePool(settings), prefix: "postgres:"}
	if name != "" {
		d.prefix += Quote(name) + "."
	}
	return d, nil
}

func (d *database) Close() { d.pool.leave() }

func (d *database) Tables(ctx context.Context) (tables []source.Listed, err error) {
	err = d.pool.use(ctx, func(conn *pgconn.PgConn) (bool, error) {
		result := conn.ExecParams(ctx, tablesQuery, nil, nil, nil, nil).Read()
		tables = nil
		for _, row := range result.Rows {
			schema, name := string(row[0]), string(row[1])
			tables = append(tables, source.Listed{Schema: schema, Name: name, From: d.prefix + Quote(schema) + "." + Quote(name), IsView: isTrue(row[2])})
		}
		return true, result.Err
	})
	return tables, err
}
