"""Sets Superset up in SUPERSET_HOME, and drives its REST API as its own pages do."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

config = Path(os.environ["SUPERSET_HOME"], "superset_config.py")
config.write_text('SECRET_KEY = "only for this test"\nWTF_CSRF_ENABLED = False\nTALISMAN_ENABLED = False\n')
os.environ["SUPERSET_CONFIG_PATH"] = str(config)
admin = "--username admin --password admin --firstname A --lastname B --email admin@example.com"
for command in ("db upgrade", f"fab create-admin {admin}", "init"):
    subprocess.run([Path(sys.executable).with_name("superset"), *command.split()], check=True, stdout=sys.stderr)

with contextlib.redirect_stdout(sys.stderr):
    from superset.app import create_app

    browser = create_app().test_client()
browser.post("/login/", data={"username": "admin", "password": "admin"})


def call(path, body=None, *, fails=False):
    response = browser.open(f"/api/v1/{path}", method="GET" if body is None else "POST", json=body)
    assert (response.status_code >= 400) == fails, (path, response.status_code, response.text)
    return response.json


uri = "postgresql+psycopg2://{PGUSER}:{PGPASSWORD}@{PGHOST}:{PGPORT}/{PGDATABASE}".format(**os.environ)
print(call("database/test_connection/", {"sqlalchemy_uri": uri}))
database = call("database/", {"database_name": "shop", "sqlalchemy_uri": uri, "allow_dml": True})["id"]
print(sorted(call(f"database/{database}/schemas/")["result"]))
datasets = {}
for schema in ("public", "shop"):
    for table in call(f"database/{database}/tables/?q=(schema_name:{schema})")["result"]:
        name = table["value"]
        print(name, table["type"], call(f"database/{database}/table_metadata/?name={name}&schema={schema}"))
        datasets[name] = call("dataset/", {"database": database, "schema": schema, "table_name": name})["id"]
        print(
            [
                (c["column_name"], c["type"], c["is_dttm"])
                for c in call(f"dataset/{datasets[name]}")["result"]["columns"]
            ]
        )

for grain in ("PT15M", "PT1H", "P1D", "P1W", "P1M", "P3M"):
    axis = {"columnType": "BASE_AXIS", "sqlExpression": "placed", "label": "placed", "timeGrain": grain}
    revenue = {"expressionType": "SIMPLE", "column": {"column_name": "total"}, "aggregate": "SUM", "label": "revenue"}
    query = {
        "columns": [{**axis, "expressionType": "SQL"}, "customer_id"],
        "metrics": ["count", revenue],
        "filters": [{"col": "placed", "op": "TEMPORAL_RANGE", "val": "2024-01-15 : 2024-05-01"}],
        "series_columns": ["customer_id"],
        "series_limit": 2,
        "orderby": [[revenue, False]],
        "row_limit": 1000,
    }
    chart = call("chart/data", {"datasource": {"id": datasets["orders"], "type": "table"}, "queries": [query]})
    rows = chart["result"][0]["data"]
    assert rows, chart
    print(grain, sorted(tuple(row.values()) for row in rows))

print(call("sqllab/execute/", {"database_id": database, "sql": "SELECT * FROM every_type ORDER BY id"})["data"])
refusal = call("sqllab/execute/", {"database_id": database, "sql": "DELETE FROM shop.orders"}, fails=True)
print(refusal["errors"][0]["message"])
