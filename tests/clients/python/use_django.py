import datetime
import decimal
import os
import uuid

import django
from django.conf import settings
from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.fields import ArrayField
from django.core.management import call_command
from django.db import IntegrityError, connection, models, transaction
from django.db.models import F, Sum, Window
from django.db.models.functions import Rank, TruncMonth

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}},
    INSTALLED_APPS=["django.contrib.postgres"],
    TIME_ZONE="Europe/Paris",
)
django.setup()


class Author(models.Model):
    email = models.EmailField(unique=True, db_comment="Where to write")

    class Meta:
        app_label = "library"


class Book(models.Model):
    author = models.ForeignKey(Author, models.CASCADE)
    title = models.CharField(max_length=50, db_index=True)
    pages = models.PositiveIntegerField(db_default=10)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    published = models.DateTimeField()
    reading = models.DurationField(default=datetime.timedelta(hours=30))
    key = models.UUIDField(default=uuid.UUID(int=7))
    origin = models.GenericIPAddressField(default="10.0.0.1")
    cover = models.BinaryField(default=b"\x00\xff")
    details = models.JSONField(default=dict)
    tags = ArrayField(models.CharField(max_length=10), default=list)

    class Meta:
        app_label = "library"
        constraints = (models.UniqueConstraint(fields=["author", "title"], name="one_title"),)


with connection.schema_editor() as editor:
    editor.create_model(Author)
    editor.create_model(Book)
call_command("inspectdb", "every_type", "library_author", "library_book")
with connection.cursor() as cursor:
    print(sorted(connection.introspection.get_table_list(cursor)))
    print(sorted(connection.introspection.get_constraints(cursor, "library_book").items()))
    print(connection.introspection.get_sequences(cursor, "library_book"))
    cursor.execute("SELECT * FROM every_type ORDER BY id")
    print(cursor.fetchall())

author = Author.objects.create(email="a@example.com")
start = datetime.datetime(2024, 1, 31, 23, 30, tzinfo=datetime.UTC)
for extra in ({}, {"pages": 300}):
    Book.objects.bulk_create(
        Book(
            author=author,
            title=f"Book {n} {len(extra)}",
            price=decimal.Decimal(n) / 4,
            published=start + datetime.timedelta(days=20 * n),
            details={"rank": n, "by": ["x"]},
            tags=["a", str(n)],
            **extra,
        )
        for n in range(4)
    )
books = Book.objects.order_by("id")
print(books.values()[0])
print(list(books.filter(details__rank__gt=1, tags__contains=["a"], title__icontains="book").values_list("id")))
print(list(books.filter(details__has_key="by", tags__len=2, published__year=2024).values_list("details__by__0")))
months = Book.objects.values(month=TruncMonth("published")).order_by("month")
print(list(months.annotate(Sum("price"), ids=ArrayAgg("id", order_by="-id"))))
print(list(books.annotate(rank=Window(Rank(), order_by=F("price").desc())).filter(rank__lte=3).values_list("id")))
print([book.id for book in books.iterator(chunk_size=3)])

try:
    with transaction.atomic():
        print(len(books.select_for_update(skip_locked=True)), books.update(pages=F("pages") + 1))
        Book.objects.create(author_id=99, title="Lost", price=1, published=start)
        print("the foreign key waits for the commit")
except IntegrityError as error:
    print(error)
print(books.aggregate(Sum("pages")), books.filter(author__email__endswith=".com").delete())
