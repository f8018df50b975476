"""Writes columnar files into the current directory, or with "read" prints Pimento's as its peers see them."""

import datetime as dt
import decimal
import sys
import uuid
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import vortex

ROWS = 30000


def write_types() -> None:
    moment = dt.datetime(2024, 2, 29, 1, 2, 3, tzinfo=dt.UTC)
    columns: dict[str, tuple[Any, Any]] = {
        "i8": (-128, pa.int8()),
        "u8": (255, pa.uint8()),
        "u16": (65535, pa.uint16()),
        "u32": (2**32 - 1, pa.uint32()),
        "u64": (2**64 - 1, pa.uint64()),
        "half": (-1.5, pa.float16()),
        "d9": (decimal.Decimal("-1.25"), pa.decimal128(9, 2)),
        "d60": (decimal.Decimal("-1" + "0" * 50 + ".5"), pa.decimal256(60, 1)),
        "ms": (moment, pa.timestamp("ms", "UTC")),
        "ns": (1_000_001_500, pa.timestamp("ns")),
        "t32": (dt.time(1, 2, 3), pa.time32("ms")),
        "t64": (dt.time(1, 2, 3, 4), pa.time64("ns")),
        "day": (dt.date(1969, 12, 31), pa.date32()),
        "id": (uuid.UUID(int=2**127).bytes, pa.uuid()),
        "nothing": (None, pa.null()),
        "list": ([1, None], pa.list_(pa.int32())),
        "lists": ([[1], [], None], pa.list_(pa.list_(pa.int32()))),
        "struct": (
            {"a": [{"b": 'x"'}], "t": moment},
            pa.struct({"a": pa.list_(pa.struct({"b": pa.string()})), "t": pa.timestamp("us", "UTC")}),
        ),
        "map": ([(1, 2.5), (2, None)], pa.map_(pa.int32(), pa.float64())),
    }
    table = pa.table({name: pa.array([value, None], of) for name, (value, of) in columns.items()})
    pq.write_table(table, "types.parquet", row_group_size=1)
    vortex.io.write(table, "types.vortex")
    far = pa.array([dt.date(9999, 12, 31), dt.date(1500, 1, 1)]).cast(pa.timestamp("us"))
    pq.write_table(pa.table({"t": far}), "int96.parquet", use_deprecated_int96_timestamps=True)
    duckdb.sql(
        """COPY (SELECT INTERVAL '14 months 3 days 4.5 seconds' AS i, 'b'::ENUM('a', 'b') AS e, '{"a": 1}'::JSON AS j,
        'infinity'::DATE AS d, 1.5::DECIMAL(30, 2) AS n, [uuid '00000000-0000-0000-0000-000000000001'] AS l,
        MAP {'k': [1]} AS m) TO 'duck.parquet'"""
    )


def write_encodings() -> None:
    query = f"""SELECT g::INT AS id, (g * 7919 % 1000 - 500) * 9000000000000000 AS big, g / 8 AS x,
        CASE WHEN g % 7 > 0 THEN 'name number ' || g % 50 END AS name, md5(g::TEXT) AS hash,
        CASE WHEN g % 11 > 0 THEN g % 3 = 0 END AS flag, CASE WHEN g % 5 > 0 THEN [g, NULL] END AS list
        FROM range(1, {ROWS + 1}) t(g)"""
    table = duckdb.sql(query).to_arrow_table()
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        for version in ["1.0", "2.0"]:
            pq.write_table(
                table,
                f"rows_{codec}{version}.parquet",
                compression=codec,
                data_page_version=version,
                data_page_size=5000,
                dictionary_pagesize_limit=20000,
                row_group_size=17000,
            )
    for strings, numbers in [
        ("DELTA_BYTE_ARRAY", "DELTA_BINARY_PACKED"),
        ("DELTA_LENGTH_BYTE_ARRAY", "BYTE_STREAM_SPLIT"),
    ]:
        encodings = {"id": numbers, "big": numbers, "x": "BYTE_STREAM_SPLIT", "name": strings, "hash": strings}
        pq.write_table(table, f"rows_{strings}.parquet", use_dictionary=False, column_encoding=encodings)
    for version in ["V1", "V2"]:
        duckdb.sql(f"COPY ({query}) TO 'rows_duck{version}.parquet' (PARQUET_VERSION {version})")
    vortex.io.write(table, "rows_python.vortex")


def read() -> None:
    for table in [
        pq.read_table("ours.parquet"),
        duckdb.sql("FROM 'ours.parquet'").to_arrow_table(),
        vortex.open("ours.vortex").to_arrow().read_all(),
    ]:
        print("|".join(str(value) for value in table.to_pylist()[0].values()))


if sys.argv[1:] == ["read"]:
    read()
else:
    write_types()
    write_encodings()
