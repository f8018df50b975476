import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "reshape"
down_revision = "create"


def upgrade():
    op.alter_column(
        "authors", "mail", new_column_name="email", type_=sa.String(200), nullable=False, comment="Where to write"
    )
    op.add_column("authors", sa.Column("active", sa.Boolean, server_default=sa.true(), nullable=False))
    op.create_unique_constraint(None, "authors", ["email"])
    op.create_index(
        "by_lower_email", "authors", [sa.text("lower(email)")], unique=True, postgresql_where=sa.text("active")
    )
    op.rename_table("books", "titles")
    op.alter_column("titles", "price", type_=sa.Numeric(8, 2), postgresql_using="price::numeric")
    op.add_column("titles", sa.Column("details", postgresql.JSONB, server_default=sa.text("'{}'::jsonb")))
    op.create_foreign_key("written_by", "titles", "authors", ["author_id"], ["id"], ondelete="CASCADE")
    op.create_table_comment("titles", "What is in print")
    with op.get_context().autocommit_block():
        op.create_index("by_tags", "titles", ["tags"], postgresql_using="gin", postgresql_concurrently=True)


def downgrade():
    op.drop_index("by_tags")
    op.drop_table_comment("titles")
    op.drop_constraint("written_by", "titles")
    op.drop_column("titles", "details")
    op.alter_column("titles", "price", type_=sa.Text)
    op.rename_table("titles", "books")
    op.drop_constraint("authors_email_key", "authors")
    op.drop_column("authors", "active")
    op.alter_column("authors", "email", new_column_name="mail", type_=sa.String(50), nullable=True, comment=None)
