const { DataTypes, Sequelize } = require("sequelize");
const { SequelizeStorage, Umzug } = require("umzug");

const { PGHOST, PGPORT, PGUSER, PGDATABASE } = process.env;
const sequelize = new Sequelize(`postgres://${PGUSER}@${PGHOST}:${PGPORT}/${PGDATABASE}`, { logging: false });
const schema = sequelize.getQueryInterface();
const id = { type: DataTypes.INTEGER, primaryKey: true, autoIncrement: true };
const atomically = (work) => () => sequelize.transaction((transaction) => work({ transaction }));

const migrations = [
  {
    name: "create",
    up: atomically(async (options) => {
      await schema.createTable("authors", { id, mail: DataTypes.STRING(50), plan: DataTypes.ENUM("free", "paid") }, options);
      await schema.createTable("books", { id, tags: DataTypes.ARRAY(DataTypes.TEXT), pages: DataTypes.RANGE(DataTypes.INTEGER) }, options);
      await schema.bulkInsert("authors", [{ mail: "a@example.com", plan: "free" }], options);
    }),
    async down() {
      await schema.dropTable("books");
      await schema.dropTable("authors");
      await schema.dropAllEnums();
    },
  },
  {
    name: "reshape",
    up: atomically(async (options) => {
      await schema.renameColumn("authors", "mail", "email", options);
      await schema.changeColumn("authors", "email", { type: DataTypes.TEXT, allowNull: false, unique: true }, options);
      await schema.addColumn("books", "author_id", { type: DataTypes.INTEGER, references: { model: "authors" }, onDelete: "CASCADE" }, options);
      await schema.addColumn("books", "format", { type: DataTypes.ENUM("paper", "audio"), defaultValue: "paper", comment: "As sold" }, options);
      await schema.addIndex("books", { fields: ["author_id"], where: { format: "paper" }, ...options });
    }),
    down: atomically(async (options) => {
      await schema.removeColumn("books", "format", options);
      await schema.removeColumn("books", "author_id", options);
      await schema.removeConstraint("authors", "authors_email_key", options);
      await schema.renameColumn("authors", "email", "mail", options);
    }),
  },
  {
    name: "fails",
    up: atomically(async (options) => {
      await schema.dropTable("books", options);
      await schema.addConstraint("authors", { type: "unique", fields: ["plan"], ...options });
    }),
  },
];

async function use() {
  const Author = sequelize.define("author", { email: DataTypes.TEXT, plan: DataTypes.ENUM("free", "paid") }, { timestamps: false });
  for (const email of ["a@example.com", "b@example.com"]) {
    const [author, created] = await Author.findOrCreate({ where: { email }, defaults: { plan: "free" } });
    console.log(author.toJSON(), created);
  }
  const columns = Object.entries(await schema.describeTable("books")).sort();
  console.log(JSON.stringify([columns, await schema.showIndex("books"), await schema.getForeignKeyReferencesForTable("books")], null, 1));
}

async function main(step) {
  const umzug = new Umzug({ migrations, storage: new SequelizeStorage({ sequelize }), logger: undefined });
  if (step === "down") {
    await umzug.down({ to: 0 });
  } else {
    await umzug.up({ to: step === "up" ? "reshape" : "fails" });
    await use();
  }
}

main(process.argv[2]).finally(() => sequelize.close());
