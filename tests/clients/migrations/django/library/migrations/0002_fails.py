from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]  # noqa: RUF012
    operations = (
        migrations.RemoveField("Book", "facts"),
        migrations.AddField("Book", "shelf", models.IntegerField(default=1, unique=True)),
    )
