import datetime
import decimal
import os

import pyodbc

conn = pyodbc.connect(
    driver=os.environ["ODBC_DRIVER"],
    server=os.environ["PGHOST"],
    port=os.environ["PGPORT"],
    database=os.environ["PGDATABASE"],
    uid=os.environ["PGUSER"],
    pwd=os.environ["PGPASSWORD"],
    UseDeclareFetch=1,
    Fetch=50,
)
print(conn.getinfo(pyodbc.SQL_DBMS_NAME), conn.getinfo(pyodbc.SQL_DBMS_VER)[:3])
cursor = conn.cursor()
cursor.execute("CREATE TABLE notes (id serial PRIMARY KEY, body text, price numeric(8, 2), seen timestamp, raw bytea)")
conn.commit()

print(*cursor.tables(schema="shop"), sep="\n")
for schema, table in (("public", "every_type"), ("public", "notes"), ("shop", "orders")):
    # The columns after these are OIDs, which differ between servers.
    print(*(row[:19] for row in cursor.columns(table=table, schema=schema).fetchall()), sep="\n")
    print(cursor.primaryKeys(table, schema=schema).fetchall())
    print([row[:10] for row in cursor.statistics(table, schema=schema)])
    print(cursor.foreignKeys(foreignTable=table, foreignSchema=schema).fetchall())
print(cursor.procedures(schema="shop").fetchall())

print(cursor.execute("SELECT * FROM every_type WHERE id <= ? ORDER BY id", 2).fetchall())
print(*cursor.description, sep="\n")
seen = datetime.datetime(2024, 2, 29, 1, 2, 3)
notes = [(f"é{n}", decimal.Decimal(n) / 4, seen, bytes([n, 255])) for n in range(3)]
cursor.executemany("INSERT INTO notes (body, price, seen, raw) VALUES (?, ?, ?, ?)", notes)
conn.commit()

print(cursor.execute("DELETE FROM notes WHERE id > ?", 1).rowcount)
try:
    cursor.execute("INSERT INTO notes (id) VALUES (?)", 1)
except pyodbc.IntegrityError as error:
    print(error.args)
# The driver has gone back to its own savepoint.
print(cursor.execute("SELECT count(*) FROM notes").fetchval())
conn.rollback()
print(cursor.execute("SELECT *, {fn ucase(body)}, {d '2024-01-02'} FROM notes ORDER BY id").fetchall())
print(len(cursor.execute("SELECT * FROM shop.orders").fetchall()))
