"""Runs the command in a scratch workspace, under caps on memory and CPU time."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
MEMORY_CAP = 8 * GIB
CPU_SECONDS_CAP = 120

MANIFEST = """\
format: 1
name: limits
collections:
  items: { framework: item, from: outputs/items.json, key: id }
economy: { currency: USD, opening_balance: 10, prices: { m: { input: 0, output: 0 } } }
"""
FRAMEWORK = """\
required: [id]
properties:
  id: { type: string }
  t: { type: string }
  v: {}
  ns: { type: array, items: { type: number } }
"""
TASK = "- { id: task, prompt: Do it., subjects: { items: [A] }, value: 1 }\n"


@dataclass
class Result:
    """An exit code, or its like, and the start of what was printed."""

    code: int
    text: str


def set_caps() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@dataclass
class Bench:
    """A workspace with one item and one task, and what its commands have used."""

    command: str
    folder: Path
    seconds: float = 0
    peak_bytes: int = 0
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.write("iwe.yaml", MANIFEST)
        self.write("frameworks/item.yaml", FRAMEWORK)
        self.write("outputs/items.json", '[{"id": "A"}]')
        self.write("tasks/tasks.yaml", TASK)

    def write(self, name: str, content: str | bytes | Iterable[bytes]) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        with path.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)

    def pad(self, name: str, size: int, fill: bytes = b" ") -> None:
        """Lengthens a file to `size`. Past 2 GiB that is done with a hole, which takes no room."""
        with (self.folder / name).open("ab") as file:
            if size > 2 * GIB:
                file.truncate(size)
            else:
                file.writelines(repeated(fill, (size - file.tell()) // len(fill)))

    def edit(self, name: str, old: str, new: str) -> None:
        self.write(name, (self.folder / name).read_text().replace(old, new, 1))

    def items(self, extension: str, content: str | bytes | Iterable[bytes]) -> str:
        self.edit("iwe.yaml", "items.json", f"items.{extension}")
        self.write(f"outputs/items.{extension}", content)
        return f"outputs/items.{extension}"

    @contextmanager
    def started(
        self, *arguments: str, **streams: int | IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        """The process is killed at the end, if it still runs."""
        variables = {"PATH": os.environ["PATH"], "NO_COLOR": "1", **self.variables}
        command = [self.command, *arguments]
        with subprocess.Popen(
            command, cwd=self.folder, env=variables, preexec_fn=set_caps, **streams
        ) as child:
            try:
                yield child
            finally:
                if child.returncode is None:
                    child.kill()
                    self.wait(child)

    def wait(self, child: subprocess.Popen[bytes]) -> int:
        _, status, usage = os.wait4(child.pid, 0)
        self.seconds += usage.ru_utime + usage.ru_stime
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * KIB)
        child.returncode = os.waitstatus_to_exitcode(status)
        return child.returncode

    def run(self, *arguments: str, stdin: str = os.devnull) -> Result:
        with tempfile.TemporaryFile() as out, (self.folder / stdin).open("rb") as given:
            with self.started(*arguments, stdin=given, stdout=out, stderr=out) as child:
                code = self.wait(child)
            out.seek(0)
            return Result(code, out.read(MIB).decode(errors="replace"))

    def json(self, *arguments: str) -> dict[str, str]:
        result = self.run(*arguments, "--format", "json")
        assert result.code == 0, result.text
        return json.loads(result.text)

    def check(self) -> Result:
        return self.run("check", "--format", "concise")

    def start(self) -> dict[str, str]:
        return self.json("start", "--task", "task", "--agent", "ann")


def repeated(piece: bytes, count: int) -> Iterator[bytes]:
    at_once = max(1, MIB // len(piece))
    block = piece * at_once
    for _ in range(count // at_once):
        yield block
    yield piece * (count % at_once)


Attempt = Callable[[Bench, int], Result]


@dataclass
class Trial:
    row: str
    """The start of its row in docs/limits.md."""
    below: int
    above: int
    says: str
    is_slow: bool
    attempt: Attempt


TRIALS: list[Trial] = []


def trial(
    row: str, below: int, above: int, says: str, slow: bool = False
) -> Callable[[Attempt], Attempt]:
    """At `below` the attempt must give 0. At `above` it must be refused, and print `says`."""

    def add(attempt: Attempt) -> Attempt:
        TRIALS.append(Trial(row, below, above, says, slow, attempt))
        return attempt

    return add
