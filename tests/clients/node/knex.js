const knex = require("knex")({ client: "pg", connection: {} });

const migrations = {
  "1_create": {
    async up({ schema }) {
      await schema
        .createTable("authors", (t) => {
          t.increments();
          t.uuid("token").defaultTo(knex.fn.uuid());
          t.string("mail", 50).comment("Where to write");
          t.enu("plan", ["free", "paid"], { useNative: true, enumName: "plan" }).defaultTo("free");
        })
        .createTable("books", (t) => {
          t.bigIncrements();
          t.integer("author_id").references("authors.id").onDelete("CASCADE");
          t.enu("format", ["paper", "audio"]);
          t.string("price");
          t.jsonb("details").index("by_details", "gin");
        });
    },
    down: ({ schema }) => schema.dropTable("books").dropTable("authors").raw("DROP TYPE plan"),
  },
  "2_reshape": {
    async up(db) {
      await db("authors").insert([{ mail: "a@example.com" }, { mail: "b@example.com" }]);
      await db("books").insert({ price: "9.5", details: { rank: 1 } });
      await db.schema.alterTable("authors", (t) => t.renameColumn("mail", "email"));
      await db.schema.alterTable("authors", (t) => t.unique(["email"], { predicate: db.whereNotNull("plan") }));
      await db.schema.alterTable("books", (t) => t.decimal("price", 8, 2).notNullable().defaultTo(0).alter());
      await db.schema.createMaterializedView("priced", (view) => view.as(db("books").select("id").where("price", ">", 1)));
      await db.schema.refreshMaterializedView("priced");
      console.log(await db("books").columnInfo(), await db.schema.hasColumn("authors", "mail"));
    },
    async down(db) {
      await db.schema.dropMaterializedView("priced").alterTable("books", (t) => t.string("price").alter());
      await db.schema.alterTable("authors", (t) => t.dropIndex([], "authors_email_unique").renameColumn("email", "mail"));
    },
  },
  "3_fails": {
    up: ({ schema }) => schema.dropMaterializedView("priced").alterTable("authors", (t) => t.unique(["plan"])),
    down() {},
  },
};

const step = process.argv[2];
const migrationSource = {
  getMigrations: async () => Object.keys(migrations).slice(0, step === "fail" ? 3 : 2),
  getMigrationName: (name) => name,
  getMigration: async (name) => migrations[name],
};
const done = step === "down" ? knex.migrate.rollback({ migrationSource }, true) : knex.migrate.latest({ migrationSource });
done.then(console.log).finally(() => knex.destroy());
