"""The limits of templates and of the files made from them."""

import json

from harness import Bench, Result, trial


def render(bench: Bench, template: str, *options: str) -> Result:
    bench.write("templates/t.md", template)
    return bench.run("render", *options)


def loops(thousands: int, body: str) -> str:
    inner = "{% for b in range(1000) %}" + body + "{% endfor %}"
    return f"{{% for a in range({thousands}) %}}{inner}{{% endfor %}}"


def render_each(bench: Bench, count: int, template: str) -> Result:
    bench.items("json", json.dumps([{"id": str(at)} for at in range(count)]))
    return render(bench, template, "--template", "t", "--each", "items")


@trial("Steps of a template", 9_000, 100_000, "30000000 steps", slow=True)
def template_steps(bench: Bench, thousands: int) -> Result:
    return render(bench, loops(thousands, ""))


@trial("Text of one filled", 33, 10_000, "32 MiB", slow=True)
def template_text(bench: Bench, thousands: int) -> Result:
    return render(bench, loops(thousands, "a" * 1000))


@trial("Operators in one tag", 500, 500_000, "limit of 500")
def chained_operators(bench: Bench, count: int) -> Result:
    return render(bench, "{{ 1" + " + 1" * count + " }}")


@trial("Operators in one tag", 500, 100_000, "limit of 500")
def chained_branches(bench: Bench, count: int) -> Result:
    return render(bench, "{% if false %}" + "{% elif false %}" * count + "{% endif %}")


@trial("Blocks and brackets", 145, 100_000, "recursion limits")
def nested_blocks(bench: Bench, depth: int) -> Result:
    return render(bench, "{% if true %}" * depth + "a" + "{% endif %}" * depth)


@trial("Nested lists", 30, 100_000, "32")
def nested_quotes(bench: Bench, depth: int) -> Result:
    return render(bench, ">" * depth + " a")


@trial("Nested lists", 30, 100_000, "limit of 32 levels")
def nested_values(bench: Bench, depth: int) -> Result:
    return render(bench, "{% set a = 1 %}" + "{% set a = [a] %}" * depth + "{{ a | length }}")


@trial("Files of one call", 100_000, 1_000_000, "100000", slow=True)
def rendered_files(bench: Bench, count: int) -> Result:
    return render_each(bench, count, "a")


@trial("Those files together", 2_000, 100_000, "2 GiB", slow=True)
def rendered_bytes(bench: Bench, count: int) -> Result:
    return render_each(bench, count, "```\n" + ("a" * 1023 + "\n") * 1024 + "```\n")


@trial("Columns of a Word table", 63, 10_000, "63")
def word_columns(bench: Bench, columns: int) -> Result:
    return render(bench, "| a " * columns + "|\n" + "| - " * columns + "|\n", "--as", "docx")


@trial("Characters of an Excel cell", 32_767, 1_000_000, "32,767")
def excel_cell(bench: Bench, length: int) -> Result:
    return render(bench, f"| a |\n| - |\n| {'字' * length} |\n", "--as", "xlsx")
