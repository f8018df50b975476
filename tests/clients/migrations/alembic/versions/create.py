import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "create"
down_revision = None


def upgrade():
    authors = op.create_table(
        "authors",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("mail", sa.String(50)),
    )
    books = op.create_table(
        "books",
        sa.Column("id", sa.BigInteger, sa.Identity(start=10), primary_key=True),
        sa.Column("author_id", sa.Integer),
        sa.Column("format", sa.Enum("paper", "audio", name="format"), server_default="paper"),
        sa.Column("price", sa.Text),
        sa.Column("tags", postgresql.ARRAY(sa.Text)),
    )
    op.bulk_insert(authors, [{"mail": "a@example.com"}, {"mail": "b@example.com"}])
    op.bulk_insert(books, [{"author_id": 1, "price": "9.5", "tags": ["a"]}])


def downgrade():
    op.drop_table("books")
    op.drop_table("authors")
    sa.Enum(name="format").drop(op.get_bind())
