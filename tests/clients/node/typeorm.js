const { ArrayContains, DataSource, EntitySchema, ILike } = require("typeorm");

const show = (...values) => console.log(JSON.stringify(values));

const Author = new EntitySchema({
  name: "author",
  columns: {
    id: { type: "uuid", primary: true, generated: "uuid" },
    email: { type: "varchar", length: 100, unique: true, comment: "Where to write" },
    version: { type: "int", version: true },
    created: { type: "timestamptz", createDate: true, select: false },
  },
  relations: { books: { type: "one-to-many", target: "book", inverseSide: "author", cascade: true } },
});

const Book = new EntitySchema({
  name: "book",
  columns: {
    id: { type: "int", primary: true, generated: true },
    title: { type: "text", default: "untitled" },
    format: { type: "enum", enum: ["paper", "audio"], default: "paper" },
    price: { type: "numeric", precision: 8, scale: 2, default: 0 },
    details: { type: "jsonb", nullable: true },
    tags: { type: "text", array: true, default: [] },
  },
  relations: { author: { type: "many-to-one", target: "author", onDelete: "CASCADE" } },
  indices: [{ columns: ["title", "price"] }],
  checks: [{ expression: "price >= 0" }],
});

async function main() {
  const source = new DataSource({
    type: "postgres", entities: [Author, Book], synchronize: true, uuidExtension: "pgcrypto", installExtensions: false,
  });
  await source.initialize();
  show("changes still wanted", (await source.driver.createSchemaBuilder().log()).upQueries);

  const runner = source.createQueryRunner();
  const byName = (a, b) => a.name.localeCompare(b.name);
  for (const table of (await runner.getTables(["author", "book", "every_type", "shop.customers"])).sort(byName)) {
    for (const part of ["columns", "indices", "uniques", "checks", "foreignKeys"]) {
      table[part].sort(byName).forEach((item) => show(table.name, item));
    }
  }
  await runner.release();
  show(await source.query("SELECT * FROM every_type ORDER BY id"));

  const authors = source.getRepository(Author);
  const books = source.getRepository(Book);
  await authors.save({
    email: "a@example.com",
    books: [{ title: "One", price: 9.5, details: { rank: 1 }, tags: ["a", "b c"] }, { format: "audio" }],
  });
  await authors.upsert([{ email: "a@example.com" }, { email: "b@example.com" }], ["email"]);
  await source
    .transaction("SERIALIZABLE", async (manager) => {
      show((await manager.delete(Book, { format: "audio" })).affected);
      await manager.insert(Book, { price: -1 });
    })
    .catch((error) => show(error.code, error.constraint));
  const page = await authors.find({ relations: { books: true }, order: { email: "ASC" }, take: 5 });
  show(page.map((author) => [author.email, author.version, author.books.sort((a, b) => a.id - b.id)]));
  show(await books.findAndCountBy({ title: ILike("o%"), tags: ArrayContains(["b c"]) }));
  await source.dropDatabase();
  show(await source.query("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"));
  await source.destroy();
}

main();
