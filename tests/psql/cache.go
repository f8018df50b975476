package psql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// rememberedQueries is how many cacheable queries are asked again after a write.
const rememberedQueries = 3

var (
	startsQuery = regexp.MustCompile(`(?is)^[\s(]*(select|with|values|table)\b[^;]*;?\s*$`)
	startsWrite = regexp.MustCompile(`(?i)^\s*(insert|update|delete|merge|truncate|copy|refresh|commit|call|do|with|set|reset)\b`)
)

// checkCache follows a statement that has run. What it sends adds nothing to the script's output.
func (s *session) checkCache(ctx context.Context, sql string) error {
	if s.conn.TxStatus() != 'I' || s.variables["ERROR"] == "true" {
		return nil
	}
	if startsQuery.MatchString(sql) {
		if plan, err := answer(s.conn.Exec(ctx, "EXPLAIN "+sql).ReadAll()); err != nil {
			return err
		} else if strings.Contains(plan, "Results Cache: cacheable") {
			s.cacheable = append(s.cacheable[max(len(s.cacheable)-rememberedQueries+1, 0):], sql)
			return s.compareWithUncached(ctx, sql)
		}
	}
	if startsWrite.MatchString(sql) {
		for _, query := range s.cacheable {
			if err := s.compareWithUncached(ctx, query); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) compareWithUncached(ctx context.Context, sql string) error {
	// A read-only transaction keeps a routine that is wrongly marked stable from changing anything.
	run := func(setting string, query func() ([]*pgconn.Result, error)) (string, error) {
		if err := s.conn.Exec(ctx, "BEGIN READ ONLY; SET LOCAL pimento.results_cache = "+setting).Close(); err != nil {
			return "", err
		}
		rows, err := answer(query())
		return rows, errors.Join(err, s.conn.Exec(ctx, "ROLLBACK").Close())
	}
	simple := func() ([]*pgconn.Result, error) { return s.conn.Exec(ctx, sql).ReadAll() }
	extended := func() ([]*pgconn.Result, error) {
		result := s.conn.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
		return []*pgconn.Result{result}, result.Err
	}
	want, err := run("off", simple)
	if err != nil {
		return err
	}
	for _, query := range []func() ([]*pgconn.Result, error){simple, extended} {
		if got, err := run("on", query); err != nil {
			return err
		} else if got == want {
			continue
		} else if again, err := run("off", simple); err != nil || again != want { // a routine in it is not repeatable
			return err
		} else {
			return fmt.Errorf("the results cache changes the answer to %s\ncached:\n%s\nuncached:\n%s", sql, got, want)
		}
	}
	return nil
}

// answer describes a statement's rows, in any order, or the error that the server reported.
func answer(results []*pgconn.Result, err error) (string, error) {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		return reported.Code, nil
	} else if err != nil {
		return "", err
	}
	var lines []string
	for _, result := range results {
		lines = append(lines, result.CommandTag.String())
		for _, row := range result.Rows {
			lines = append(lines, fmt.Sprintf("%q %v", row, result.FieldDescriptions))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), nil
}
