package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	// layoutLife is how long plans rely on a Layout.
	layoutLife = time.Second
	// firstGeneratedOID is where the OIDs begin that differ between servers.
	firstGeneratedOID = 10000
)

// columnsQuery follows domains, and arrays of types that are not built in, down to a type that is neither.
// Nothing enforces the constraints of a foreign table, nor those of a parent across its heirs.
const columnsQuery = `
WITH RECURSIVE step(attnum, depth, type, mod, arrays) AS (
	SELECT attnum, 0, atttypid, atttypmod, 0 FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
	UNION ALL
	SELECT attnum, depth + 1, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
		CASE typtype WHEN 'd' THEN typtypmod ELSE mod END, arrays + (typtype <> 'd')::int
	FROM step JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR typcategory = 'A' AND typelem <> 0 AND t.oid >= 10000)
SELECT DISTINCT ON (attnum) attname, type, mod, arrays, depth > 0, typtype = 'e', format_type(atttypid, atttypmod),
	coalesce(collisdeterministic, true), col_description(attrelid, attnum),
	enforced AND attnotnull AND NOT EXISTS (
		SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND NOT convalidated AND attnum = ANY (conkey)),
	(SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND enforced),
	(SELECT json_build_object('schema', nspname, 'name', typname, 'labels', json_agg(enumlabel ORDER BY enumsortorder))
		FROM pg_enum, pg_namespace n WHERE enumtypid = t.oid AND n.oid = typnamespace GROUP BY nspname),
	(SELECT json_build_object('schema', nspname, 'name', d.typname) FROM pg_type d JOIN pg_namespace n ON n.oid = d.typnamespace
		WHERE d.oid = atttypid AND d.typtype = 'd' AND d.oid >= 16384),
	atttypid, atttypmod, attgenerated <> '', attidentity = 'a'
FROM step JOIN pg_attribute USING (attnum) JOIN pg_type t ON t.oid = type LEFT JOIN pg_collation c ON c.oid = attcollation,
	(SELECT relkind = 'p' OR relkind = 'r' AND NOT relhassubclass FROM pg_class WHERE oid = $1::regclass) r(enforced)
WHERE attrelid = $1::regclass ORDER BY attnum, depth DESC`

// tableQuery also tells whether the rows lie in the order of the primary key, whose index then reads each page about once.
const tableQuery = `SELECT obj_description(t.oid, 'pg_class'), CASE WHEN NOT relhassubclass THEN reltuples END,
	EXISTS (SELECT FROM pg_constraint k JOIN pg_attribute a ON attrelid = conrelid AND attnum = conkey[1] JOIN pg_stats s ON s.attname = a.attname
		WHERE conrelid = t.oid AND contype = 'p' AND schemaname = nspname AND tablename = relname AND correlation > 0.99)
FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace WHERE t.oid = $1::regclass`

// Layout is what the SQL for a table depends on.
type Layout struct {
	columns    []column
	primaryKey []string
	// UTF8 is set if the database's encoding is, so that it has every character and COLLATE "C" is Pimento's order.
	UTF8 bool
	read time.Time
}

type column struct {
	source.Column
	// converted is set if the server's type is not Type itself.
	converted bool
	// readAsText names the server's type if Type is text in its place, or an array of that.
	readAsText string
	// deterministic is set if texts are equal only when their bytes are.
	deterministic bool
	// These are as pg_attribute has them.
	declaredType                  uint32
	declaredMod                   int32
	isGenerated, isAlwaysIdentity bool
}

// Layout returns the table's as it was at most a second ago.
func (s *Source) Layout(ctx context.Context) (layout *Layout, err error) {
	if layout = s.layout.Load(); layout != nil && time.Since(layout.read) < layoutLife {
		return layout, nil
	}
	err = s.use(ctx, func(conn *pgconn.PgConn) (bool, error) {
		layout, err = s.readLayout(ctx, conn)
		return true, err
	})
	return layout, err
}

func (s *Source) lookUp(ctx context.Context, conn *pgconn.PgConn, query string) *pgconn.Result {
	return conn.ExecParams(ctx, query, [][]byte{[]byte(s.name)}, nil, nil, nil).Read()
}

func (s *Source) readLayout(ctx context.Context, conn *pgconn.PgConn) (*Layout, error) {
	layout := &Layout{UTF8: conn.ParameterStatus("server_encoding") == "UTF8", read: time.Now()}
	result := s.lookUp(ctx, conn, columnsQuery)
	if result.Err != nil {
		return nil, result.Err
	}
	key := map[int64]string{}
	for _, row := range result.Rows {
		name, oid, mod, arrays, derived, isEnum, declared := string(row[0]), integer(row[1]), integer(row[2]), integer(row[3]), isTrue(row[4]), isTrue(row[5]), string(row[6])
		c := column{converted: derived || isEnum, deterministic: isTrue(row[7]),
			declaredType: uint32(integer(row[13])), declaredMod: int32(integer(row[14])), isGenerated: isTrue(row[15]), isAlwaysIdentity: isTrue(row[16]),
			Column: source.Column{Name: name, Type: builtIn(oid), Mod: int32(mod), Comment: string(row[8]), NotNull: isTrue(row[9])}}
		if isEnum {
			c.Type, c.readAsText = types.Text, declared
		}
		for ; arrays > 0 && c.Type != nil; arrays-- {
			c.Type = c.Type.Array
		}
		if c.Type == nil {
			c.Type, c.Mod, c.Foreign, c.readAsText, c.converted = types.Text, types.NoMod, declared, declared, true
		}
		if c.Foreign == "" {
			if err := errors.Join(decodeJSON(row[11], &c.Enum), decodeJSON(row[12], &c.Domain)); err != nil {
				return nil, err
			}
		}
		if layout.columns = append(layout.columns, c); row[10] != nil {
			key[integer(row[10])] = name
		}
	}
	for i := range int64(len(key)) {
		layout.primaryKey = append(layout.primaryKey, key[i+1])
	}
	s.layout.Store(layout)
	return layout, nil
}

// decodeJSON leaves the target alone if a field is NULL.
func decodeJSON(field []byte, target any) error {
	if field == nil {
		return nil
	}
	return json.Unmarshal(field, target)
}

func isTrue(field []byte) bool { return string(field) == "t" }

// integer reads a column of an integer type, in which only NULL is no number.
func integer(field []byte) int64 {
	n, _ := strconv.ParseInt(string(field), 10, 64)
	return n
}

// builtIn returns the type with an OID, if its binary form means here what it does on the server.
func builtIn(oid int64) *types.Type {
	t := types.ByOID(uint32(oid))
	if t == nil || oid >= firstGeneratedOID || t.Element != nil && !t.IsPlainArray() {
		return nil
	}
	element := t
	if t.Element != nil {
		element = t.Element
	}
	if element.Names != 0 || element.Category == types.CategoryPseudo || element.Element != nil || element == types.ACLItem || element == types.NodeTree {
		return nil
	}
	return t
}

// Describe implements source.Source.
func (s *Source) Describe(ctx context.Context) (schema *source.Schema, err error) {
	err = s.use(ctx, func(conn *pgconn.PgConn) (bool, error) {
		if schema, err = s.describe(ctx, conn); err == nil && s.isFollowed {
			err = s.describeFollowed(ctx, conn, schema)
		}
		return true, err
	})
	if pgerror.Is(err, pgerror.InsufficientPrivilege) {
		return nil, s.errUnreadable(pgerror.From(err).Message)
	}
	return schema, err
}

func (s *Source) errUnreadable(message string) error {
	return pgerror.New(pgerror.InsufficientPrivilege, "%s", message).
		WithHint("At the source, run GRANT SELECT ON %s TO %s; the role also needs USAGE on the schema.", s.name, Quote(s.pool.config.User))
}

// logKeyQuery lists the columns by which the log names a row. A deferrable key may repeat within a statement, and so is none.
const logKeyQuery = `SELECT attname FROM pg_class c JOIN pg_index ON indrelid = c.oid JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (indkey[:indnkeyatts - 1])
WHERE c.oid = $1::regclass AND indimmediate AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END ORDER BY array_position(indkey::int2[], attnum)`

func (s *Source) describeFollowed(ctx context.Context, conn *pgconn.PgConn, schema *source.Schema) (err error) {
	result := s.lookUp(ctx, conn, logKeyQuery)
	var key []string
	for _, row := range result.Rows {
		key = append(key, string(row[0]))
	}
	if schema.PrimaryKey, schema.InKeyOrder = key, schema.InKeyOrder && slices.Equal(key, schema.PrimaryKey); result.Err != nil || !s.writesBack {
		return result.Err
	}
	schema.Defaults, err = s.readDefaults(ctx, conn)
	return err
}

var plannedRows = regexp.MustCompile(`\(cost=\S+ rows=(\d+) width=\d+\)$`)

func (s *Source) describe(ctx context.Context, conn *pgconn.PgConn) (*source.Schema, error) {
	layout, err := s.readLayout(ctx, conn)
	if err != nil {
		return nil, err
	}
	schema := &source.Schema{PrimaryKey: slices.Clone(layout.primaryKey)}
	for _, c := range layout.columns {
		schema.Columns = append(schema.Columns, c.Column)
	}
	table := s.lookUp(ctx, conn, tableQuery)
	if table.Err != nil {
		return nil, table.Err
	}
	for _, row := range table.Rows {
		schema.Comment = string(row[0])
		schema.InKeyOrder = isTrue(row[2]) && !slices.ContainsFunc(layout.primaryKey, func(name string) bool { return !ComparesAlike(layout.find(name).Type) })
		if rows, err := strconv.ParseFloat(string(row[1]), 64); err == nil && rows > 0 {
			schema.Rows = rows
			return schema, nil
		}
	}
	plan := conn.ExecParams(ctx, "EXPLAIN SELECT FROM "+s.name, nil, nil, nil, nil).Read()
	if len(plan.Rows) > 0 {
		if match := plannedRows.FindSubmatch(plan.Rows[0][0]); match != nil {
			schema.Rows = float64(integer(match[1]))
		}
	}
	return schema, plan.Err
}

func (l *Layout) find(name string) *column {
	for i := range l.columns {
		if l.columns[i].Name == name {
			return &l.columns[i]
		}
	}
	return nil
}

// Value returns the SQL for a column in the type that is wanted of it: its quoted name, which a cast may follow.
// It fails if the column is gone, or has changed so that a cast could alter a value.
func (l *Layout) Value(wanted source.Column) (string, error) {
	c := l.find(wanted.Name)
	switch {
	case c == nil:
		return "", pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist at the source`, wanted.Name)
	case c.Type == wanted.Type && (c.Mod == wanted.Mod || wanted.Mod == types.NoMod || c.Type == types.Varchar) && !c.converted:
		return Quote(c.Name), nil
	case c.Type == wanted.Type && (c.Mod == wanted.Mod || wanted.Mod == types.NoMod),
		isInteger(c.Type) && (isInteger(wanted.Type) || wanted.Type == types.Numeric),
		wanted.Type == types.Text || wanted.Type == types.Varchar || source.HoldsEnum(wanted.Type):
		return Quote(c.Name) + "::" + TypeName(wanted.Type), nil
	}
	return "", pgerror.New(pgerror.DatatypeMismatch, `column "%s" has the type %s at the source, not %s`,
		c.Name, c.Type.Format(c.Mod), wanted.Type.Format(wanted.Mod))
}

// Deterministic reports whether a column's texts are equal at the source only when their bytes are.
func (l *Layout) Deterministic(name string) bool {
	c := l.find(name)
	return c != nil && c.deterministic
}

func isInteger(t *types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }
