import asyncio

import asyncpg


async def main():
    async with asyncpg.create_pool(min_size=1, max_size=1) as pool:
        async with pool.acquire() as conn:
            await work(conn)
        # The pool has reset the connection.
        print(await pool.fetchval("SHOW statement_timeout"))


async def work(conn):
    print(conn.get_server_version().major)
    await conn.execute("SET statement_timeout = '1min'")
    statement = await conn.prepare("SELECT * FROM every_type WHERE id = ANY ($1) ORDER BY id LIMIT $2")
    print([(t.name, t.kind) for t in statement.get_parameters()])
    for attribute in statement.get_attributes():
        print(attribute.name, attribute.type.name, attribute.type.kind, attribute.type.schema)
    rows = await statement.fetch([1, 2], 5)
    print(rows)
    print(await conn.fetch("SELECT ROW(1, 'a'::text, ARRAY[2.5]), s FROM shop.spending s ORDER BY email"))
    print(await conn.fetch("SELECT relname, relkind, relnatts FROM pg_class WHERE oid = $1::regclass", "pg_class"))

    await conn.execute("CREATE TABLE copies (LIKE every_type)")
    placeholders = ", ".join(f"${n + 1}" for n in range(len(rows[0])))
    await conn.executemany(f"INSERT INTO copies VALUES ({placeholders})", [tuple(row) for row in rows])
    print(await conn.copy_records_to_table("copies", records=rows))
    print(await conn.fetch("SELECT c::text, count(*) FROM copies c GROUP BY 1 ORDER BY 1"))

    async with conn.transaction(isolation="repeatable_read"):
        print([row["id"] async for row in conn.cursor("SELECT id FROM shop.orders ORDER BY id", prefetch=7)][-3:])
        cursor = await conn.cursor("SELECT id FROM shop.orders ORDER BY id")
        print(await cursor.forward(10), await cursor.fetchrow())
        try:
            async with conn.transaction():
                await conn.execute("DELETE FROM copies")
                await conn.execute("INSERT INTO shop.customers (email) VALUES ($1)", "a@example.com")
        except asyncpg.UniqueViolationError as error:
            print(error.sqlstate, error.message, error.detail, error.constraint_name)

    # A cached statement whose result changes is prepared again.
    for change in ("ADD extra int DEFAULT 7", "DROP extra"):
        await conn.execute(f"ALTER TABLE copies {change}")
        print([len(row) for row in await conn.fetch("SELECT * FROM copies")])
    try:
        await conn.execute("SELECT pg_sleep(60)", timeout=0.2)
    except TimeoutError:
        print("cancelled", await conn.fetchval("SELECT 1"))


asyncio.run(main())
