import sqlalchemy as sa
from alembic import context
from sqlalchemy.dialects import postgresql

# What the migrations must end with.
metadata = sa.MetaData()
sa.Table(
    "authors",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("email", sa.String(200), nullable=False, unique=True, comment="Where to write"),
    sa.Column("active", sa.Boolean, server_default=sa.true(), nullable=False),
    sa.Index("by_lower_email", sa.text("lower(email)"), unique=True, postgresql_where=sa.text("active")),
)
sa.Table(
    "titles",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(start=10), primary_key=True),
    sa.Column("author_id", sa.ForeignKey("authors.id", name="written_by", ondelete="CASCADE")),
    sa.Column("format", sa.Enum("paper", "audio", name="format"), server_default="paper"),
    sa.Column("price", sa.Numeric(8, 2)),
    sa.Column("details", postgresql.JSONB, server_default=sa.text("'{}'::jsonb")),
    sa.Column("tags", postgresql.ARRAY(sa.Text)),
    sa.Index("by_tags", "tags", postgresql_using="gin"),
    comment="What is in print",
)

with sa.create_engine("postgresql+psycopg://").connect() as connection:
    context.configure(connection=connection, target_metadata=metadata, compare_server_default=True)
    with context.begin_transaction():
        context.run_migrations()
