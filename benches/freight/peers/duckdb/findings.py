"""Print the freight workload's findings with DuckDB: findings.py DIR."""

import sys
from pathlib import Path

import duckdb


def main() -> None:
    folder = sys.argv[1].replace("'", "''")
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
        db.execute(f"SET VARIABLE dir = '{folder}'")
        for script in ("findings.sql", "near_duplicates.sql"):
            db.execute(Path(__file__).with_name(script).read_text(encoding="utf-8"))
        rows = db.execute("FROM findings ORDER BY ALL").fetchall()
    sys.stdout.write("".join(f"{rule}\t{invoice}\n" for rule, invoice in rows))


if __name__ == "__main__":
    main()
