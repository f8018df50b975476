package flightsql

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/sql/types"
)

const serverQuery = `SELECT current_setting('server_version'),
	(SELECT string_agg(upper(word), ' ' ORDER BY word) FROM pg_catalog.pg_get_keywords() WHERE catcode <> 'U')`

// sqlInfo has what is the same for all clients.
var sqlInfo = map[pb.SqlInfo]any{
	pb.SqlInfo_FLIGHT_SQL_SERVER_NAME:                          "Pimento",
	pb.SqlInfo_FLIGHT_SQL_SERVER_ARROW_VERSION:                 arrow.PkgVersion,
	pb.SqlInfo_FLIGHT_SQL_SERVER_SQL:                           true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT:                     false,
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION:                   int32(pb.SqlSupportedTransaction_SQL_SUPPORTED_TRANSACTION_SAVEPOINT),
	pb.SqlInfo_FLIGHT_SQL_SERVER_CANCEL:                        false,
	pb.SqlInfo_FLIGHT_SQL_SERVER_BULK_INGESTION:                true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED: true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_STATEMENT_TIMEOUT:             int32(0),
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION_TIMEOUT:           int32(idleLimit.Milliseconds()),
	pb.SqlInfo_SQL_DDL_CATALOG:                                 true,
	pb.SqlInfo_SQL_DDL_SCHEMA:                                  true,
	pb.SqlInfo_SQL_DDL_TABLE:                                   true,
	pb.SqlInfo_SQL_IDENTIFIER_CASE:                             int32(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_LOWERCASE),
	pb.SqlInfo_SQL_IDENTIFIER_QUOTE_CHAR:                       `"`,
	pb.SqlInfo_SQL_QUOTED_IDENTIFIER_CASE:                      int32(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_UNKNOWN),
	pb.SqlInfo_SQL_ALL_TABLES_ARE_SELECTABLE:                   false,
	pb.SqlInfo_SQL_NULL_ORDERING:                               int32(pb.SqlNullOrdering_SQL_NULLS_SORTED_HIGH),
	pb.SqlInfo_SQL_SEARCH_STRING_ESCAPE:                        `\`,
	pb.SqlInfo_SQL_EXTRA_NAME_CHARACTERS:                       "$",
	pb.SqlInfo_SQL_SUPPORTS_COLUMN_ALIASING:                    true,
	pb.SqlInfo_SQL_NULL_PLUS_NULL_IS_NULL:                      true,
	pb.SqlInfo_SQL_SUPPORTS_TABLE_CORRELATION_NAMES:            true,
	pb.SqlInfo_SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY:            true,
	pb.SqlInfo_SQL_SUPPORTS_ORDER_BY_UNRELATED:                 true,
	pb.SqlInfo_SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE:                 true,
	pb.SqlInfo_SQL_SUPPORTS_NON_NULLABLE_COLUMNS:               true,
	pb.SqlInfo_SQL_SCHEMA_TERM:                                 "schema",
	pb.SqlInfo_SQL_PROCEDURE_TERM:                              "function",
	pb.SqlInfo_SQL_CATALOG_TERM:                                "database",
	pb.SqlInfo_SQL_CATALOG_AT_START:                            true,
	pb.SqlInfo_SQL_SELECT_FOR_UPDATE_SUPPORTED:                 true,
	pb.SqlInfo_SQL_STORED_PROCEDURES_SUPPORTED:                 true,
	pb.SqlInfo_SQL_CORRELATED_SUBQUERIES_SUPPORTED:             true,
	pb.SqlInfo_SQL_MAX_COLUMN_NAME_LENGTH:                      int64(types.MaxNameBytes),
	pb.SqlInfo_SQL_MAX_TABLE_NAME_LENGTH:                       int64(types.MaxNameBytes),
	pb.SqlInfo_SQL_DB_SCHEMA_NAME_LENGTH:                       int64(types.MaxNameBytes),
	pb.SqlInfo_SQL_MAX_CATALOG_NAME_LENGTH:                     int64(types.MaxNameBytes),
	pb.SqlInfo_SQL_TRANSACTIONS_SUPPORTED:                      true,
	pb.SqlInfo_SQL_DATA_DEFINITION_CAUSES_TRANSACTION_COMMIT:   false,
	pb.SqlInfo_SQL_DATA_DEFINITIONS_IN_TRANSACTIONS_IGNORED:    false,
	pb.SqlInfo_SQL_BATCH_UPDATES_SUPPORTED:                     true,
	pb.SqlInfo_SQL_SAVEPOINTS_SUPPORTED:                        true,
	pb.SqlInfo_SQL_NAMED_PARAMETERS_SUPPORTED:                  false,
}

// listSQLInfo leaves out what it does not know. No codes ask for all.
func (c *call) listSQLInfo(codes []uint32, w *listWriter) error {
	rows, err := c.ask(serverQuery)
	if err != nil {
		return err
	}
	known := maps.Clone(sqlInfo)
	known[pb.SqlInfo_FLIGHT_SQL_SERVER_VERSION], known[pb.SqlInfo_SQL_KEYWORDS] = string(rows[0][0]), strings.Fields(string(rows[0][1]))
	known[pb.SqlInfo_FLIGHT_SQL_SERVER_READ_ONLY] = c.principal.ReadOnly
	var builder flightsql.BaseServer
	var chosen pb.CommandGetSqlInfo
	for _, code := range slices.Sorted(maps.Keys(known)) {
		if len(codes) > 0 && !slices.Contains(codes, uint32(code)) {
			continue
		} else if err := builder.RegisterSqlInfo(flightsql.SqlInfo(code), known[code]); err != nil {
			return err
		}
		chosen.Info = append(chosen.Info, uint32(code))
	}
	_, chunks, err := builder.DoGetSqlInfo(c.ctx, &chosen)
	if err != nil {
		return err
	}
	for chunk := range chunks {
		if err = chunk.Err; err == nil {
			err = w.out.Write(chunk.Data)
		}
	}
	return err
}

// xdbcTypes is in the order of the codes.
var xdbcTypes = []struct {
	code pb.XdbcDataType
	*types.Type
	size int
	// params is in JSON.
	params   string
	maxScale int
}{
	{pb.XdbcDataType_XDBC_BIT, types.Bool, 1, "", 0},
	{pb.XdbcDataType_XDBC_BIGINT, types.Int8, 19, "", 0},
	{pb.XdbcDataType_XDBC_VARBINARY, types.Bytea, types.MaxValueBytes, "", 0},
	{pb.XdbcDataType_XDBC_BINARY, types.UUID, 16, "", 0},
	{pb.XdbcDataType_XDBC_CHAR, types.Bpchar, 10 << 20, `["length"]`, 0},
	{pb.XdbcDataType_XDBC_NUMERIC, types.Numeric, 1000, `["precision", "scale"]`, 1000},
	{pb.XdbcDataType_XDBC_INTEGER, types.Int4, 10, "", 0},
	{pb.XdbcDataType_XDBC_SMALLINT, types.Int2, 5, "", 0},
	{pb.XdbcDataType_XDBC_REAL, types.Float4, 9, "", 0},
	{pb.XdbcDataType_XDBC_DOUBLE, types.Float8, 17, "", 0},
	{pb.XdbcDataType_XDBC_INTERVAL, types.Interval, 49, `["precision"]`, 6},
	{pb.XdbcDataType_XDBC_VARCHAR, types.Text, types.MaxValueBytes, "", 0},
	{pb.XdbcDataType_XDBC_VARCHAR, types.Varchar, 10 << 20, `["length"]`, 0},
	{pb.XdbcDataType_XDBC_DATE, types.Date, 13, "", 0},
	{pb.XdbcDataType_XDBC_TIME, types.Time, 15, `["precision"]`, 6},
	{pb.XdbcDataType_XDBC_TIMESTAMP, types.Timestamp, 29, `["precision"]`, 6},
	{pb.XdbcDataType_XDBC_TIMESTAMP, types.Timestamptz, 35, `["precision"]`, 6},
}

func listTypes(only *int32, w *listWriter) error {
	number := func(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }
	no, nullable, searchable := []byte("false"), number(int(pb.Nullable_NULLABILITY_NULLABLE)), pb.Searchable_SEARCHABLE_BASIC
	for _, t := range xdbcTypes {
		if only != nil && *only != int32(t.code) {
			continue
		}
		var quote, params, unsigned, radix []byte
		if t.Category == types.CategoryNumeric {
			unsigned, radix = no, number(10)
		} else if t.Type != types.Bool {
			quote = []byte("'")
		}
		if t.params != "" {
			params = []byte(t.params)
		}
		isText, search := t.Category == types.CategoryString, searchable
		if isText {
			search = pb.Searchable_SEARCHABLE_FULL
		}
		err := w.add([]byte(t.Name), number(int(t.code)), number(t.size), quote, quote, params, nullable, strconv.AppendBool(nil, isText), number(int(search)),
			unsigned, no, unsigned, []byte(t.SQLName), number(0), number(t.maxScale), number(int(t.code)), nil, radix, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
