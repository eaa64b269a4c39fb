"""Synthetic workspaces of any size. Each is made once, and kept until target/bench is deleted."""

from __future__ import annotations

import csv
import functools
import json
import random
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]
from generate import Generator
from run import ROOT, WORK

import iwe

from . import documents
from .interfaces import AGENT, Rust

Record = dict[str, Any]
FIXTURES = Path(__file__).parent / "workspaces"
ICT_REVIEW = ROOT / "workspaces/ict-review"
dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def kept(make: Callable[..., object]) -> Callable[..., Path]:
    @functools.wraps(make)
    def folder(*shape: object) -> Path:
        path = WORK / "matrix" / "-".join(map(str, (make.__name__, *shape)))
        if not (path / ".made").exists():
            print(f"generating {path.name}", file=sys.stderr)
            shutil.rmtree(path, ignore_errors=True)
            make(path, *shape)
            (path / ".made").touch()
        return path

    return folder


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def copy(source: Path, folder: Path, *left_out: str) -> None:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".*", *left_out))


def add_task(folder: Path, subjects: object, **more: object) -> None:
    task = {"id": "work", "prompt": "Mend it.", "subjects": subjects, "max_steps": 100_000}
    put(folder / "tasks/work.jsonl", dumps(task | more))


def project_lines(folder: Path) -> list[str]:
    """The generator writes one record a line."""
    lines = (folder / "outputs/projects.json").read_text(encoding="utf-8").splitlines()
    return [line.rstrip(",") for line in lines[1:-1]]


@kept
def projects(folder: Path, count: int) -> None:
    """The ICT workload, with a task for its first project."""
    Generator(count, seed=1, fault_rate=0.05, skew=0).write(folder)
    add_task(folder, {"projects": [json.loads(project_lines(folder)[0])["id"]]})


@kept
def subjects(folder: Path, count: int) -> None:
    """The same, with a task for all of them."""
    copy(projects(count), folder)
    add_task(folder, {"projects": [json.loads(line)["id"] for line in project_lines(folder)]})


@kept
def projects_as(folder: Path, kind: str, count: int) -> None:
    copy(projects(count), folder, "projects.json", "tasks")
    manifest, file = folder / "iwe.yaml", folder / f"outputs/projects.{kind}"
    put(manifest, manifest.read_text().replace("projects.json", file.name))
    lines = project_lines(projects(count))
    if kind == "jsonl":
        put(file, "\n".join(lines))
    elif kind == "yaml":
        put(file, "".join(block([json.loads(line)]) + "\n" for line in lines))
    elif kind == "csv":
        with file.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(rows(lines))
    else:
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows(lines)):
                sheet.write_row(number, 0, row)


def block(value: object, indent: str = "") -> str:
    """YAML in block style, written many times faster than PyYAML would."""
    inner = indent + "  "
    if isinstance(value, list):
        return "\n".join(f"{indent}- {block(item, inner).lstrip()}" for item in value)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else str(value).lower()
    lines = []
    for name, own in value.items():
        gap = "\n" if isinstance(own, dict | list) else " "
        lines.append(f"{indent}{name}:{gap}{block(own, inner)}")
    return "\n".join(lines)


def rows(lines: list[str]) -> Iterator[list[object]]:
    """A header, and a row for each project. A nested field has a column, and a list is JSON."""
    for number, record in enumerate(map(json.loads, lines)):
        record |= {f"resources.{name}": own for name, own in record.pop("resources").items()}
        if number == 0:
            yield list(record)
        yield [dumps(own) if isinstance(own, list) else own for own in record.values()]


@kept
def materials(folder: Path, kind: str, size: int) -> None:
    iwe.Workspace.init(folder)
    documents.MAKERS[kind](folder / f"materials/long.{kind}", size)
    add_task(folder, {"claims": ["C-1"]}, materials=[f"materials/long.{kind}"])


@kept
def reports(folder: Path, count: int, sections: int, rows: int) -> None:
    dice = random.Random(4)

    def line() -> Record:
        price = dice.randrange(100, 10**7) / 100
        return {"item": documents.phrase(dice, 4), "count": dice.randrange(1, 99), "price": price}

    def section(number: int) -> Record:
        text = documents.phrase(dice, 50) + "。"
        return {"title": f"第{number}部分", "text": text, "lines": [line() for _ in range(rows)]}

    records = [
        {"id": f"R-{n}", "name": f"项目{n}报告", "sections": list(map(section, range(sections)))}
        for n in range(count)
    ]
    copy(FIXTURES / "reports", folder)
    put(folder / "outputs/reports.json", dumps(records))
    add_task(folder, {"reports": [record["id"] for record in records]})


def filing(error: int) -> str:
    """The answer to ict-review's task `file-0007`, with its budget out by so much."""
    record = json.loads((ICT_REVIEW / "outputs/projects.json").read_bytes())[6]
    return dumps([record | {"budget": record["budget"] + error}])


@kept
def episodes(folder: Path, count: int) -> None:
    """On ict-review. Each has a cost and a wrong step of its own, and every tenth then waits."""
    copy(ICT_REVIEW, folder)
    with closing(iwe.Environment(folder, state=folder / ".iwe")) as environment:
        for number in range(count):
            started = environment.start("file-0007", agent := f"agent-{number % 3}")
            episode, file = started.episode, started.dir / "projects.json"
            environment.cost(agent, "ocr_api", "0.001", id=episode, episode=episode)
            put(file, filing(number + 1))
            if number % 10 == 0:
                environment.escalate(episode, "unsure")
            else:
                environment.step(episode)
                put(file, filing(0))
                environment.submit(episode)
            shutil.rmtree(started.dir.parent)


@kept
def copied_episodes(folder: Path, count: int) -> None:
    """Twenty, copied by SQL. Running totals are left as they are, so the books do not verify."""
    seeds = 20
    shutil.copytree(episodes(seeds), folder, ignore=shutil.ignore_patterns(".made"))
    moved = {"episode": f"episode + n * {seeds}"}
    changes = {
        "episodes": {"id": f"id + n * {seeds}", "uid": "uid || n"},
        "steps": moved,
        "queue": moved,
        "skill_selections": moved,
        "entries": moved | {"id": "NULL", "key": "key || '-' || n"},
    }
    with closing(sqlite3.connect(folder / ".iwe/store.db")) as store, store:
        store.execute("CREATE TEMP TABLE copies (n)")
        store.executemany("INSERT INTO copies VALUES (?)", zip(range(1, count // seeds)))
        for table, changed in changes.items():
            names = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(changed.get(name, name) for name in names)
            only = "WHERE kind = 'cost'" if table == "entries" else ""
            store.execute(f"CREATE TEMP TABLE seed_{table} AS SELECT * FROM {table} {only}")
            store.execute(
                f"INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN seed_{table}"
            )


@kept
def books(folder: Path, entries: int) -> None:
    iwe.Workspace.init(folder)
    with (folder / "iwe.yaml").open("a") as manifest:
        manifest.write("economy: { prices: { m: { input: 0.5, output: 1.5 } } }\n")
    # Only the library books many costs in one transaction.
    with closing(Rust(folder)) as library:
        library.time({"op": "costs", "count": entries})
        library.time({"op": "leaderboard", "afresh": True})
        library.kill()
        shutil.copytree(library.state, folder / ".iwe")


@kept
def flow(folder: Path, nodes: int) -> None:
    """A run that has fanned out, and of whose nodes all but `note:T0` have passed."""
    copy(FIXTURES / "flow", folder)
    with closing(iwe.Environment(folder, state=folder / ".iwe")) as environment:
        run = environment.start_run("study").run
        put(folder / ".run", run)

        def work(node: str, file: str, keys: range) -> None:
            started = environment.open_node(run, node, AGENT)
            put(started.dir / file, dumps([{"id": f"T{n}", "text": "some text"} for n in keys]))
            assert environment.submit(started.episode).verdict == "accept"

        work("plan", "topics.json", range(nodes))
        for number in range(1, nodes):
            work(f"note:T{number}", "notes.json", range(number, number + 1))


@kept
def skills(folder: Path, count: int) -> None:
    """Thousands of them get the task's own words, which is the hard case for the search."""
    iwe.Workspace.init(folder)
    add_task(
        folder, {"claims": ["C-1"]}, start="drafts", prompt="Correct the train ticket's claim."
    )
    common = "claim receipt amount ticket train correct paid shows 报销 发票".split()
    dice, body = random.Random(1), "Read the materials, and check each field against them.\n" * 20
    for number in range(count):
        words = [f"topic{dice.randrange(5000)}" for _ in range(12)] + dice.choices(common, k=3)
        # Some ninety share a rarer word with the findings, which is as many as a start will rank.
        words += ["matches"] * (number % (count // 90 + 1) == 0)
        head = f"---\nname: s{number}\ndescription: {' '.join(words)}\n---\n\n"
        put(folder / f"skills/s{number}/SKILL.md", head + body)
