import datetime
import decimal

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.enum import EnumInfo, register_enum
from psycopg.types.json import Json, Jsonb

with psycopg.connect(autocommit=True) as conn:
    print(conn.info.server_version // 10000, conn.info.encoding, conn.info.timezone)
    mood = EnumInfo.fetch(conn, "mood")
    register_enum(mood, conn)
    print(mood.labels, TypeInfo.fetch(conn, "timestamptz").array_oid, TypeInfo.fetch(conn, "nothing"))

    for binary in (False, True):
        cursor = conn.execute("SELECT * FROM every_type WHERE id = ANY (%s) ORDER BY id", [[1, 2]], binary=binary)
        rows = cursor.fetchall()
        print(rows)
    columns = cursor.description
    for column in columns:
        print(column.name, column.type_display, column.internal_size, column.precision, column.scale)

    conn.execute("CREATE TABLE copies (LIKE every_type)")
    wrappers = {"c_json": Json, "c_jsonb": Jsonb}
    wrapped = [
        [wrappers[c.name](v) if c.name in wrappers and v else v for c, v in zip(columns, row, strict=True)]
        for row in rows
    ]
    for placeholder in ("%s", "%t"):
        conn.cursor().executemany(f"INSERT INTO copies VALUES ({', '.join([placeholder] * len(columns))})", wrapped)
    with conn.cursor().copy("COPY copies FROM STDIN") as copy:
        for row in wrapped:
            copy.write_row(row)
    print(conn.execute("SELECT c::text, count(*) FROM copies c GROUP BY 1 ORDER BY 1").fetchall())
    extremes = [decimal.Decimal("NaN"), float("inf"), datetime.date.min, 2**70, [[1, None], [3, 4]], []]
    print(conn.execute("SELECT %s, %s, %s, %s, %s, %s::int[]", extremes).fetchone())

    with conn.transaction(), conn.cursor(name="orders", scrollable=True) as cursor:
        cursor.execute("SELECT id, total FROM shop.orders WHERE quantity > %s ORDER BY id", [2])
        print(cursor.fetchmany(2))
        cursor.scroll(-1)
        print(cursor.fetchone(), len(cursor.fetchall()))

    with conn.transaction():
        conn.execute("DELETE FROM copies WHERE id = 2")
        try:
            with conn.transaction():
                conn.execute("DELETE FROM copies")
                conn.execute("UPDATE shop.orders SET quantity = %s WHERE id = 100", [100])
        except psycopg.errors.CheckViolation as error:
            print(error.sqlstate, error.diag.message_primary, error.diag.message_detail, error.diag.constraint_name)
    with conn.pipeline():
        counts = [conn.execute("SELECT count(*) FROM copies WHERE id = %s", [n], prepare=True) for n in (1, 2)]
    print([count.fetchone() for count in counts])

    conn.execute("LISTEN news")
    with psycopg.connect() as other:
        other.execute("SELECT pg_notify('news', %s)", ["hello"])
    print([(n.channel, n.payload) for n in conn.notifies(stop_after=1, timeout=30)])
