"""Writes each target's first inputs and its dictionary, from the project's own files."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FORMATS = ["json", "jsonl", "yaml", "csv", "tsv", "md"]


def texts(*globs: str) -> Iterator[str]:
    return (path.read_text("utf-8") for glob in globs for path in sorted(ROOT.glob(glob)))


def literals(*globs: str) -> set[str]:
    """The short strings that this code compares its input with."""
    return {word for text in texts(*globs) for word in re.findall(r'"([^"\\{}\s]{1,24})"', text)}


def policies() -> Iterator[str]:
    for text in texts("fuzz/**/*.iwe", "workspaces/*/policies/*.iwe"):
        yield from text.split("\n\n")
    yield from texts("fuzz/**/*.iwe")
    for text in texts("tests/behaviour/expressions.rs"):
        for expression in re.findall(r'^ +\("(.+?)", "', text, re.MULTILINE):
            yield f'assertion r for x in items {{\nrequire false\nmessage "{{{expression}}}"\n}}'


def items() -> list[str]:
    lists = texts("fuzz/workspace/outputs/items.json")
    return [json.dumps(item, ensure_ascii=False) for text in lists for item in json.loads(text)]


def records() -> Iterator[str]:
    for pick, extension in enumerate(FORMATS):
        folders = [
            "fuzz/samples",
            "fuzz/workspace/outputs",
            "workspaces/*/materials",
            "workspaces/*/outputs",
        ]
        yield from (
            f"{pick}{text}" for text in texts(*(f"{folder}/*.{extension}" for folder in folders))
        )
    yield "1" + "\n".join(items())
    yield from ("4" + text.replace(",", "\t") for text in texts("fuzz/samples/*.csv"))


def word() -> Iterator[str]:
    for text in texts("fuzz/samples/*.xml"):
        yield from [text, *text.splitlines()]
    for path in sorted(ROOT.glob("workspaces/**/*.docx")):
        xml = zipfile.ZipFile(path).read("word/document.xml").decode().partition("<w:body>")[2]
        xml = re.sub(r"<w:(tcW|tblGrid|gridCol|tblLook|tblW|b|jc)\b[^>]*/>", "", xml)
        yield re.sub(r"</[^>]*>", "</>", xml).replace("w:", "")


def completions() -> Iterator[str]:
    first, every = items()[0], f"[{', '.join(items())}]"
    for pick, answer in [
        (0, first),
        *((pick, every) for pick in range(1, 5)),
        (1, f'{{"items": {every}}}'),
    ]:
        yield f"{pick}{answer}"
        yield f'{pick}<think>{{"id": 1}}?</think>\nHere [1] is {{it}}:\n```json\n{answer}\n```\nOK'
    for text in texts("workspaces/ict-review/outputs/projects.json"):
        yield "5" + json.dumps(json.loads(text)[0], ensure_ascii=False)
    table = "| Supplier | Total cost |\n| --- | ---: |\n| **A** `b` | 1,200.50 |\n| Total | 15% |\n"
    memo = f"# Recommendation\n\n1. [A](b) <i>c</i>\n   - d\n\n> e\n\n## Costs\n\n{table}\n---\n"
    yield from (f"6{memo}", f"6```markdown\n{memo}```")
    paths = ["outputs/ageing.xlsx", "outputs/reminder.docx"]
    yield "7" + json.dumps([{"path": path, "markdown": memo} for path in paths])
    yield '0{"escalate": "why"}'


def write(target: str, seeds: Iterable[str], words: Iterable[str]) -> None:
    folder = ROOT / "fuzz/corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in map(str.encode, seeds):
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    folder.with_suffix(".dict").write_text("".join(f'"{entry}"\n' for entry in entries))


def main() -> None:
    tokens = {
        token for text in texts("fuzz/**/*.iwe") for token in re.findall(r" [\w.]+[ (]", text)
    }
    write("policies", policies(), tokens | literals("grammar/*", "src/policy/**/*.rs"))
    cells = literals("src/materials/*.rs", "src/materials/table/*.rs", "src/documents/csv.rs")
    write("records", records(), cells)
    names = literals("src/documents/word/*.rs", "src/documents/symbols.rs")
    forms = ["{}", "<{}>", '<{} val="1"/>', ' {}="1"']
    write("word", word(), {form.format(name) for name in names for form in forms} | {"</>"})
    write("completions", completions(), literals("src/reward/*.rs", "src/render/markup.rs"))


if __name__ == "__main__":
    main()
