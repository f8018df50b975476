from django.contrib.postgres.fields import HStoreField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.operations import HStoreExtension, TrigramExtension
from django.db import migrations, models
from django.db.models.functions import Lower


def add_books(apps, _):
    book = apps.get_model("library", "Book")
    book.objects.bulk_create(book(title=title, facts={"by": title}) for title in ("One", "Two"))
    assert book.objects.filter(facts__by="One", title__trigram_similar="one").count() == 1


class Migration(migrations.Migration):
    dependencies = [("auth", "0012_alter_user_first_name_max_length")]  # noqa: RUF012
    operations = (
        HStoreExtension(),
        TrigramExtension(),
        migrations.CreateModel(
            "Book",
            [
                ("id", models.AutoField(primary_key=True)),
                ("name", models.CharField(max_length=20)),
                ("facts", HStoreField()),
            ],
        ),
        migrations.RenameField("Book", "name", "title"),
        migrations.AlterField("Book", "id", models.BigAutoField(primary_key=True)),
        migrations.AlterField("Book", "title", models.TextField(unique=True)),
        migrations.AddField("Book", "owner", models.ForeignKey("auth.User", models.SET_NULL, null=True)),
        migrations.AddIndex("Book", GinIndex(fields=["title"], name="similar", opclasses=["gin_trgm_ops"])),
        migrations.AddConstraint("Book", models.UniqueConstraint(Lower("title"), name="one_title")),
        migrations.RunPython(add_books, migrations.RunPython.noop),
    )
