"""Print the rows of a table's Vortex files as JSON, by the type mapping in docs/storage.md.

Arguments: a JSON object from column names to PostgreSQL's type names, then the files.
Dates and timestamps are printed as days and microseconds since 2000, and floats as bits.
"""

import datetime
import decimal
import json
import struct
import sys
import uuid
from typing import Any

import vortex

EPOCH = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
MICROSECOND = datetime.timedelta(microseconds=1)


def show(sql_type: str, value: Any) -> str:
    """Return one value in the form that the test compares."""
    match value:
        case None:
            return "NULL"
        case bool():
            return "t" if value else "f"
        case float():
            return str(struct.unpack("<Q", struct.pack("<d", value))[0])
        case decimal.Decimal():
            return format(value, "f")
        case datetime.datetime():
            assert (value.tzinfo is not None) == (sql_type == "timestamptz")
            return str((value.replace(tzinfo=value.tzinfo or datetime.UTC) - EPOCH) // MICROSECOND)
        case datetime.date():
            return str((value - EPOCH.date()).days)
        case datetime.time():
            return str((datetime.datetime.combine(EPOCH, value, datetime.UTC) - EPOCH) // MICROSECOND)
        case bytes() if sql_type == "interval":
            microseconds, days, months = struct.unpack("<qii", value)
            return f"{months} {days} {microseconds}"
        case bytes() | list() if sql_type == "uuid":
            return str(uuid.UUID(bytes=bytes(value)))
        case bytes():
            return value.hex()
    return str(value)


def main() -> None:
    """Read the files named on the command line."""
    sql_types = json.loads(sys.argv[1])
    rows = [
        {name: show(sql_types[name], value) for name, value in row.items()}
        for path in sys.argv[2:]
        for row in vortex.open(path).to_arrow().read_all().to_pylist()
    ]
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    main()
