"""Makes the tests' Iceberg tables. Each line of input is a JSON string of Python, and gets back what that prints."""

import contextlib
import datetime as dt
import io
import json
import os
import sys
import traceback
import uuid
from decimal import Decimal

import iceberg_writer
import pyarrow as pa
import pyarrow.parquet as pq
from iceberg_writer import append, as_hadoop, commit, create, data_files, delete_file, equalities, positions, table
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
)
from pyiceberg.transforms import parse_transform
from pyiceberg.typedef import Record
from pyiceberg.types import (
    BinaryType,
    BooleanType,
    DateType,
    DecimalType,
    DoubleType,
    FixedType,
    FloatType,
    IntegerType,
    ListType,
    LongType,
    MapType,
    NestedField,
    StringType,
    StructType,
    TimestampType,
    TimestamptzType,
    TimeType,
    UUIDType,
)

INT, LONG, STRING, NAN = IntegerType(), LongType(), StringType(), float("nan")
EVERY_TYPE = dict(
    id=INT,
    flag=BooleanType(),
    big=LONG,
    single=FloatType(),
    wide=DoubleType(),
    price=DecimalType(9, 2),
    huge=DecimalType(38, 4),
    day=DateType(),
    clock=TimeType(),
    moment=TimestampType(),
    instant=TimestamptzType(),
    name=STRING,
    key=UUIDType(),
    code=FixedType(2),
    blob=BinaryType(),
    list=ListType(101, LONG, False),
    map=MapType(102, INT, 103, STRING, False),
    point=StructType(
        NestedField(104, "x", DoubleType(), required=True), NestedField(105, "tags", ListType(106, STRING, False))
    ),
)


def make_types() -> None:
    create("types", EVERY_TYPE, required=["id"])
    append(
        "types",
        (
            1,
            True,
            -(2**63),
            1.5,
            NAN,
            Decimal("-1.25"),
            Decimal("9" * 34 + ".0001"),
            dt.date(1969, 12, 31),
            dt.time(1, 2, 3, 4),
            dt.datetime(1969, 12, 31, 23, 59, 59, 999999),
            dt.datetime(2024, 2, 29, 1, tzinfo=dt.UTC),
            "é",
            uuid.UUID(int=2**127).bytes,
            b"ab",
            b"\0",
            [1, None],
            [(1, "a"), (2, None)],
            {"x": 0.5, "tags": ["t"]},
        ),
        (2,) + (None,) * 17,
    )
    create("written", EVERY_TYPE, required=["id"])
    as_hadoop("written")


def make_evolved() -> None:
    point = StructType(NestedField(101, "x", FloatType()), NestedField(102, "y", INT), NestedField(103, "gone", STRING))
    create(
        "evolved",
        dict(
            id=INT,
            a=STRING,
            b=STRING,
            ratio=FloatType(),
            price=DecimalType(5, 2),
            old=INT,
            point=point,
            list=ListType(104, INT, False),
        ),
        [("truncate[10]", "id")],
    )
    append("evolved", (1, "a1", "b1", 0.1, Decimal("1.50"), 7, {"x": 0.1, "y": 2, "gone": "g"}, [1]))
    with table("evolved").update_schema() as change:
        change.rename_column("a", "c").delete_column("old").rename_column("point.y", "z").delete_column("point.gone")
        for column, kind in {
            "id": LONG,
            "ratio": DoubleType(),
            "price": DecimalType(20, 2),
            "point.x": DoubleType(),
            "list.element": LONG,
        }.items():
            change.update_column(column, kind)
    table("evolved").update_schema().rename_column("b", "a").add_column("old", INT).add_column(
        ("point", "y"), STRING
    ).commit()
    table("evolved").update_spec().remove_field("p0").add_identity("a").commit()
    append("evolved", (2**40, "c2", "a2", 0.1, Decimal("1" * 18 + ".25"), {"x": 1, "z": 3, "y": "new"}, [2**40], 8))


def make_imported() -> None:
    """Its file has no field IDs, and its column has been renamed since."""
    t = create("imported", dict(id=LONG, name=STRING))
    pq.write_table(pa.table({"name": ["a", "b"], "id": pa.array([1, 2], pa.int32())}), "plain.parquet")
    t.add_files([f"file://{os.getcwd()}/plain.parquet"])
    t.update_schema().rename_column("name", "label").commit()
    create("first_format", dict(id=INT), [("identity", "id")], properties={"format-version": "1"})
    append("first_format", (1,), (2,))
    as_hadoop("first_format")
    create("empty", dict(id=INT))


PRUNED = dict(
    id=INT, n=LONG, moment=TimestampType(), day=DateType(), name=STRING, price=DecimalType(9, 2), x=DoubleType()
)
SPECS = {
    "by_bucket": [("bucket[4]", "n"), ("bucket[2]", "name"), ("bucket[2]", "price")],
    "by_time": [("day", "moment"), ("year", "day")],
    "by_hour": [("hour", "moment"), ("month", "day")],
    "by_prefix": [("truncate[2]", "name"), ("truncate[10]", "n"), ("truncate[50]", "price")],
    "by_value": [("identity", "price"), ("identity", "name"), ("identity", "day"), ("identity", "moment")],
}


def make_pruned() -> None:
    rows = [
        (1, -11, dt.datetime(1969, 12, 31, 12, 30), dt.date(1969, 12, 31), "", Decimal("-0.01"), NAN),
        (2, 0, dt.datetime(1970, 1, 1), dt.date(1970, 1, 1), "a/b=c", Decimal("0.00"), -0.0),
        (
            3,
            9,
            dt.datetime(2024, 1, 31, 23, 59, 59, 999999),
            dt.date(2024, 1, 31),
            "éé" + "z" * 40,
            Decimal("1.49"),
            1.5,
        ),
        (4, 10, dt.datetime(2024, 2, 1), dt.date(2024, 2, 1), "éé", Decimal("1.50"), float("inf")),
        (5, None, None, None, None, None, None),
        (6, 2**40, dt.datetime(2024, 2, 1, 1), dt.date(2025, 1, 1), "b", Decimal("-128.00"), -1.0),
    ]
    create("by_statistics", PRUNED)
    for pair in (rows[:2], rows[2:4], rows[4:5], rows[5:]):
        append("by_statistics", *pair)
    for name, spec in SPECS.items():
        for prefix in ("", "our_"):
            create(prefix + name, PRUNED, spec, properties={"write.metadata.metrics.default": "none"})
        append(name, *rows[:2])
        append(name, *rows[2:])
        as_hadoop("our_" + name)


def make_deletes() -> None:
    t = create("by_position", dict(id=INT), properties={"write.parquet.row-group-limit": "5000"})
    [first], [second], [third] = (
        data_files(t, *[(i,) for i in ids]) for ids in (range(20000), range(20000, 20003), range(30000, 30002))
    )
    commit(t, [first, second])
    commit(
        t,
        [third],
        [
            positions(
                t,
                [(first.file_path, p) for p in (0, 4096, 4999, 5000, 19999)]
                + [(second.file_path, 1), (third.file_path, 0)],
            )
        ],
    )

    t = create("by_equality", dict(id=INT, region=STRING, tag=STRING, x=DoubleType()))
    t.update_spec().add_identity("region").commit()
    append(
        "by_equality",
        (1, "eu", "a", 1.0),
        (1, "us", "a", 1.0),
        (2, "eu", None, 1.0),
        (2, "eu", "", 1.0),
        (3, "us", "b", NAN),
        (4, None, "c", 0.0),
        (5, "us", "d", 2.0),
    )
    t = table("by_equality")
    commit(
        t,
        data_files(t, (1, "eu", "upserted", 1.0)),
        [equalities(t, "id", [(1,)], ["eu"]), equalities(t, "tag id", [(None, 2)], ["eu"])],
    )
    commit(t, deletes=[equalities(t, "x", [(NAN,), (-0.0,)], spec_id=0), equalities(t, "id", [(5,)], spec_id=0)])
    append("by_equality", (5, "us", "again", NAN))
    table("by_equality").update_schema().delete_column("x").rename_column("tag", "label").update_column(
        "id", LONG
    ).commit()

    t = create("by_nested", dict(id=INT, point=StructType(NestedField(101, "x", INT))))
    append("by_nested", (1, {"x": 1}))
    t = table("by_nested")
    commit(
        t,
        deletes=[
            delete_file(
                t,
                t.schema().select("point.x"),
                [({"x": 1},)],
                (),
                None,
                content=DataFileContent.EQUALITY_DELETES,
                equality_ids=[t.schema().find_field("point.x").field_id],
            )
        ],
    )
    t = create("in_orc", dict(id=INT))
    commit(
        t,
        [
            DataFile.from_args(
                content=DataFileContent.DATA,
                file_path=t.location() + "/a.orc",
                file_format=FileFormat.ORC,
                partition=Record(),
                record_count=1,
                file_size_in_bytes=1,
            )
        ],
    )


def make_writable() -> None:
    create(
        "by_everything",
        EVERY_TYPE,
        [
            ("identity", column)
            for column, kind in EVERY_TYPE.items()
            if kind.is_primitive and column not in ("id", "huge")
        ],
        properties={"write.metadata.metrics.default": "none"},
    )
    create("large", dict(id=INT, note=STRING))
    create("shared", dict(id=INT))
    create("upgraded", dict(id=INT, part=INT), [("identity", "part")], properties={"format-version": "1"})
    append("upgraded", (1, 5), (2, 5))
    table("upgraded").update_spec().remove_field("p0").commit()
    table("upgraded").transaction().upgrade_table_version(2).commit_transaction()
    table("upgraded").update_sort_order().asc("id", parse_transform("bucket[2]")).desc(
        "id", parse_transform("identity")
    ).commit()
    create("unpartitioned", dict(id=INT, gone=STRING), [("identity", "gone")])
    append("unpartitioned", (1, "a"), (2, "a"))
    table("unpartitioned").update_spec().remove_field("p0").commit()
    table("unpartitioned").update_schema().delete_column("gone").commit()
    for name in ("unpartitioned", "by_everything", "large", "shared", "upgraded", "evolved"):
        as_hadoop(name)


for line in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(json.loads(line), vars(iceberg_writer) | globals())
            failure = ""
        except Exception:
            failure = traceback.format_exc()
    print(json.dumps({"Output": printed.getvalue().rstrip("\n"), "Failure": failure}), flush=True)
