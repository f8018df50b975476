// Package psql runs a script the way that PostgreSQL 16's client does under
//
//	PGTZ=UTC psql -X -q -A -P null=NULL -v VERBOSITY=sqlstate < script 2>&1
//
// and produces the same bytes, so that SQL script tests need nothing but Go.
// It sends the messages that psql sends, and knows psql's statement splitting,
// variables, inline COPY data, and the commands \bind, \g, \echo and \set. Any
// other command is an error of the script, not a line of output.
package psql

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/cmd/pimento/script"
)

// Options vary how a script runs, without adding to its output.
type Options struct {
	// Settings are sent at login, so that RESET returns to them.
	Settings map[string]string
	// Between is run after each statement that leaves no transaction open, on a connection of its own.
	Between string
	// ChecksCache repeats the queries that Pimento can cache, and fails the script if the cache changes an answer.
	ChecksCache bool
}

// Step is a statement or command of a script, with what it printed.
type Step struct {
	Line   int // where the step ends
	Text   string
	Output string
}

// Transcript is the steps of a script, in order.
type Transcript []Step

// String returns the script's whole output.
func (t Transcript) String() string {
	var all strings.Builder
	for _, step := range t {
		all.WriteString(step.Output)
	}
	return all.String()
}

type session struct {
	conn, between *pgconn.PgConn
	options       Options
	scanner       *script.Scanner
	variables     map[string]string
	bound         bool // \bind has asked for the extended protocol
	parameters    []string
	previous      string   // the last statement, which a bare \g repeats
	cacheable     []string // the last queries that can be cached
	out           strings.Builder
}

// Run runs a script on a new connection. Errors that the server reports are
// output; an error is returned only if the script cannot go on.
func Run(ctx context.Context, config *pgconn.Config, text string, options Options) (Transcript, error) {
	config = config.Copy()
	maps.Copy(config.RuntimeParams, map[string]string{
		"application_name": "psql", "client_encoding": "UTF8", "timezone": "UTC",
	})
	maps.Copy(config.RuntimeParams, options.Settings)
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()

	s := &session{conn: conn, options: options, variables: map[string]string{"VERBOSITY": "sqlstate", "QUIET": "on"}}
	if options.Between != "" {
		if s.between, err = pgconn.ConnectConfig(ctx, config); err != nil {
			return nil, err
		}
		defer func() { _ = s.between.Close(ctx) }()
	}
	s.scanner = script.New(script.Lines(strings.NewReader(text)), s.variables)
	var transcript Transcript
	for {
		s.scanner.BackslashEscapes = conn.ParameterStatus("standard_conforming_strings") == "off"
		next, err := s.scanner.Next()
		if err != nil {
			return transcript, nil
		}
		step := Step{Line: s.scanner.Line, Text: next.Text}
		if next.IsCommand {
			step.Text, err = s.runCommand(ctx, next)
		} else {
			err = s.runStatement(ctx, next.Text)
		}
		step.Output = s.out.String()
		s.out.Reset()
		transcript = append(transcript, step)
		if err != nil {
			return transcript, fmt.Errorf("line %d: %s: %w", step.Line, step.Text, err)
		}
	}
}

// runCommand runs a backslash command and returns the text that describes it.
func (s *session) runCommand(ctx context.Context, command script.Item) (string, error) {
	var err error
	switch args := command.Args; {
	case command.Text == `\g` && len(args) == 0:
		sql := s.scanner.TakeStatement()
		if sql == "" {
			sql = s.previous
		}
		return sql, s.runStatement(ctx, sql)
	case command.Text == `\bind`:
		s.bound, s.parameters = true, args
	case command.Text == `\echo`:
		s.println(strings.Join(args, " "))
	case command.Text == `\set` && len(args) > 0:
		err = s.set(args[0], strings.Join(args[1:], ""))
	case command.Text == `\.`:
		err = errors.New("no COPY is reading data; a COPY that fails before it starts must have no data lines")
	default:
		err = errors.New("the script runner does not support this command")
	}
	return command.Text, err
}

func (s *session) set(name, value string) error {
	// psql's own variables, which change its behaviour, are upper case.
	if name == strings.ToUpper(name) {
		switch name + "=" + value {
		case "VERBOSITY=sqlstate", "VERBOSITY=terse", "VERBOSITY=default", "QUIET=on", "QUIET=off":
		default:
			return fmt.Errorf("the script runner does not support setting %s to %q", name, value)
		}
	}
	s.variables[name] = value
	return nil
}

func (s *session) runStatement(ctx context.Context, sql string) error {
	s.previous = sql
	hasParameters := s.bound
	if err := s.exchange(ctx, sql); err != nil {
		return err
	}
	if s.options.ChecksCache && !hasParameters {
		if err := s.checkCache(ctx, sql); err != nil {
			return err
		}
	}
	if s.options.Between == "" || s.conn.TxStatus() != 'I' {
		return nil
	}
	if err := s.between.Exec(ctx, s.options.Between).Close(); err != nil {
		return fmt.Errorf("%s: %w", s.options.Between, err)
	}
	return nil
}

func (s *session) println(line string) {
	s.out.WriteString(line)
	s.out.WriteByte('\n')
}
