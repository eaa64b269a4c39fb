"""Print a workload's findings with DuckDB: duckdb_peer.py WORKLOAD DIR."""

import sys
from pathlib import Path

import duckdb


def main() -> None:
    workload, folder = sys.argv[1], sys.argv[2].replace("'", "''")
    scripts = sorted(Path(__file__).parent.glob(f"{workload}/peers/duckdb/*.sql"))
    with duckdb.connect() as db:
        db.execute(f"SET enable_progress_bar = false; SET VARIABLE dir = '{folder}'")
        rows = db.execute("".join(each.read_text(encoding="utf-8") for each in scripts)).fetchall()
    sys.stdout.write("".join(f"{rule}\t{key}\n" for rule, key in rows))


if __name__ == "__main__":
    main()
