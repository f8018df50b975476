const { Client } = require("pg");
const Cursor = require("pg-cursor");

const show = (...values) => console.log(JSON.stringify(values));

async function main() {
  const client = new Client();
  await client.connect();
  const all = await client.query("SELECT * FROM every_type WHERE id = ANY ($1) ORDER BY id", [[1, 2]]);
  show(all.rows);
  for (const field of all.fields) {
    const { rows } = await client.query(
      "SELECT format_type($1, $2), attnotnull FROM pg_attribute WHERE attrelid = $3 AND attnum = $4",
      [field.dataTypeID, field.dataTypeModifier, field.tableID, field.columnID],
    );
    show(field.name, field.dataTypeSize, rows);
  }

  const results = await client.query("CREATE TABLE copies (LIKE every_type); SELECT 1 AS one");
  show(results.map((result) => [result.command, result.rowCount]));
  const text = `INSERT INTO copies VALUES (${all.fields.map((_, i) => `$${i + 1}`)})`;
  for (const row of all.rows) {
    await client.query({ name: "insert", text, values: Object.values(row) });
  }
  show((await client.query("SELECT c::text, to_jsonb(c) FROM copies c ORDER BY id")).rows);

  const cursor = client.query(new Cursor("SELECT id, total FROM shop.orders WHERE quantity = $1 ORDER BY id", [3]));
  show(await cursor.read(2), await cursor.read(1));
  await cursor.close();

  await client.query("BEGIN");
  show((await client.query("DELETE FROM copies")).rowCount);
  for (const failing of ["INSERT INTO shop.customers (email) VALUES (NULL)", "SELECT 1", "ROLLBACK; SELECT missing FROM copies"]) {
    await client.query(failing).catch((error) => show(error.code, error.message, error.column, error.position));
  }
  show((await client.query("SELECT count(*) FROM copies")).rows);

  const notified = new Promise((resolve) => client.on("notification", resolve));
  await client.query("LISTEN news; NOTIFY news, 'hello'");
  show((await notified).payload);
  await client.end();
}

main();
