package postgres

import (
	"context"
	"regexp"

	"github.com/jackc/pgx/v5/pgconn"
)

const defaultsQuery = `SELECT attname, coalesce(pg_get_expr(adbin, adrelid), typdefault, 'identity') FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = $1::regclass AND attgenerated = '' AND (atthasdef OR attidentity <> '' OR typdefault IS NOT NULL)`

// portableDefault matches a constant, without its cast, or a function that means the same here.
var portableDefault = regexp.MustCompile(`^('(?:[^'\\]|'')*'|[\d.]+|true|false|NULL|now\(\)|CURRENT_TIMESTAMP|CURRENT_DATE|gen_random_uuid\(\))(?:::[\w ."]+(?:\([\d,]+\))?[a-z ]*(?:\[\])?)?$`)

// readDefaults returns a source.Schema's.
func (s *Source) readDefaults(ctx context.Context, conn *pgconn.PgConn) (map[string]string, error) {
	result, defaults := s.lookUp(ctx, conn, defaultsQuery), map[string]string{}
	for _, row := range result.Rows {
		if defaults[string(row[0])] = ""; portableDefault.Match(row[1]) {
			defaults[string(row[0])] = string(portableDefault.FindSubmatch(row[1])[1])
		}
	}
	return defaults, result.Err
}
