"""Runs SQL on DuckDB or DataFusion, as the arguments say: one JSON line in, one out."""

import json
import sys
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow

Engine = Callable[[str], pyarrow.Table]


def answer(engine: Engine, sql: str) -> dict[str, object]:
    # The clock stops at Arrow batches, so Python's objects do not count against the engine.
    start = time.perf_counter_ns()
    try:
        table = engine(sql)
    except Exception as error:  # DataFusion raises the base class
        return {"error": str(error)}
    elapsed = time.perf_counter_ns() - start
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return {"elapsed": elapsed, "rows": [["NULL" if v is None else str(v) for v in row] for row in rows]}


def open_duckdb(path: str, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(path, read_only=read_only, config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    for name in ("tpch", "tpcds"):
        extension = files(f"duckdb_extension_{name}") / f"extensions/v{duckdb.__version__}/{name}.duckdb_extension"
        connection.load_extension(str(extension))
    return connection


def open_datafusion(directory: str) -> Engine:
    import datafusion  # it takes a second, and most runs do not need it

    context = datafusion.SessionContext()
    for path in Path(directory).glob("*.parquet"):
        context.register_parquet(path.stem, str(path))
    return lambda sql: context.sql(sql).to_arrow_table()


def serve(engine: Engine) -> None:
    for line in sys.stdin:
        print(json.dumps(answer(engine, json.loads(line))), flush=True)


def main() -> None:
    path, mode = sys.argv[1:]
    if mode == "datafusion":
        serve(open_datafusion(path))
        return
    with open_duckdb(path, read_only=mode == "read") as connection:
        serve(lambda sql: connection.execute(sql).to_arrow_table())


if __name__ == "__main__":
    main()
