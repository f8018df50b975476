package flightsql

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/engine"
	"pimento/sql/arrowsql"
	"pimento/sql/pgerror"
)

const catalogsQuery = `SELECT datname FROM pg_catalog.pg_database
	WHERE datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT') AND ($1 IS NULL OR datname = $1) ORDER BY 1`

const tableTypesQuery = `VALUES ('MATERIALIZED VIEW'), ('SYSTEM TABLE'), ('TABLE'), ('VIEW')`

// These are conditions on a schema n and a relation c.
const (
	schemaIsVisible = `has_schema_privilege(n.oid, 'USAGE') AND n.nspname !~ '^pg_(temp|toast)'`
	tableIsVisible  = schemaIsVisible + ` AND (has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER')
		OR has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE, REFERENCES'))`
	visibleTables = `(SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ` + tableIsVisible + `)`
)

const schemasQuery = `SELECT current_database(), n.nspname FROM pg_catalog.pg_namespace n
	WHERE ` + schemaIsVisible + ` AND ($1 IS NULL OR n.nspname LIKE $1) ORDER BY 2`

// tablesQuery ends with the columns that the role may know of, and a letter for each that tells whether it is NOT NULL.
const tablesQuery = `SELECT current_database(), t.nspname, t.relname,
		CASE WHEN t.nspname IN ('pg_catalog', 'information_schema') THEN 'SYSTEM TABLE'
			WHEN t.relkind = 'v' THEN 'VIEW' WHEN t.relkind = 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END,
		string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum), string_agg(left(a.attnotnull::text, 1), '' ORDER BY a.attnum)
	FROM ` + visibleTables + ` t LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
		AND has_column_privilege(a.attrelid, a.attnum, 'SELECT, INSERT, UPDATE, REFERENCES')
	WHERE ($1 IS NULL OR t.nspname LIKE $1) AND ($2 IS NULL OR t.relname LIKE $2)
	GROUP BY t.nspname, t.relname, t.relkind ORDER BY 2, 3`

const primaryKeysQuery = `SELECT current_database(), t.nspname, t.relname, a.attname, array_position(k.conkey, a.attnum), k.conname
	FROM ` + visibleTables + ` t JOIN pg_catalog.pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
		JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = ANY (k.conkey)
	WHERE ($1 IS NULL OR t.nspname = $1) AND t.relname = $2 ORDER BY 2, 5`

// foreignKeysQuery numbers the actions as Flight SQL does: cascade, restrict, set null, no action, set default.
const foreignKeysQuery = `SELECT current_database(), p.nspname, p.relname, pa.attname, current_database(), f.nspname, f.relname, fa.attname,
		place, k.conname, i.relname, strpos('crnad', k.confupdtype::text) - 1, strpos('crnad', k.confdeltype::text) - 1
	FROM pg_catalog.pg_constraint k CROSS JOIN LATERAL generate_subscripts(k.conkey, 1) place
		JOIN ` + visibleTables + ` p ON p.oid = k.confrelid JOIN ` + visibleTables + ` f ON f.oid = k.conrelid
		JOIN pg_catalog.pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = k.confkey[place]
		JOIN pg_catalog.pg_attribute fa ON fa.attrelid = f.oid AND fa.attnum = k.conkey[place]
		LEFT JOIN pg_catalog.pg_class i ON i.oid = k.conindid
	WHERE k.contype = 'f' AND ($1 IS NULL OR p.nspname = $1) AND ($2 IS NULL OR p.relname = $2)
		AND ($3 IS NULL OR f.nspname = $3) AND ($4 IS NULL OR f.relname = $4) AND ($5 IS NULL OR current_database() = $5)`

const (
	byPrimaryTable = ` ORDER BY 2, 3, 11, 10, 9`
	byForeignTable = ` ORDER BY 6, 7, 10, 9`
)

func tables(q *pb.CommandGetTables) *listing {
	schema := schema_ref.Tables
	if q.IncludeSchema {
		schema = schema_ref.TablesWithIncludedSchema
	}
	return &listing{schema, func(c *call, w *listWriter) error {
		rows, err := c.ask(tablesQuery, q.DbSchemaFilterPattern, q.TableNameFilterPattern)
		if err != nil {
			return err
		}
		return c.inSession(&statement{}, func(_ context.Context, s *engine.Session) error {
			for _, row := range rows {
				if len(q.TableTypes) > 0 && !slices.Contains(q.TableTypes, string(row[3])) {
					continue
				} else if q.IncludeSchema {
					if row[4], err = tableSchema(s, string(row[0]), string(row[1]), string(row[2]), string(row[4]), row[5]); pgerror.Is(err, pgerror.UndefinedTable) {
						continue // it has just been dropped
					} else if err != nil {
						return err
					}
				}
				if err := w.add(row[:schema.NumFields()]...); err != nil {
					return err
				}
			}
			return nil
		})
	}}
}

func tableSchema(s *engine.Session, database, schema, table, columns string, notNull []byte) ([]byte, error) {
	d, err := s.Describe("SELECT "+columns+" FROM "+quoteAll([]string{schema, table}, "."), nil)
	if err != nil {
		return nil, err
	}
	fields := arrowsql.Fields(columnsOf(d.Fields))
	for i, field := range fields {
		fields[i].Nullable = notNull[i] != 't'
		fields[i].Metadata = arrow.NewMetadata(
			slices.Concat(field.Metadata.Keys(), []string{flightsql.CatalogNameKey, flightsql.SchemaNameKey, flightsql.TableNameKey}),
			slices.Concat(field.Metadata.Values(), []string{database, schema, table}))
	}
	return serialize(arrow.NewSchema(fields, nil)), nil
}
