"""The reference's side of the interoperability tests: peer.py COMMAND PATH..."""

import decimal
import math
import random
import sys
from collections.abc import Iterator
from importlib.resources import files

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import vortex as vx
import vortex.expr as ve

OPERATORS = {"equal": ve.eq, "not_equal": ve.not_eq, "less": ve.lt, "greater_equal": ve.gt_eq}


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_file(path, table.schema) as out:
        out.write_table(table)


def read(source: str, arrow: str) -> None:
    """Saves what the reference reads from a Vortex file as an Arrow file."""
    save(vx.open(source).to_arrow().read_all(), arrow)


def filters(source: str) -> None:
    """Checks filtered reads, which use zones and encoded data, against Arrow's."""
    file = vx.open(source)
    table, rng, wrong = file.to_arrow().read_all(), random.Random(1), []
    for name in table.column_names:
        for label, expr, want in predicates(table.select([name]), rng):
            got = file.to_arrow([name], expr=expr).read_all().num_rows
            if got != want:
                wrong.append(f"{name} {label}: {got} rows, want {want}")
    if wrong:
        sys.exit("\n".join(wrong))


def predicates(table: pa.Table, rng: random.Random) -> Iterator[tuple[str, ve.Expr, int]]:
    """Yields predicates on a table's only column, with the rows that each matches."""
    field, column = table.field(0), table.column(0)
    target, kind = ve.column(field.name), field.type
    yield "is null", ve.is_null(target), column.null_count
    if pa.types.is_nested(kind) or pa.types.is_float16(kind) or column.null_count == len(column):
        return
    if isinstance(kind, pa.BaseExtensionType):
        column = column.cast(kind.storage_type)
    elif pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        column = column.cast(pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary())
    rows, floating = pc.indices_nonzero(pc.is_valid(column)), pa.types.is_floating(kind)
    for operator, apply in OPERATORS.items():
        row = rng.choice(rows).as_py()
        value = column[row]
        if floating and (math.isnan(value.as_py()) or value.as_py() == 0):
            continue  # the reference orders NaN and -0, and Arrow does not
        want = pc.sum(getattr(pc, operator)(column, value)).as_py()
        if floating and operator == "greater_equal":
            want += pc.sum(pc.is_nan(column)).as_py()
        one_row = vx.array(table.slice(row, 1).to_struct_array().combine_chunks())
        assert isinstance(one_row, vx.StructArray)
        scalar = one_row.field(field.name).scalar_at(0)
        yield f"{operator} {value}", apply(target, ve.literal(scalar.dtype, scalar)), want
        if pa.types.is_string_view(kind):
            pattern = rng.choice(["%{}%", "{}%"]).format(value.as_py()[: rng.randrange(1, 12)])
            yield f"like {pattern}", ve.like(target, pattern), pc.sum(pc.match_like(column, pattern)).as_py()


def rewrite(source: str, target: str, mode: str) -> None:
    """Writes a Vortex file's rows again with the reference's writer."""
    options = vx.io.VortexWriteOptions.default()
    if mode == "compact":
        options = vx.io.VortexWriteOptions.compact()
    elif mode != "default":
        options = options.with_edition(mode)
    options.write(vx.open(source).to_arrow().read_all(), target)


def foreign(target: str, arrow: str) -> None:
    """Writes types and data that only the reference's writer produces."""
    rng, n = random.Random(2), 150_000
    rows = range(n)
    table = pa.table(
        {
            "map": pa.array(
                [None if i % 7 == 0 else [(f"k{j}", i) for j in range(i % 3)] for i in rows],
                pa.map_(pa.string(), pa.int32()),
            ),
            "lists": pa.array([[[f"s{i % 50}"] * (i % 3), None] for i in rows]),
            "same_list": pa.array([[1, 2, 3]] * n),
            "same_struct": pa.array([{"a": 1, "b": "x"}] * n),
            "real": pa.array([rng.gauss(0, 1) if i % 11 else None for i in rows]),
            "real32": pa.array([rng.random() * 1e-20 for _ in rows], pa.float32()),
            "runs": pa.array([hash((i // 5, 1)) for i in rows]),
            "float_runs": pa.array([math.sin(i // 6) for i in rows]),
            "zigzag": pa.array([rng.randint(-9, 9) if i % 999 else -(2**50) for i in rows]),
            "huge": pa.array([decimal.Decimal(rng.getrandbits(200)) for _ in rows], pa.decimal256(70, 0)),
            "nanos": pa.array([i * 10**9 + 5 for i in rows], pa.timestamp("ns", "Europe/Paris")),
            "millis": pa.array([i % 86400 for i in rows], pa.time32("ms")),
            "date64": pa.array([i * 86400000 for i in rows], pa.date64()),
            "many_entries": pa.array([f"entry number {rng.randrange(100) + i // 2 * (i > 9000)}" for i in rows]),
        }
    )
    for length in (5, 9, 30):
        for bits, kind in ((7, pa.uint8()), (31, pa.int32()), (23, pa.float32())):
            values = [rng.getrandbits(bits) if rng.random() < 0.95 else None for _ in rows]
            table = table.append_column(f"runs_{length}_{bits}", pa.array([values[i // length] for i in rows], kind))
    vx.io.write(table, target)
    save(table, arrow)


def bare(target: str) -> None:
    """Writes a file whose root is not a struct."""
    vx.io.write(vx.array([7, None, 9]), target)


def tpch(directory: str, scale: str) -> None:
    """Writes each TPC-H table with the reference's writer."""
    extension = files("duckdb_extension_tpch") / f"extensions/v{duckdb.__version__}/tpch.duckdb_extension"
    db = duckdb.connect()
    db.execute(f"LOAD '{extension}'; CALL dbgen(sf = {float(scale)})")
    for (name,) in db.execute("SHOW TABLES").fetchall():
        vx.io.write(db.execute(f"FROM {name}").to_arrow_table(), f"{directory}/{name}.vortex")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
