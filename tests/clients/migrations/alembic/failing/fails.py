from alembic import op

revision = "fails"
down_revision = "reshape"


def upgrade():
    op.drop_table("titles")
    op.create_unique_constraint(None, "authors", ["active"])
