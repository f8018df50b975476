"""Writes and reads Iceberg tables with pyiceberg."""

import os
import shutil
import uuid
import warnings
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog
from pyiceberg.io.pyarrow import _dataframe_to_data_files, schema_to_pyarrow
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    ManifestWriterV2,
)
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable, Table
from pyiceberg.table.snapshots import Operation
from pyiceberg.table.update.snapshot import _FastAppendFiles
from pyiceberg.transforms import parse_transform
from pyiceberg.typedef import Record
from pyiceberg.types import (
    LongType,
    NestedField,
    StringType,
)

warnings.simplefilter("ignore")
catalog: Any = None
Row = Sequence[Any]
# A delete file, with its partition spec.
Deletes = tuple[int, DataFile]


def use_folder() -> None:
    global catalog
    catalog = load_catalog("folder", type="sql", uri="sqlite:///:memory:", warehouse=f"file://{os.getcwd()}/lake")
    catalog.create_namespace("db")


def use_rest(uri: str, endpoint: str, key: str, secret: str) -> None:
    import requests
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    global catalog
    request = AWSRequest(
        "PUT", endpoint + "/buckets", data='{"name": "lake"}', headers={"Content-Type": "application/x-amz-json-1.1"}
    )
    SigV4Auth(Credentials(key, secret), "s3tables", "us-east-1").add_auth(request)
    answer = requests.put(request.url, data=request.data, headers=dict(request.headers))
    assert answer.ok, answer.text
    catalog = load_catalog(
        "rest",
        **{
            "type": "rest",
            "uri": uri,
            "prefix": "lake",
            "rest.sigv4-enabled": "true",
            "rest.signing-name": "s3",
            "rest.signing-region": "us-east-1",
            "client.region": "us-east-1",
            "client.access-key-id": key,
            "client.secret-access-key": secret,
            "s3.endpoint": endpoint,
        },
    )
    catalog.create_namespace("db")


def create(
    name: str,
    columns: dict[str, Any],
    partitions: Sequence[tuple[str, str]] = (),
    required: Sequence[str] = (),
    properties: dict[str, str] | None = None,
) -> Table:
    """A partition is a transform and a column."""
    schema = Schema(
        *[
            NestedField(i + 1, column, kind, required=column in required)
            for i, (column, kind) in enumerate(columns.items())
        ]
    )
    spec = PartitionSpec(
        *[
            PartitionField(schema.find_field(column).field_id, 1000 + i, parse_transform(transform), f"p{i}")
            for i, (transform, column) in enumerate(partitions)
        ]
    )
    return catalog.create_table(("db", name), schema, partition_spec=spec, properties=properties or {})


def table(name: str) -> Table:
    return catalog.load_table(("db", name))


def arrow(schema: Schema, rows: Sequence[Row]) -> pa.Table:
    layout = schema_to_pyarrow(schema)
    return pa.Table.from_arrays(
        [pa.array([row[i] for row in rows], field.type) for i, field in enumerate(layout)], schema=layout
    )


def append(name: str, *rows: Row) -> None:
    t = table(name)
    t.append(arrow(t.schema(), rows))


def show(t: Table, columns: str = "*", where: str = "true") -> None:
    rows = t.scan(row_filter=where, selected_fields=tuple(columns.split())).to_arrow().to_pylist()
    for row in sorted(rows, key=lambda row: row["id"]):
        print("|".join("NULL" if value is None else str(value) for value in row.values()))


def assert_equal(got: object, want: object) -> None:
    assert got == want, f"\n{got}\n{want}"


def partitions_of(t: Table) -> list[str]:
    return sorted(str(task.file.partition) for task in t.scan().plan_files())


def as_hadoop(name: str) -> None:
    """Makes it a table that any writer commits to in its folder."""
    path = table(name).metadata_location.removeprefix("file://")
    shutil.copy(path, os.path.dirname(path) + "/v1.metadata.json")
    with open(os.path.dirname(path) + "/version-hint.text", "w") as hint:
        hint.write("1")


def hadoop(name: str) -> Table:
    return StaticTable.from_metadata(table(name).location())


class DeleteManifest(ManifestWriterV2):  # type: ignore[misc]
    def content(self) -> ManifestContent:
        return ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return {**super()._meta, "content": "deletes"}


class RowDelta(_FastAppendFiles):  # type: ignore[misc]
    """pyiceberg only rewrites files. This commits delete files too, as Flink and Spark do."""

    deletes: Sequence[Deletes]

    def _process_manifests(self, manifests: list[ManifestFile]) -> list[ManifestFile]:
        for spec_id, file in self.deletes:
            with DeleteManifest(
                self.spec(spec_id), self.schema(), self.new_manifest_output(), self._snapshot_id, self._compression
            ) as writer:
                writer.add(
                    ManifestEntry.from_args(
                        status=ManifestEntryStatus.ADDED, snapshot_id=self._snapshot_id, data_file=file
                    )
                )
            manifests.append(writer.to_manifest_file())
        return manifests


def delete_file(
    t: Table, schema: Schema, rows: Sequence[Row], partition: Row, spec_id: int | None, **details: Any
) -> Deletes:
    path = f"{t.location()}/data/{uuid.uuid4()}.parquet"
    with t.io.new_output(path).create() as out:
        pq.write_table(arrow(schema, rows), out)
    file = DataFile.from_args(
        file_path=path,
        file_format=FileFormat.PARQUET,
        partition=Record(*partition),
        record_count=len(rows),
        file_size_in_bytes=len(t.io.new_input(path)),
        **details,
    )
    return t.spec().spec_id if spec_id is None else spec_id, file


def equalities(t: Table, columns: str, rows: Sequence[Row], partition: Row = (), spec_id: int | None = None) -> Deletes:
    schema = Schema(*[t.schema().find_field(column) for column in columns.split()])
    return delete_file(
        t,
        schema,
        rows,
        partition,
        spec_id,
        content=DataFileContent.EQUALITY_DELETES,
        equality_ids=[field.field_id for field in schema.fields],
    )


def positions(t: Table, rows: list[tuple[str, int]], partition: Row = ()) -> Deletes:
    schema = Schema(
        NestedField(2147483546, "file_path", StringType(), required=True),
        NestedField(2147483545, "pos", LongType(), required=True),
    )
    return delete_file(t, schema, sorted(rows), partition, None, content=DataFileContent.POSITION_DELETES)


def data_files(t: Table, *rows: Row) -> list[DataFile]:
    return list(_dataframe_to_data_files(t.metadata, arrow(t.schema(), rows), t.io))


def commit(t: Table, added: Sequence[DataFile] = (), deletes: Sequence[Deletes] = ()) -> None:
    with t.transaction() as transaction:
        delta = RowDelta(Operation.OVERWRITE, transaction, t.io)
        delta.deletes = deletes
        for file in added:
            delta.append_data_file(file)
        delta.commit()
