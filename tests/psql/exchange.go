package psql

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// result is the answer to one statement, as it is printed.
type result struct {
	table   strings.Builder // empty unless the statement returns rows
	rows    int
	copyOut bool
}

// exchange sends sql and prints the answers.
func (s *session) exchange(ctx context.Context, sql string) error {
	extended := s.bound
	if err := s.send(s.messagesFor(sql)...); err != nil {
		return err
	}
	// psql prints a result once it has the next, so later notices overtake it.
	var held string
	release := func(next string) {
		s.out.WriteString(held)
		held = next
	}
	var current result
	for {
		message, err := s.conn.ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			current.addHeader(m.Fields)
		case *pgproto3.DataRow:
			current.addRow(m.Values)
		case *pgproto3.CommandComplete:
			tag := pgconn.NewCommandTag(string(m.CommandTag))
			release(current.finish(tag, s.variables["QUIET"] == "on"))
			s.setOutcome("00000", tag.RowsAffected())
			current = result{}
		case *pgproto3.ErrorResponse:
			release("")
			s.out.WriteString(formatReport(m, sql, s.variables["VERBOSITY"]))
			s.setOutcome(m.Code, 0)
			current = result{}
		case *pgproto3.NoticeResponse:
			s.out.WriteString(formatReport((*pgproto3.ErrorResponse)(m), sql, s.variables["VERBOSITY"]))
		case *pgproto3.CopyOutResponse:
			release("")
			current.copyOut = true
		case *pgproto3.CopyData:
			s.out.Write(m.Data)
		case *pgproto3.CopyInResponse:
			release("")
			messages := []pgproto3.FrontendMessage{&pgproto3.CopyData{Data: copyData(s.scanner)}, &pgproto3.CopyDone{}}
			if extended {
				messages = append(messages, &pgproto3.Sync{})
			}
			if err := s.send(messages...); err != nil {
				return err
			}
		case *pgproto3.ReadyForQuery:
			release("")
			return nil
		}
	}
}

// messagesFor uses up the parameters of a preceding \bind.
func (s *session) messagesFor(sql string) []pgproto3.FrontendMessage {
	if !s.bound {
		return []pgproto3.FrontendMessage{&pgproto3.Query{String: sql}}
	}
	s.bound = false
	bind := &pgproto3.Bind{ResultFormatCodes: []int16{pgproto3.TextFormat}}
	for _, parameter := range s.parameters {
		bind.Parameters = append(bind.Parameters, []byte(parameter))
	}
	return []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: sql}, bind, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, &pgproto3.Sync{},
	}
}

func (s *session) send(messages ...pgproto3.FrontendMessage) error {
	for _, message := range messages {
		s.conn.Frontend().Send(message)
	}
	return s.conn.Frontend().Flush()
}

func (s *session) setOutcome(sqlstate string, rows int64) {
	s.variables["SQLSTATE"] = sqlstate
	s.variables["ERROR"] = strconv.FormatBool(sqlstate != "00000")
	s.variables["ROW_COUNT"] = strconv.FormatInt(rows, 10)
}

func (r *result) addHeader(fields []pgproto3.FieldDescription) {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = string(field.Name)
	}
	r.table.WriteString(strings.Join(names, "|") + "\n")
}

func (r *result) addRow(values [][]byte) {
	r.rows++
	for i, value := range values {
		if value == nil {
			value = []byte("NULL")
		}
		r.table.Write(value)
		if i < len(values)-1 {
			r.table.WriteByte('|')
		} else {
			r.table.WriteByte('\n')
		}
	}
}

func (r *result) finish(tag pgconn.CommandTag, quiet bool) string {
	text, showTag := r.table.String(), !r.copyOut
	if text != "" {
		noun := "rows"
		if r.rows == 1 {
			noun = "row"
		}
		text += fmt.Sprintf("(%d %s)\n", r.rows, noun)
		showTag = tag.Insert() || tag.Update() || tag.Delete()
	}
	if showTag && !quiet {
		text += tag.String() + "\n"
	}
	return text
}
