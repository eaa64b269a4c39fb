"""The rows of the matrix: what is generated, who is called, and which results must agree."""

from __future__ import annotations

import itertools
import json
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from edit_loop import broken

from . import data
from .interfaces import AGENT, INTERFACES, Call, Cli, Http, Mcp, Python, Rust, Session

# It sets a session up, and then does what comes before each call and gives that call, for ever.
Script = Callable[[Session], Iterator[Call]]
Gist = Callable[[bytes, Session], object]
START = {"op": "start", "task": "work", "agent": AGENT}
EDITS = 200
PAGES = (
    "/review/e1 /workspace /workspace/records /workspace/rules /episodes /episodes?agent=agent-1 "
    "/episodes?task=file-0007&before=e500 /episodes/e2 /pairs /economy "
    "/economy/statement?agent=agent-1 /flows /skills /api/leaderboard /api/version"
).split()


def whole(result: bytes, _: Session) -> object:
    return result


def fields(*names: str) -> Gist:
    """These members of a JSON result, or else all but its version."""

    def gist(result: bytes, _: Session) -> object:
        own = json.loads(result) | {"format": None}
        return [own[name] for name in names] if names else own

    return gist


def judged(result: bytes, _: Session) -> object:
    """As much as the short report of MCP holds."""
    own = json.loads(result)
    return own.get("reward"), [own["report"][name] for name in ("verdict", "points", "quality")]


def lines(result: bytes, session: Session) -> object:
    return json.loads(
        result if session.name == "Python" else b"[%b]" % b",".join(result.splitlines())
    )


def hooked(result: bytes, _: Session) -> object:
    return json.loads(result)["reason"].count("error[vcpu_limit]")


def rendered(_: bytes, session: Session) -> object:
    files = session.state.glob("**/deliverables/*")
    return {file.name: zipfile.ZipFile(file).read("word/document.xml") for file in files}


def counted(name: str) -> Gist:
    """MCP gives a page of a list, with its `total`."""

    def gist(result: bytes, _: Session) -> object:
        own = json.loads(result)
        entries = own.get(name, own)
        return len(entries) if isinstance(entries, list) else entries["total"]

    return gist


def again(op: str, **arguments: object) -> Script:
    return lambda _: itertools.repeat({"op": op, **arguments})


def opened(session: Session, call: Call = START) -> tuple[str, Path]:
    episode = json.loads(session.result(call))["episode"]
    return episode, session.state / "episodes" / episode / "outputs"


def changing(op: str, start: Call = START, first: int = 0, **more: object) -> Script:
    """No version repeats, so the store has new outputs and a new report to keep each time."""

    def script(session: Session) -> Iterator[Call]:
        episode, folder = opened(session, start)
        file = folder / "projects.json"
        records = json.loads(file.read_bytes())
        for vcpu in itertools.count(20_000 + first):
            records[0]["resources"]["vcpu"] = vcpu
            data.put(file, data.dumps(records))
            yield {"op": op, "episode": episode, "file": file, **more}

    return script


def unchanged(session: Session) -> Iterator[Call]:
    return itertools.repeat(next(changing("hook")(session)))


def in_memory(session: Session) -> Iterator[Call]:
    text = (session.folder / "outputs/projects.json").read_text(encoding="utf-8")
    return again("check_records", records=[text])(session)


def edits(session: Session) -> Iterator[Call]:
    """It breaks and then mends projects that are spread over the workspace."""
    every, stride = data.project_lines(session.folder), itertools.count(step=7919)
    while True:
        sound = [every[next(stride) % len(every)] for _ in range(EDITS // 2)]
        records = [text for each in sound for text in (data.dumps(broken(json.loads(each))), each)]
        yield {"op": "edit", "records": records}


def reading(session: Session) -> Iterator[Call]:
    """A server gives it a page at a time, and has a new episode so that it converts it again."""
    [file] = (f"materials/{each.name}" for each in session.folder.glob("materials/long.*"))
    while True:
        own = {"episode": opened(session)[0]} if isinstance(session, Mcp | Http) else {}
        yield {"op": "extract", "file": file, **own}


def rendering(session: Session) -> Iterator[Call]:
    own = {"episode": opened(session)[0]} if isinstance(session, Mcp) else {}
    return again("render", file=session.state / "deliverables", **own)(session)


def in_run(op: str, **arguments: object) -> Script:
    def script(session: Session) -> Iterator[Call]:
        run = (session.folder / ".run").read_text()
        return again(op, run=run, **arguments)(session)

    return script


opening = in_run("open_node", node="note:T0", agent=AGENT)


def noting(session: Session) -> Iterator[Call]:
    episode, folder = opened(session, next(opening(session)))
    for number in itertools.count():
        data.put(folder / "notes.json", data.dumps([{"id": "T0", "text": f"version {number}"}]))
        yield {"op": "step", "episode": episode}


@dataclass(frozen=True)
class Size:
    usual: int
    unit: str
    workspace: Callable[[int], Path]


@dataclass(frozen=True)
class Row:
    size: Size
    name: str
    script: Script
    interfaces: Sequence[type[Session]]
    gist: Gist = fields()
    # It must take no more than twice as long at any size.
    flat: bool = False
    # How many times one call does what the row names.
    batch: int = 1


def saved_as(kind: str) -> Size:
    return Size(1000, "projects", partial(data.projects_as, kind))


ALL, LOADED = INTERFACES, (Rust, Python, Mcp, Http)
BUT_MCP, LOCAL = (Cli, Rust, Python, Http), (Cli, Rust, Python)
CHECK = again("check", format="json")

PROJECTS = Size(1000, "projects", data.projects)
SUBJECTS = Size(100, "subjects", data.subjects)
EPISODES = Size(20, "episodes", data.episodes)
STORE = Size(1000, "episodes", data.copied_episodes)
ENTRIES = Size(1000, "entries", data.books)
NODES = Size(10, "nodes", data.flow)
SKILLS = Size(100, "skills", data.skills)
WORD = Size(5, "sections", partial(data.materials, "docx"))
SHEET = Size(500, "rows", partial(data.materials, "xlsx"))
LONG = Size(100, "rows", lambda rows: data.reports(1, rows // 50, 50))
MANY = Size(10, "files", lambda count: data.reports(count, 5, 6))

ROWS = (
    Row(PROJECTS, "check, as JSON", CHECK, BUT_MCP),
    Row(PROJECTS, "check, concise", again("check", format="concise"), LOCAL, whole),
    Row(PROJECTS, "check, for people", again("check", format="human"), (Cli, Rust), whole),
    Row(PROJECTS, "check, as SARIF", again("check", format="sarif"), (Cli, Rust), whole),
    Row(saved_as("jsonl"), "check of JSON Lines", CHECK, BUT_MCP),
    Row(saved_as("csv"), "check of CSV", CHECK, BUT_MCP),
    Row(saved_as("yaml"), "check of YAML", CHECK, BUT_MCP),
    Row(saved_as("xlsx"), "check of xlsx", CHECK, BUT_MCP),
    Row(Size(100, "projects", data.projects), "check in memory", in_memory, (Rust, Python, Http)),
    Row(SUBJECTS, "check an episode", changing("grade"), (Cli, Rust, Mcp, Http), judged),
    Row(PROJECTS, "edit", edits, (Rust, Python), lambda own, _: json.loads(own), True, EDITS),
    Row(PROJECTS, "start, loaded", again(**START), LOADED, judged),
    Row(PROJECTS, "start, afresh", again(**START, afresh=True), LOCAL, judged),
    Row(PROJECTS, "step, loaded", changing("step"), LOADED, judged, flat=True),
    Row(PROJECTS, "step, afresh", changing("step", afresh=True), LOCAL, judged),
    Row(SUBJECTS, "step of many", changing("step"), ALL, judged),
    Row(PROJECTS, "hook, changed", changing("hook"), (Cli, Mcp), hooked),
    Row(PROJECTS, "hook, unchanged", unchanged, (Cli, Mcp), hooked, flat=True),
    Row(EPISODES, "pairs", again("pairs"), BUT_MCP, lines),
    Row(EPISODES, "replay", again("replay"), (Cli, Rust)),
    Row(WORD, "extract Word", reading, ALL, whole),
    Row(SHEET, "extract xlsx", reading, ALL, whole),
    Row(LONG, "render a long file", rendering, (*LOCAL, Mcp), rendered),
    Row(MANY, "render many files", rendering, (*LOCAL, Mcp), rendered),
    Row(ENTRIES, "ledger, leaderboard", again("leaderboard"), BUT_MCP, flat=True),
    Row(ENTRIES, "ledger, balance", again("balance", agent=AGENT), LOADED, fields("balance"), True),
    Row(ENTRIES, "ledger, statement", again("statement", agent=AGENT), (Cli, Rust, Http)),
    Row(ENTRIES, "ledger, verify", again("verify"), LOCAL),
    Row(NODES, "flow, status", in_run("run_status"), ALL, counted("nodes")),
    Row(NODES, "flow, open a node", opening, ALL, judged),
    Row(NODES, "flow, step", noting, LOADED, judged, flat=True),
    Row(SKILLS, "skills, list", again("skills"), (*LOCAL, Mcp), counted("versions")),
    Row(STORE, "skills, records", again("skills"), (*LOCAL, Mcp), counted("versions")),
    Row(SKILLS, "skills, start", again(**START), ALL, judged, flat=True),
    Row(STORE, f"serve, {len(PAGES)} pages", again("pages", paths=PAGES), (Http,), flat=True),
)
ON_REQUEST = tuple(
    Row(STORE, f"page `{path}`", again("pages", paths=[path]), (Http,), flat=True) for path in PAGES
)


def chosen(names: list[str]) -> Sequence[Row]:
    found = [each for each in ROWS + ON_REQUEST if each.name.startswith(tuple(names))]
    return ROWS if not names else found or sys.exit("no row's name starts so")
