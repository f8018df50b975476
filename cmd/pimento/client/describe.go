package client

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// relationsQuery lists the relations of some kinds whose schemas and names match $1 and $2.
func relationsQuery(kinds string) string {
	return `SELECT nspname AS "Schema", relname AS "Name", CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'S' THEN 'sequence'
			WHEN 'i' THEN 'index' WHEN 'I' THEN 'index' ELSE 'table' END AS "Type", pg_catalog.pg_get_userbyid(relowner) AS "Owner"
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
		WHERE relkind::text = ANY ('{` + kinds + `}') AND relname ~ $2
			AND CASE $1 WHEN '' THEN nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast') ELSE nspname ~ $1 END ORDER BY 1, 2`
}

const (
	schemasQuery = `SELECT nspname AS "Name", pg_catalog.pg_get_userbyid(nspowner) AS "Owner" FROM pg_catalog.pg_namespace
		WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1`
	rolesQuery     = `SELECT rolname AS "Name", rolcanlogin AS "Login", rolsuper AS "Superuser" FROM pg_catalog.pg_roles WHERE rolname !~ '^pg_' ORDER BY 1`
	databasesQuery = `SELECT datname AS "Name", pg_catalog.pg_get_userbyid(datdba) AS "Owner" FROM pg_catalog.pg_database ORDER BY 1`

	columnsQuery = `SELECT attname AS "Column", pg_catalog.format_type(atttypid, atttypmod) AS "Type", CASE WHEN attnotnull THEN 'not null' END AS "Nullable",
			CASE WHEN attidentity <> '' THEN 'identity' WHEN attgenerated <> '' THEN 'generated as ' || pg_catalog.pg_get_expr(adbin, adrelid)
				ELSE pg_catalog.pg_get_expr(adbin, adrelid) END AS "Default"
		FROM pg_catalog.pg_attribute LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum
		WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum`
	detailsQuery = `SELECT 'CONSTRAINT ' || quote_ident(conname) || ' ' || pg_catalog.pg_get_constraintdef(oid) FROM pg_catalog.pg_constraint WHERE conrelid = $1::oid
		UNION ALL SELECT pg_catalog.pg_get_indexdef(indexrelid) FROM pg_catalog.pg_index
			WHERE indrelid = $1::oid AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conindid = indexrelid AND conrelid = indrelid)
		UNION ALL SELECT 'AS' || pg_catalog.pg_get_viewdef(oid, true) FROM pg_catalog.pg_class WHERE oid = $1::oid AND relkind IN ('v', 'm') ORDER BY 1`
)

// listing returns a command that shows a query. If that has parameters, they are those of a pattern.
func listing(sql string) func(*session, *input, []string) error {
	return func(s *session, _ *input, args []string) error {
		if !strings.Contains(sql, "$1") {
			return s.show(sql)
		} else if len(args) == 0 {
			return s.show(sql, "", "")
		}
		schema, name := splitPattern(args[0])
		return s.show(sql, schema, name)
	}
}

var patternPart = regexp.MustCompile(`(?s)"(?:""|[^"])+"|.`)

// splitPattern turns [schema.]name, with wildcards and quotes, into regular expressions. That of a missing schema is empty.
func splitPattern(pattern string) (schema, name string) {
	for _, part := range patternPart.FindAllString(pattern, -1) {
		switch {
		case part == ".":
			schema, name = "^"+name+"$", ""
		case part == "*":
			name += ".*"
		case part == "?":
			name += "."
		case part[0] == '"' || len(part) > 1: // SQL folds only ASCII letters
			name += regexp.QuoteMeta(unquoted(part))
		default:
			name += regexp.QuoteMeta(strings.ToLower(part))
		}
	}
	return schema, "^" + name + "$"
}

// show prints a query of the client's own.
func (s *session) show(sql string, args ...string) error {
	result := s.conn.ExecParams(context.Background(), sql, parameters(args), nil, nil, nil)
	var fields []field
	for _, f := range result.FieldDescriptions() {
		fields = append(fields, field{name: f.Name, oid: f.DataTypeOID})
	}
	p := formats[s.Format](s.out, fields)
	for result.NextRow() {
		p.row(result.Values())
	}
	_, err := result.Close()
	if err == nil {
		p.end()
	}
	return s.report(err, nil, "")
}

func (s *session) describeRelation(in *input, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], "*?") && !strings.Contains(args[0], `"`) {
		return listing(relationsQuery("r,p,f,v,m,S"))(s, in, args)
	}
	found, err := ask(s.conn, "SELECT pg_catalog.to_regclass($1)::oid", args[0])
	if err != nil {
		return err
	}
	oid := found[0][0]
	if oid == "" {
		return fmt.Errorf(`there is no table or view %s; \d lists them`, args[0])
	} else if err := s.show(columnsQuery, oid); err != nil || s.Format != "table" {
		return err
	}
	details, err := ask(s.conn, detailsQuery, oid)
	for _, detail := range details {
		s.print(printable(detail[0]) + "\n")
	}
	return err
}
