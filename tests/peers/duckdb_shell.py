"""Runs SQL on the DuckDB database named by the argument: one JSON line in, one out."""

import json
import sys
import time
from importlib.resources import files

import duckdb


def answer(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, object]:
    # The clock stops at Arrow batches, so Python's objects do not count against DuckDB.
    start = time.perf_counter_ns()
    try:
        table = connection.execute(sql).to_arrow_table()
    except duckdb.Error as error:
        return {"error": str(error)}
    elapsed = time.perf_counter_ns() - start
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return {"elapsed": elapsed, "rows": [["NULL" if v is None else str(v) for v in row] for row in rows]}


def main() -> None:
    path, mode = sys.argv[1:]
    connection = duckdb.connect(path, read_only=mode == "read", config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    for name in ("tpch", "tpcds"):
        extension = files(f"duckdb_extension_{name}") / f"extensions/v{duckdb.__version__}/{name}.duckdb_extension"
        connection.load_extension(str(extension))
    for line in sys.stdin:
        print(json.dumps(answer(connection, json.loads(line))), flush=True)
    connection.close()


if __name__ == "__main__":
    main()
