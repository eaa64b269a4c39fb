"""Writes the reports of workspaces/reports with python-docx: RECORDS FOLDER."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from docx import Document
from docx.document import Document as Report
from docx.enum.text import WD_ALIGN_PARAGRAPH

HEADER = ("费用项目", "数量", "单价（元）", "金额（元）")


def add_table(document: Report, rows: Sequence[Sequence[str]]) -> None:
    table = document.add_table(len(rows), len(HEADER), "Table Grid")
    # Row by row, since `table.cell` walks the whole table on each call.
    for row, texts in zip(table.rows, rows, strict=True):
        for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            if column > 0:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def write(record: dict[str, Any], path: Path) -> None:
    document = Document()
    document.add_heading(record["name"], 1)
    for section in record["sections"]:
        document.add_heading(section["title"], 2)
        document.add_paragraph(section["text"])
        rows = [
            (x["item"], str(x["count"]), f"{x['price']:,.2f}", f"{x['count'] * x['price']:,.2f}")
            for x in section["lines"]
        ]
        add_table(document, [HEADER, *rows])
        total = document.add_paragraph(style="List Bullet")
        total.add_run("单价合计：").bold = True
        total.add_run(f"{sum(x['price'] for x in section['lines']):,.2f}元")
    document.save(str(path))


if __name__ == "__main__":
    records, folder = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    start = time.perf_counter()
    for record in json.loads(records.read_text(encoding="utf-8"), parse_float=Decimal):
        write(record, folder / f"{record['id']}.docx")
    print(time.perf_counter() - start, file=sys.stderr)
