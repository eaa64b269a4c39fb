"""Figures that stand beside a peer or a floor, and not beside another size."""

from __future__ import annotations

import itertools
import json
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from run import PYTHON, WORK

from . import data, documents, rewards
from .features import START, changing
from .interfaces import AGENT, IWE, Http, Rust
from .table import WIDTH, Race, figure, marked, show

Command = Sequence[str | Path]
HERE = Path(__file__).parent
NOT_CONTENT = re.compile(r"<!--.*-->|---|[#|]| 00:00:00")
PARAGRAPH = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}p"


def commit() -> Iterator[Race]:
    """They take turns, so that a disk whose speed drifts slows them alike."""
    steps, commits = [], []
    with closing(Rust(data.ICT_REVIEW)) as library:
        for turn in range(25):
            calls = changing("step", START | {"task": "file-0007"}, turn * 20)(library)
            for call in itertools.islice(calls, 19):
                steps.append(library.time(call))
                commits.append(library.time({"op": "commit"}))
    step, bare = map(statistics.median, (steps, commits))
    yield Race(
        "A recorded step on ict-review", step, "A bare durable SQLite commit", bare, goal=0.5
    )


def store() -> str:
    sizes = []
    with closing(Rust(data.projects(100_000))) as library:
        for starts in (1, 999):
            for _ in range(starts):
                library.time(START)
            with closing(sqlite3.connect(library.state / "store.db")) as file:
                query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                sizes.append(file.execute(query).fetchone()[0] / 2**20)
    return (
        f"On 100,000 projects, the store holds {sizes[0]:.1f} MiB after one episode, "
        f"and {sizes[1]:.1f} after 1,000."
    )


def clients(count: int = 64, seconds: float = 20) -> str:
    versions = [json.dumps({"files": {"projects.json": data.filing(error)}}) for error in (0, 1)]

    def step(fetch: Callable[..., bytes]) -> list[float]:
        times = []
        while time.monotonic() < deadline:
            episode = json.loads(fetch("POST /api/episodes", '{"task": "file-0007"}'))["episode"]
            for number in range(1, 21):
                began = time.monotonic()
                reply = fetch(f"POST /api/episodes/{episode}/step", versions[number % 2])
                times.append(time.monotonic() - began)
                if json.loads(reply)["step"] != number:
                    sys.exit(f"step {number} of {episode} came back under another number")
        return times

    with closing(Http(data.ICT_REVIEW)) as server, ThreadPoolExecutor(count) as threads:
        line: Command = (IWE, "token", server.folder, f"--state={server.state}", "--format=json")
        made = [subprocess.check_output([*line, f"--agent={AGENT}-{n}"]) for n in range(count)]
        agents = [server.client(json.loads(each)["token"]) for each in made]
        deadline = time.monotonic() + seconds
        times = sorted(itertools.chain(*threads.map(step, agents)))
        server.kill()
        with closing(sqlite3.connect(server.state / "store.db")) as file:
            [stored] = file.execute("SELECT count(*) FROM steps WHERE step > 0").fetchone()
    median, slow = (1000 * times[int(len(times) * share)] for share in (0.5, 0.99))
    if stored != len(times):
        sys.exit(f"{len(times)} steps were acknowledged, but the store holds {stored}")
    return (
        f"{count} HTTP clients stepped for {seconds:g} s, and all {stored:,} acknowledged steps "
        f"were in the store after a kill. A step took {median:.0f} ms at the median, "
        f"and {slow:.0f} at the 99th percentile."
    )


@data.kept
def files(folder: Path, kind: str, size: int, count: int) -> None:
    folder.mkdir(parents=True)
    for number in range(count):
        documents.MAKERS[kind](folder / f"{number:03}.{kind}", size)


def race(
    job: str, peer: str, commands: Sequence[Command], text: Callable[[int, str], object]
) -> Race:
    """Ours is a whole process. The peer reports its time after its imports."""

    def run(command: Command) -> tuple[float, subprocess.CompletedProcess[str]]:
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        return time.perf_counter() - began, done

    ours, theirs = (text(side, run(command)[1].stdout) for side, command in enumerate(commands))
    if not ours or ours != theirs:
        sys.exit(f"iwe and its peer disagree on: {job}")
    rounds = [[run(command) for command in commands] for _ in range(3)]
    own = statistics.median(each[0][0] for each in rounds)
    return Race(job, own, peer, statistics.median(float(each[1][1].stderr) for each in rounds))


def paragraphs(folder: Path) -> dict[str, list[str]]:
    def of(file: Path) -> list[str]:
        body = ElementTree.fromstring(zipfile.ZipFile(file).read("word/document.xml"))
        return [text for each in body.iter(PARAGRAPH) if (text := "".join(each.itertext()))]

    return {file.name: of(file) for file in folder.iterdir()}


def office() -> Iterator[Race]:
    """Only iwe checks the records that it writes."""
    for kind, peer, unit, small, large in (
        ("docx", "python-docx", "sections", 4, 500),
        ("xlsx", "openpyxl", "rows", 100, 50_000),
    ):
        for size, count in ((small, 1), (small, 50), (large, 1)):
            path = files(kind, size, count) / ("" if count > 1 else f"000.{kind}")
            commands = ((IWE, "extract", path), (PYTHON, HERE / "read_peer.py", path))
            job = f"Read {count} {kind} of {size:,} {unit}"
            yield race(job, peer, commands, lambda _, text: NOT_CONTENT.sub(" ", text).split())
    for count, sections, rows in ((120, 5, 6), (1, 200, 50)):
        folder, out = data.reports(count, sections, rows), Path(tempfile.mkdtemp(dir=WORK))
        ours = (IWE, "render", folder, "--out", out / "0")
        theirs = (PYTHON, HERE / "write_peer.py", folder / "outputs/reports.json", out / "1")
        job = f"Write {count} docx of {sections * rows:,} rows"
        yield race(job, "python-docx", (ours, theirs), lambda side, _: paragraphs(out / str(side)))
        shutil.rmtree(out)


def pydantic() -> Iterator[Race]:
    return rewards.races(data.projects(10_000))


def report(names: list[str]) -> int:
    races, trials = (commit, pydantic, office), (store, clients)
    known = [each.__name__ for each in (*races, *trials)]
    if set(names) - set(known):
        sys.exit(f"the comparisons are: {', '.join(known)}")
    show(["Job", "iwe ms", "Beside it", "Its ms", "Times as fast", "Goal"])
    show(["---", "---:", "---", "---:", "---:", "---:"])
    misses = 0
    for races_of in (each for each in races if each.__name__ in (names or known)):
        for job, ours, peer, theirs, goal in races_of():
            misses += (is_missed := theirs / ours < goal)
            ratio, aim = marked(figure(theirs / ours), is_missed), f"{goal:g}" if goal else ""
            show([job, figure(ours * 1000), peer, figure(theirs * 1000), ratio, aim])
    for trial in (each for each in trials if each.__name__ in (names or known)):
        print(f"\n{textwrap.fill(trial(), WIDTH)}", flush=True)
    return int(bool(misses))
