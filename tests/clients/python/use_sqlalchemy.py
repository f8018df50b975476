import enum

import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql


class Format(enum.Enum):
    paper = 1
    audio = 2


class Base(orm.DeclarativeBase):
    pass


class Author(Base):
    __tablename__ = "authors"
    id = orm.mapped_column(sa.Integer, primary_key=True)
    email = orm.mapped_column(sa.String(100), unique=True, nullable=False, comment="Where to write")
    books = orm.relationship("Book", order_by="Book.id")


class Book(Base):
    __tablename__ = "books"
    __table_args__ = (sa.CheckConstraint("price >= 0", name="priced"), sa.Index("by_format", "format", "price"))
    id = orm.mapped_column(sa.BigInteger, sa.Identity(start=10), primary_key=True)
    author_id = orm.mapped_column(sa.ForeignKey("authors.id", ondelete="CASCADE"))
    format = orm.mapped_column(sa.Enum(Format), server_default="paper")
    price = orm.mapped_column(sa.Numeric(8, 2))
    details = orm.mapped_column(postgresql.JSONB)
    tags = orm.mapped_column(postgresql.ARRAY(sa.Text))


engine = sa.create_engine("postgresql+psycopg://")
for _ in range(2):
    Base.metadata.create_all(engine)

inspector = sa.inspect(engine)
print(inspector.get_schema_names(), inspector.get_enums(schema="*"), inspector.get_domains())
for schema in ("public", "shop"):
    views = sorted(inspector.get_view_names(schema))
    print(sorted(inspector.get_sequence_names(schema)), [inspector.get_view_definition(v, schema) for v in views])
    for table in sorted(inspector.get_table_names(schema)) + views:
        print(table, *inspector.get_columns(table, schema), sep="\n")
        for part in "pk_constraint foreign_keys indexes unique_constraints check_constraints table_comment".split():  # noqa: SIM905
            print(getattr(inspector, f"get_{part}")(table, schema))

every_type = sa.Table("every_type", sa.MetaData(), autoload_with=engine)
with engine.begin() as conn:
    rows = conn.execute(every_type.select().order_by("id")).mappings().all()
    print(rows)
    conn.execute(every_type.insert(), [{**row, "id": row["id"] + 10} for row in rows])
    print(conn.scalars(sa.text("SELECT e::text FROM every_type e ORDER BY id")).all())

with orm.Session(engine) as session:
    books = [Book(price=n, details={"rank": n, "by": ["x"]}, tags=["a", str(n)]) for n in range(5)]
    session.add(Author(email="a@example.com", books=books))
    session.commit()
    print([(book.id, book.format, book.price) for book in books])
    try:
        with session.begin_nested():
            session.add(Book(price=-1))
    except sa.exc.IntegrityError as error:
        print(error.orig.sqlstate, error.orig.diag.constraint_name)
    upsert = postgresql.insert(Author).values([{"email": "a@example.com"}, {"email": "b@example.com"}])
    upsert = upsert.on_conflict_do_update(index_elements=["email"], set_={"email": upsert.excluded.email})
    print(session.execute(upsert.returning(Author.id, sa.literal_column("xmax = 0"))).all())
    ranked = sa.select(
        Book.id, Book.details["by"][0].astext, Book.tags[2], sa.func.sum(Book.price).over(order_by=Book.id)
    )
    print(session.execute(ranked.where(Book.details["rank"].as_integer() > 1, Book.tags.contains(["a"]))).all())
    session.rollback()
    print([len(a.books) for a in session.scalars(sa.select(Author).options(orm.selectinload(Author.books)))])

Base.metadata.drop_all(engine)
print(sorted(sa.inspect(engine).get_table_names()))
