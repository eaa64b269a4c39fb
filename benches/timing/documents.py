"""Synthetic reports and surveys, as Word files and workbooks."""

from __future__ import annotations

import copy
import datetime
import random
from pathlib import Path

import docx
import xlsxwriter  # type: ignore[import-untyped]

WORDS = "平台 建设 预算 服务器 存储 网络 安全 运维 数据 园区 改造 采购".split()


def phrase(draw: random.Random, words: int) -> str:
    return "".join(draw.choices(WORDS, k=words))


def report(path: Path, sections: int) -> None:
    """A section is a heading, eight paragraphs of three runs, and a table of 10 by 5."""
    draw = random.Random(path.name)
    document = docx.Document()
    for _ in range(min(sections, 10)):
        document.add_heading(phrase(draw, 3), 1)
        for _ in range(8):
            paragraph = document.add_paragraph(phrase(draw, 20))
            paragraph.add_run(phrase(draw, 3)).bold = True
            paragraph.add_run(phrase(draw, 20) + "。")
        for row in document.add_table(10, 5).rows:
            for column, cell in enumerate(row.cells):
                cell.text = str(draw.randrange(10_000)) if column else phrase(draw, 2)
    # Building every section through the library would take minutes.
    *blocks, end = document.element.body
    for _ in range(sections // 10 - 1):
        for block in blocks:
            end.addprevious(copy.deepcopy(block))
    document.save(str(path))


def survey(path: Path, rows: int) -> None:
    """A merged title above ten columns of text, numbers and dates. Strings are shared."""
    draw = random.Random(path.name)
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("调研")
        sheet.merge_range("A1:J1", "资源调研表")
        for row in range(1, rows + 1):
            texts = [f"P{row:07}", phrase(draw, 4), phrase(draw, 1)]
            counts = [draw.randrange(1000) for _ in range(4)]
            amounts = [draw.randrange(10**7) / 100 for _ in range(2)]
            day = datetime.date(2026, 1, 1) + datetime.timedelta(draw.randrange(365))
            sheet.write_row(row, 0, [*texts, *counts, *amounts, day])


MAKERS = {"docx": report, "xlsx": survey}
