"""Prints the text of a Word file or a workbook, or a folder of them, as Python's libraries read it.

Each library is used in its fastest documented way. Standard error gets the seconds that reading
took, without the interpreter's start and the imports.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

Reader = Callable[[Path], Iterator[str]]


def word() -> Reader:
    import docx
    from docx.table import Table

    def lines(path: Path) -> Iterator[str]:
        for block in docx.Document(str(path)).iter_inner_content():
            if isinstance(block, Table):
                yield from ("\t".join(cell.text for cell in row.cells) for row in block.rows)
            else:
                yield block.text

    return lines


def workbook() -> Reader:
    import openpyxl

    def lines(path: Path) -> Iterator[str]:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        for sheet in book.worksheets:
            yield sheet.title
            for row in sheet.iter_rows(values_only=True):
                yield "\t".join(str(value) for value in row if value is not None)
        book.close()

    return lines


def main() -> None:
    path = Path(sys.argv[1])
    files = sorted(path.glob("*.*x")) if path.is_dir() else [path]
    lines = word() if files[0].suffix == ".docx" else workbook()
    start = time.perf_counter()
    for file in files:
        print("\n".join(lines(file)))
    print(time.perf_counter() - start, file=sys.stderr)


if __name__ == "__main__":
    main()
