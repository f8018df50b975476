"""Checks the server at a URI with the ADBC driver. If a certificate follows, it needs TLS and credentials."""

import datetime as dt
import sys
import uuid
from decimal import Decimal
from typing import Any

import pyarrow as pa
from adbc_driver_flightsql import dbapi
from pyarrow import flight

URI, *CERTIFICATE = sys.argv[1:]
KEY_HEADER = "adbc.flight.sql.authorization_header"
MOMENT = dt.datetime.fromisoformat("1969-12-31 23:59:58")
ID = uuid.UUID(int=7)
STAMP = pa.timestamp("us")
INTERVAL = pa.month_day_nano_interval()

# A value, the type in which it is sent, and the type in which it comes back if that differs.
SAME_VALUE: list[tuple[Any, Any, Any]] = [
    (True, pa.bool_(), None),
    (-128, pa.int8(), pa.int16()),
    (-3, pa.int16(), None),
    (-4, pa.int32(), None),
    (-(2**63), pa.int64(), None),
    (255, pa.uint8(), pa.int16()),
    (2**16 - 1, pa.uint16(), pa.int32()),
    (2**32 - 1, pa.uint32(), pa.int64()),
    (2**64 - 1, pa.uint64(), pa.decimal128(20, 0)),
    (1.5, pa.float16(), pa.float32()),
    (1.25, pa.float32(), None),
    (0.1 + 0.2, pa.float64(), None),
    (Decimal("-1.50"), pa.decimal32(5, 2), pa.decimal128(5, 2)),
    (Decimal("1.500"), pa.decimal64(15, 3), pa.decimal128(15, 3)),
    (Decimal("-" + "9" * 36 + ".99"), pa.decimal128(38, 2), None),
    (Decimal("-" + "9" * 70 + ".000001"), pa.decimal256(76, 6), None),
    (Decimal(1200), pa.decimal128(3, -2), pa.decimal128(5, 0)),
    ("é'\\\n", pa.string(), None),
    ("", pa.large_string(), pa.string()),
    ("longer than twelve bytes", pa.string_view(), pa.string()),
    ("red", pa.dictionary(pa.int8(), pa.string()), pa.string()),
    (b"\0\xff", pa.binary(), None),
    (b"", pa.large_binary(), pa.binary()),
    (b"abc", pa.binary(3), pa.binary()),
    (ID, pa.uuid(), None),
    (MOMENT.date(), pa.date32(), None),
    (MOMENT.date(), pa.date64(), pa.date32()),
    (MOMENT.time(), pa.time32("s"), pa.time64("us")),
    (MOMENT.time(), pa.time64("ns"), pa.time64("us")),
    *((MOMENT, pa.timestamp(unit), STAMP) for unit in ("s", "ms", "us", "ns")),
    (MOMENT.replace(tzinfo=dt.UTC), pa.timestamp("ms", "+02:00"), pa.timestamp("us", "UTC")),
    (pa.MonthDayNano([1, -2, 3000]), INTERVAL, None),
    ([1, None], pa.list_(pa.int32()), None),
    ([], pa.large_list(pa.string()), pa.list_(pa.string())),
    ([0.5, 1.0], pa.list_(pa.float32(), 2), pa.list_(pa.float32())),
    (None, pa.null(), pa.string()),
]


def connect(options: dict[str, str], autocommit: bool = True) -> Any:
    if CERTIFICATE:
        options = options | {"adbc.flight.sql.client_option.tls_root_certs": CERTIFICATE[0]}
    return dbapi.connect(URI, db_kwargs=options, autocommit=autocommit)


def equal(got: object, want: object) -> None:
    assert got == want, f"got {got!r}, want {want!r}"


def rows(cursor: Any, sql: str, parameters: Any = None) -> Any:
    cursor.execute(sql, parameters)
    return cursor.fetchall()


def refused(options: dict[str, str], sql: str, cause: str) -> None:
    message = "no error"
    try:
        with connect(options) as connection, connection.cursor() as cursor:
            rows(cursor, sql)
    except dbapi.Error as error:
        message = str(error)
    assert cause in message, message


def check_types(cursor: Any) -> None:
    for value, sent, returned in SAME_VALUE:
        data = pa.table({"v": pa.array([value, None], sent)})
        equal(cursor.adbc_ingest("typed", data, mode="replace"), 2)
        cursor.executemany("INSERT INTO typed VALUES ($1)", data)
        cursor.execute("TABLE typed")
        column = cursor.fetch_arrow_table()["v"]
        column.validate(full=True)
        equal((column.type, column.to_pylist()), (returned or sent, [value, None] * 2))

    cursor.execute("CREATE TYPE pair AS (a int, b text[])")
    cursor.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    cursor.execute("CREATE TABLE own (p pair, m mood, j jsonb, n numeric, i interval, a inet)")
    pair = {"a": 1, "b": ["x"]}
    data = pa.table(
        {"p": [pair], "m": ["glad"], "j": [pair], "n": [0.25], "i": [dt.timedelta(seconds=1)], "a": ["::1"]}
    )
    cursor.adbc_ingest("own", data, mode="append")
    want = [(pair, "glad", '{"a": 1, "b": ["x"]}', "0.25", pa.MonthDayNano([0, 0, 10**9]), "::1")]
    equal(rows(cursor, "TABLE own"), want)
    cursor.execute("SELECT j, n, a FROM own")
    cursor.adbc_ingest("copied", cursor.fetch_arrow_table())
    equal(rows(cursor, "SELECT pg_typeof(j), pg_typeof(n) FROM copied"), [("jsonb", "numeric")])


def check_statements(connection: Any, cursor: Any) -> None:
    cursor.execute("CREATE TABLE t (id int PRIMARY KEY, name text NOT NULL DEFAULT '')")
    equal(cursor.adbc_ingest("t", pa.table({"id": range(200_000)}), mode="append"), 200_000)
    equal(rows(cursor, "SELECT count(*), sum(id) FROM t WHERE id < $1", (10,)), [(10, 45)])
    equal(rows(cursor, "SELECT $1, substr($2, $3), $4::date", (1, "abc", 2, "1969-12-31")), [(1, "bc", MOMENT.date())])
    equal(rows(cursor, "SELECT $1 + $2", (1, 0.5)), [(1.5,)])
    equal(rows(cursor, "SELECT id FROM t WHERE id = ANY ($1)", ([3, -1],)), [(3,)])
    equal(rows(cursor, "SELECT id FROM t WHERE id = ANY ($1) OR id = $2", ([], None)), [])
    equal(len(rows(cursor, "TABLE t")), 200_000)
    cursor.execute("DELETE FROM t WHERE id = 0 RETURNING id")
    equal(rows(cursor, "SELECT min(id) FROM t"), [(1,)])

    equal(connection.adbc_get_info()["vendor_name"], "Pimento")
    schema = connection.adbc_get_table_schema("t")
    equal([(f.name, f.type, f.nullable) for f in schema], [("id", pa.int32(), False), ("name", pa.string(), False)])
    found = connection.adbc_get_objects(db_schema_filter="public", table_name_filter="t").read_all().to_pylist()
    table = found[0]["catalog_db_schemas"][0]["db_schema_tables"][0]
    equal([column["column_name"] for column in table["table_columns"]], ["id", "name"])


def check_transactions(options: dict[str, str], outside: Any) -> None:
    added = "SELECT id FROM t WHERE id < 0 ORDER BY 1"
    with connect(options, autocommit=False) as connection, connection.cursor() as cursor:
        for number, end in ((-1, connection.commit), (-2, connection.rollback), (-3, connection.commit)):
            cursor.execute("INSERT INTO t VALUES ($1)", (number,))
            equal(rows(outside, "SELECT id FROM t WHERE id = $1", (number,)), [])
            end()
        cursor.adbc_ingest("t", pa.table({"id": [-4]}), mode="append")
        cursor.execute("SELECT generate_series(1, 1000000000)")
        equal(cursor.fetchone(), (1,))
        equal(rows(cursor, "SELECT $1 + $2", (1, 2)), [(3,)])
        connection.commit()
    equal(rows(outside, added), [(-4,), (-3,), (-1,)])


def check_credentials(cursor: Any) -> None:
    cursor.execute("CREATE ROLE ann LOGIN PASSWORD 'secret'")
    with connect({"username": "ann", "password": "secret"}) as connection, connection.cursor() as ann:
        equal(rows(ann, "SELECT current_user"), [("ann",)])
    refused({}, "SELECT 1", "28000")
    refused({"username": "ann", "password": "wrong"}, "SELECT 1", "28P01")
    refused({KEY_HEADER: "Bearer reader"}, "DELETE FROM t", "UNAUTHORIZED")

    # As Spice's Python client does it.
    client = flight.connect(URI, tls_root_certs=CERTIFICATE[0].encode())
    options = flight.FlightCallOptions(headers=[client.authenticate_basic_token("", "reader")])
    info = client.get_flight_info(flight.FlightDescriptor.for_command("SELECT 1 AS n"), options)
    equal(client.do_get(info.endpoints[0].ticket, options).read_all().to_pylist(), [{"n": 1}])


def main() -> None:
    options = {KEY_HEADER: "Bearer writer"} if CERTIFICATE else {}
    with connect(options) as connection, connection.cursor() as cursor:
        check_types(cursor)
        check_statements(connection, cursor)
        check_transactions(options, cursor)
        refused(options, "SELECT 1 / (g - 90000) FROM generate_series(1, 100000) g", "22012")
        if CERTIFICATE:
            check_credentials(cursor)


main()
