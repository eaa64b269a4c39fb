"""The limits of reading one document."""

from files import docx, ods, ods_cell, ods_row, pdf, within
from harness import GIB, MIB, Bench, Result, repeated, trial

PARAGRAPH = "<p><r><t>a</t></r></p>"
LINE = "BT /F 11 Tf 72 720 Td (words) Tj ET\n"


def extract(bench: Bench, name: str, content: str | bytes) -> Result:
    bench.write(name, content)
    return bench.run("extract", name)


@trial("A document's file", 512 * MIB, 100 * GIB, "limit of 512 MiB", slow=True)
def document_file(bench: Bench, size: int) -> Result:
    bench.write("a.txt", "")
    bench.pad("a.txt", size, b"a" * 1023 + b"\n")
    return bench.run("extract", "a.txt")


@trial("Unpacked", GIB - 100, 3 * GIB, "limit of 1024 MiB", slow=True)
def unpacked_xml(bench: Bench, size: int) -> Result:
    return extract(bench, "a.docx", docx(within(PARAGRAPH, repeated(b" ", size), "")))


@trial("Unpacked", 16, 2000, "limit of 1024 MiB", slow=True)
def unpacked_pdf(bench: Bench, pages: int) -> Result:
    return extract(bench, "a.pdf", pdf(within(LINE, repeated(b" ", 63 * MIB), ""), pages=pages))


@trial("A page of a PDF", 63, 20_000, "limit of 64 MiB", slow=True)
def pdf_page(bench: Bench, uses: int) -> Result:
    return extract(bench, "a.pdf", pdf(within(LINE, repeated(b" ", MIB), ""), uses=uses))


@trial("A page of a PDF", 63 * MIB, GIB, "limit of 64 MiB", slow=True)
def pdf_stream(bench: Bench, size: int) -> Result:
    return extract(bench, "a.pdf", pdf(within(LINE, repeated(b" ", size), "")))


@trial("A page of a PDF", 990_000, 8_000_000, "limit of 1 million", slow=True)
def pdf_operators(bench: Bench, count: int) -> Result:
    result = extract(
        bench, "a.pdf", pdf(within(f"{LINE}BT ", repeated(b"0 Tc\n", count), "(end) Tj ET"))
    )
    return result if result.code or "end" in result.text else Result(-1, "the page's end is lost")


@trial("Nesting of XML", 250, 1_000_000, "limit of 256 levels")
def xml_nesting(bench: Bench, depth: int) -> Result:
    return extract(bench, "a.docx", docx([b"<a>" * depth, PARAGRAPH.encode(), b"</a>" * depth]))


@trial("Nesting of XML", 250, 100_000, "limit of 256 levels")
def markdown_nesting(bench: Bench, depth: int) -> Result:
    return extract(bench, "a.md", ">" * depth + " a")


@trial("Lines and marks", 4_990_000, 200_000_000, "limit of 5 million", slow=True)
def markdown_marks(bench: Bench, count: int) -> Result:
    bench.write("a.md", repeated(b"*a* b\n\n", count // 4))
    return bench.run("extract", "a.md")


@trial("Lines and marks", 4_990_000, 200_000_000, "limit of 5 million", slow=True)
def markdown_of_records(bench: Bench, count: int) -> Result:
    bench.items(
        "md", within("```entity Item: A\nt: a\n```\n", repeated(b"*a* b\n\n", count // 4), "")
    )
    return bench.check()


@trial("Cells and paragraphs", 20_000, 1_000_000, "limit of 20 million", slow=True)
def repeated_cells(bench: Bench, rows: int) -> Result:
    return extract(bench, "a.ods", ods(ods_row(ods_cell("a" * 30, 1000), rows)))


@trial("Cells and paragraphs", 20_000, 250_000, "limit of 20 million", slow=True)
def csv_cells(bench: Bench, rows: int) -> Result:
    bench.write("a.csv", repeated(b"a," * 999 + b"a\n", rows))
    return bench.run("extract", "a.csv")


@trial("Cells and paragraphs", 19_000_000, 250_000_000, "limit of 20 million", slow=True)
def equation_parts(bench: Bench, count: int) -> Result:
    return extract(
        bench, "a.docx", docx(within(f"{PARAGRAPH}<oMath>", repeated(b"<e/>", count), "</oMath>"))
    )


@trial("Places in its tables", 24, 200, "limit of 100 million", slow=True)
def grid_places(bench: Bench, sheets: int) -> Result:
    return extract(
        bench, "a.ods", ods(ods_row(ods_cell("a", 2000)) + ods_row(ods_cell("a"), 1999), sheets)
    )


@trial("Columns of a sheet", 1 << 20, 4_000_000_000, "limit of 1048576 columns")
def sheet_columns(bench: Bench, columns: int) -> Result:
    return extract(bench, "a.ods", ods(ods_row(ods_cell("", columns - 1) + ods_cell("a"))))


@trial("Columns of a sheet", 1 << 20, 500_000_000, "limit of 1048576 columns", slow=True)
def csv_columns(bench: Bench, columns: int) -> Result:
    bench.write("a.csv", within("a,b\nc", repeated(b",", columns - 1), "d\n"))
    return bench.run("extract", "a.csv")


@trial("Text, with shared", 1023, 1_000_000, "limit of 1024 MiB of text", slow=True)
def document_text(bench: Bench, rows: int) -> Result:
    return extract(bench, "a.ods", ods(ods_row(ods_cell("a" * MIB), rows)))


@trial("Files of a split", 9_999, 300_000, "limit of 10000 files", slow=True)
def split_files(bench: Bench, sections: int) -> Result:
    bench.write("a.md", "# a\n" * sections)
    return bench.run("extract", "a.md", "--split", "parts")
