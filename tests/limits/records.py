"""The limits of records, definitions and policies."""

import json
from functools import partial

from files import ods, ods_cell, ods_row, within
from harness import GIB, MIB, Bench, Result, repeated, trial


def requiring(
    bench: Bench, condition: str, names: str = "", scope: str = "for x in items"
) -> Result:
    bench.write("policies/rules.iwe", f"{names}\nassertion r {scope} {{\nrequire {condition}\n}}\n")
    return bench.check()


@trial("A file of records", GIB, 100 * GIB, "limit of 1024 MiB", slow=True)
def csv_file(bench: Bench, size: int) -> Result:
    rows = (b"%d,%b\n" % (row, b"a" * MIB) for row in range(1020))
    bench.pad(bench.items("csv", within("id,t\n", rows, "")), size, b"\n")
    return bench.check()


def record(extension: str, start: str, end: str, bench: Bench, size: int) -> Result:
    bench.items(extension, within(start, repeated(b"a", size - 100), end))
    return bench.check()


for extension, start, end in [
    ("json", '[{"id": "A", "t": "', '"}]'),
    ("jsonl", '{"id": "A", "t": "', '"}\n'),
    ("yaml", "id: A\nt: ", "\n"),
    ("csv", "id,t\nA,", "\n"),
    ("md", "```entity Item: A\nt: ", "\n```\n"),
]:
    attempt = partial(record, extension, start, end)
    attempt.__name__ = f"record_in_{extension}"
    trial("One record", 64 * MIB, 512 * MIB, "limit of 64 MiB", slow=True)(attempt)


@trial("One record", 64 * MIB, 512 * MIB, "limit of 64 MiB", slow=True)
def record_of_many_values(bench: Bench, size: int) -> Result:
    bench.items("json", within('[{"id": "A", "v": [', repeated(b"0,", size // 2 - 50), "0]}]"))
    return bench.check()


@trial("Commas in one", 10_000_000, 512 * MIB, "limit of 5 million commas", slow=True)
def yaml_of_many_values(bench: Bench, size: int) -> Result:
    bench.items("yaml", within("- {id: A, v: [", repeated(b"0,", size // 2 - 50), "0]}"))
    return bench.check()


@trial("One record", 30 * MIB, 500 * MIB, "limit of 64 MiB", slow=True)
def document_as_record(bench: Bench, size: int) -> Result:
    bench.edit(
        "iwe.yaml", "item, from: outputs/items.json, key: id", "document, from: outputs/a.txt"
    )
    bench.write("outputs/a.txt", repeated(b"a" * 1023 + b"\n", size // 1024))
    return bench.check()


@trial("Nesting in a record", 64, 1_000_000, "limit of 64 levels")
def record_nesting(bench: Bench, depth: int) -> Result:
    bench.items("json", '{"id": "A", "v": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")
    return bench.check()


@trial("What YAML aliases", 250, 20_000, "limit of 256 MiB", slow=True)
def yaml_aliases(bench: Bench, copies: int) -> Result:
    others = "".join(f"- {{ id: B{copy}, t: *text }}\n" for copy in range(copies))
    bench.items("yaml", f"- {{ id: A, t: &text {'a' * MIB} }}\n{others}")
    return bench.check()


@trial("A number", 30, 1_000_000, "30 digits")
def whole_digits(bench: Bench, digits: int) -> Result:
    bench.items("json", f'{{"id": "A", "ns": [{"9" * digits}]}}')
    return bench.check()


@trial("A number", 120, 1_000_000, "120")
def fraction_digits(bench: Bench, digits: int) -> Result:
    bench.items("json", f'{{"id": "A", "ns": [0.{"9" * digits}]}}')
    return bench.check()


@trial("Memory for the cells", 10_000, 19_900, "limit of 1024 MiB", slow=True)
def cells_as_records(bench: Bench, rows: int) -> Result:
    bench.edit(
        "iwe.yaml", "  items:", "  cells: { framework: item, from: materials/a.ods }\n  items:"
    )
    header = "".join(ods_cell(name) for name in ["id", *(f"c{column}" for column in range(999))])
    bench.write("materials/a.ods", ods(ods_row(header) + ods_row(ods_cell("a" * 30, 1000), rows)))
    return bench.check()


@trial("The manifest", 8 * MIB, 100 * GIB, "limit of 8 MiB")
def policy_file(bench: Bench, size: int) -> Result:
    bench.write("policies/rules.iwe", "#")
    bench.pad("policies/rules.iwe", size)
    return bench.check()


@trial("The manifest", 8 * MIB, 100 * GIB, "limit of 8 MiB", slow=True)
def policy_of_many_rules(bench: Bench, size: int) -> Result:
    rule = "validator r{0} for x in items {{\n  require len(x.id) < {0} + 2\n}}\n"
    bench.write("policies/rules.iwe", "".join(map(rule.format, range(115_000))))
    bench.pad("policies/rules.iwe", size)
    return bench.check()


@trial("The manifest", 8 * MIB, 100 * GIB, "limit of 8 MiB", slow=True)
def framework_of_many_fields(bench: Bench, size: int) -> Result:
    fields = "".join(f"  field{at}: {{ type: string }}\n" for at in range(19_000))
    bench.edit("frameworks/item.yaml", "  v:", f"{fields}  v:")
    bench.pad("frameworks/item.yaml", size, b"\n")
    return bench.check()


@trial("A workspace's name", 200, 100_000, "200")
def workspace_name(bench: Bench, length: int) -> Result:
    bench.edit("iwe.yaml", "limits", "名" * length)
    return bench.check()


@trial("Brackets", 32, 1_000_000, "limit of 32")
def brackets(bench: Bench, depth: int) -> Result:
    return requiring(bench, "(" * depth + "true" + ")" * depth)


@trial("Depth of an expression", 96, 100_000, "limit of 100 levels")
def expression_depth(bench: Bench, depth: int) -> Result:
    return requiring(bench, "not " * depth + 'x.id == "A"')


@trial("Size of a rule", 80, 10_000, "limit of 250000 terms")
def rule_terms(bench: Bench, uses: int) -> Result:
    names = f"def f(a) = {' + '.join(['len(a.id)'] * 750)}"
    return requiring(bench, " + ".join(["f(x)"] * uses) + " > 0", names)


def pairs_of(bench: Bench, count: int) -> None:
    bench.items("json", json.dumps({"id": "A", "ns": list(range(count))}))


@trial("Work for one rule", 3100, 300_000, "work budget is spent", slow=True)
def record_steps(bench: Bench, count: int) -> Result:
    pairs_of(bench, count)
    return requiring(bench, "sum(a * b for a in x.ns ?? [] for b in x.ns ?? []) > 0")


@trial("Work for a whole", 14_000, 300_000, "work budget is spent", slow=True)
def shared_steps(bench: Bench, count: int) -> Result:
    pairs_of(bench, count)
    return requiring(
        bench, "sum(a * b for x in items for a in x.ns ?? [] for b in x.ns ?? []) > 0", scope=""
    )


@trial("A criterion's points", 10**9, 10**25, "1000000000")
def criterion_points(bench: Bench, points: int) -> Result:
    bench.write(
        "policies/rules.iwe", f"rubric r for x in items {{\ncriterion c {points} = true\n}}\n"
    )
    return bench.check()
