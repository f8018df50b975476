package pgwire

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgproto3/v2"

	"pimento/sql/pgerror"
)

const severityFatal = "FATAL"

// fatal makes an error that ends the connection.
func fatal(code pgerror.Code, format string, args ...any) *pgerror.Error {
	return asFatal(pgerror.New(code, format, args...))
}

func asFatal(err error) *pgerror.Error {
	e := *pgerror.From(err)
	e.Severity = severityFatal
	return &e
}

func errConnectionLost() *pgerror.Error {
	return fatal(pgerror.ConnectionFailure, "connection to client lost")
}

// errorResponse describes e, whose Offset is into sql.
func errorResponse(e *pgerror.Error, sql string) *pgproto3.ErrorResponse {
	severity := cmp.Or(e.Severity, "ERROR")
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint), Where: printable(e.Where),
		SchemaName: e.Schema, TableName: e.Table, ColumnName: e.Column, DataTypeName: e.DataType,
		ConstraintName: e.Constraint, Routine: e.Routine,
	}
	if e.Query != "" {
		if response.InternalQuery = printable(e.Query); e.Offset > 0 && e.Offset <= len(e.Query)+1 {
			response.InternalPosition = int32(utf8.RuneCountInString(e.Query[:e.Offset-1]) + 1)
		}
	} else if sql != "" && e.Offset > 0 && e.Offset <= len(sql)+1 {
		response.Position = int32(utf8.RuneCountInString(sql[:e.Offset-1]) + 1)
	}
	return response
}

// printable keeps bad input that a message quotes from breaking the message.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "?"), "?")
}
