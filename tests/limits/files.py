"""Zipped documents and PDF of any size."""

import io
import itertools
import zipfile
import zlib
from collections.abc import Iterable

Pieces = Iterable[bytes]


def within(start: str, pieces: Pieces, end: str) -> Pieces:
    return itertools.chain([start.encode()], pieces, [end.encode()])


def zipped(parts: dict[str, Pieces]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in parts.items():
            with archive.open(name, "w", force_zip64=True) as part:
                part.writelines(pieces)
    return out.getvalue()


def docx(body: Pieces) -> bytes:
    return zipped({"word/document.xml": within("<document><body>", body, "</body></document>")})


def ods(rows: str, sheets: int = 1) -> bytes:
    tables = (f'<table name="S{sheet}">{rows}</table>'.encode() for sheet in range(sheets))
    kind = b"application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": [kind], "content.xml": within("<content>", tables, "</content>")})


def ods_row(cells: str, times: int = 1) -> str:
    return f'<table-row number-rows-repeated="{times}">{cells}</table-row>'


def ods_cell(text: str, times: int = 1) -> str:
    return f'<table-cell number-columns-repeated="{times}"><p>{text}</p></table-cell>'


def pdf(content: Pieces, uses: int = 1, pages: int = 1) -> bytes:
    """Each page draws one stream so many times."""
    packer = zlib.compressobj(1)
    packed = b"".join(map(packer.compress, content)) + packer.flush()
    kids = " ".join(f"{5 + page} 0 R" for page in range(pages))
    page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {pages} >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(packed), packed),
        *[f"<< {page} /Contents [{'4 0 R ' * uses}] >>".encode()] * pages,
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    end = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (
        len(objects) + 1,
        len(file),
    )
    return file + table + end
