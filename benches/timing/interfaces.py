"""The five ways in, behind one vocabulary of calls. Each session has a store of its own."""

from __future__ import annotations

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, ClassVar

from run import PYTHON, WORK

Call = dict[str, Any]
AGENT = "agent-1"
IWE = Path(os.environ["IWE_BUILT"], "iwe")


class Session:
    """One program on one workspace. `time` leaves the result in `out`, if that is given."""

    name: ClassVar[str]
    process: subprocess.Popen[bytes] | None = None

    def __init__(self, folder: Path) -> None:
        self.folder, self.state = folder, Path(tempfile.mkdtemp(prefix="state-", dir=WORK))
        for file in folder.glob(".iwe/store.db*"):
            shutil.copy(file, self.state)

    def time(self, call: Call, out: Path | None = None) -> float:
        began = time.perf_counter()
        result = self.answer(call)
        seconds = time.perf_counter() - began
        if out:
            out.write_bytes(result if isinstance(result, bytes) else json.dumps(result).encode())
        return seconds

    def answer(self, call: Call) -> object:
        raise NotImplementedError

    def result(self, call: Call) -> bytes:
        self.time(call, self.state / "result")
        return (self.state / "result").read_bytes()

    def spawn(self, *command: str | Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, message: object) -> None:
        assert self.process and self.process.stdin
        self.process.stdin.write(json.dumps(message, default=str).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self) -> bytes:
        assert self.process and self.process.stdout
        return self.process.stdout.readline() or sys.exit(f"{self.name} stopped on {self.folder}")

    def cpu_seconds(self) -> float:
        assert self.process
        # The id that `clock_getcpuclockid` gives, which Python does not offer.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def peak_kibibytes(self) -> int:
        assert self.process
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0])

    def kill(self) -> None:
        if self.process:
            with self.process:
                self.process.kill()

    def close(self) -> None:
        self.kill()
        shutil.rmtree(self.state)


class Cli(Session):
    """A whole process for each call."""

    name = "CLI"
    LINES = {
        "check": "check --format={format}",
        "start": "start --task={task} --agent={agent} --format=json",
        "grade": "grade --episode={episode} --format=json",
        "step": "step --episode={episode} --format=json",
        "hook": "hook",
        "pairs": "pairs",
        "replay": "replay --format=json",
        "render": "render --out={file}",
        "leaderboard": "ledger --format=json",
        "statement": "ledger --agent={agent} --format=json",
        "verify": "ledger --verify --format=json",
        "run_status": "flow --run={run} --format=json",
        "open_node": "flow --run={run} --open={node} --agent={agent} --format=json",
        "skills": "skills --format=json",
    }
    peak = 0

    def time(self, call: Call, out: Path | None = None) -> float:
        if call["op"] == "extract":
            line = [str(IWE), "extract", call["file"]]
        else:
            words = [word.format(**call) for word in self.LINES[call["op"]].split()]
            line = [str(IWE), *words, f"--state={self.state}"]
        event = json.dumps(self.event(call["file"])).encode() if call["op"] == "hook" else b""
        # A child's own figure would start from this process's.
        meter = ["time", "--quiet", "--format=%M"] if out else []
        with open(out or os.devnull, "wb") as sink:
            began = time.perf_counter()
            done = subprocess.run(
                [*meter, *line], input=event, stdout=sink, stderr=subprocess.PIPE, cwd=self.folder
            )
            seconds = time.perf_counter() - began
        if done.returncode not in (0, 1, 3):
            sys.exit(f"{line} failed: {done.stderr.decode()}")
        if out:
            self.peak = int(done.stderr.split()[-1])
        return seconds

    def event(self, file: Path) -> object:
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(file)}}
        return {
            "hook_event_name": "PostToolUse",
            "session_id": "s",
            "cwd": str(self.folder),
            **edit,
        }

    def cpu_seconds(self) -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def peak_kibibytes(self) -> int:
        return self.peak


class Rust(Session):
    """A program that times its own calls of the library."""

    name = "Rust"
    COMMAND: tuple[str | Path, ...] = (IWE.parent / "examples/matrix_bench",)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.spawn(*self.COMMAND, folder, self.state)

    def time(self, call: Call, out: Path | None = None) -> float:
        self.send(call | {"out": out})
        return float(self.receive())


class Python(Rust):
    name = "Python"
    COMMAND = (PYTHON, "-m", "timing.in_python")


class Mcp(Session):
    """From a call's line to its parsed reply."""

    name = "MCP"
    TOOLS = {"grade": "check", "hook": "after_write", "extract": "read_material"}

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.spawn(IWE, "mcp", folder, "--hook", f"--state={self.state}", f"--agent={AGENT}")
        own = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=own)
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def ask(self, method: str, **params: object) -> Call:
        self.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return dict(json.loads(self.receive())["result"])

    def answer(self, call: Call) -> object:
        def tool(**arguments: object) -> Call:
            result = self.ask("tools/call", name=self.TOOLS.get(op, op), arguments=arguments)
            if result["isError"]:
                sys.exit(f"{op}: {result}")
            return dict(result["structuredContent"])

        op = call["op"]
        own = {name: call[name] for name in ("task", "episode", "run", "node") if name in call}
        if op == "extract":
            return every_page(lambda page: tool(**own, file=call["file"], page=page))
        return tool(session_id="s", file_path=call["file"]) if op == "hook" else tool(**own)


class Http(Session):
    """From a request to the last byte of its response, on loopback."""

    name = "HTTP"
    ROUTES = {
        "check": "GET /api/check",
        "start": "POST /api/episodes",
        "grade": "POST /api/episodes/{episode}/check",
        "step": "POST /api/episodes/{episode}/step",
        "pairs": "GET /api/pairs",
        "extract": "GET /api/episodes/{episode}/materials/{file}",
        "leaderboard": "GET /api/leaderboard",
        "balance": "GET /api/balance?agent={agent}",
        "statement": "GET /api/statement?agent={agent}",
        "run_status": "GET /api/runs/{run}",
    }

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.spawn(IWE, "serve", folder, f"--state={self.state}", "--port=0", "--format=json")
        started = json.loads(b"".join(iter(self.receive, b"}\n")) + b"}")
        self.address = started["url"].removeprefix("http://")
        self.fetch = self.client(started["token"])

    def client(self, token: str) -> Callable[..., bytes]:
        connection = HTTPConnection(self.address)

        def fetch(route: str, body: str = "") -> bytes:
            method, path = route.split()
            connection.request(method, path, body.encode(), {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            content = response.read()
            return content if response.status < 300 else sys.exit(f"{route}: {content[:300]!r}")

        return fetch

    def answer(self, call: Call) -> object:
        op = call["op"]
        if op == "pages":
            return [len(self.fetch(f"GET {path}")) for path in call["paths"]]
        if op == "check_records":
            return self.fetch(
                "POST /api/check", f'{{"outputs":{{"projects":{call["records"][0]}}}}}'
            )
        if op == "open_node":
            return self.answer(call | {"op": "start", "task": "{run}/{node}".format(**call)})
        route = self.ROUTES[op].format(**call)
        if op == "extract":
            return every_page(lambda page: json.loads(self.fetch(f"{route}?page={page}")))
        body = json.dumps({"task": call["task"], "agent": call["agent"]}) if op == "start" else ""
        return self.fetch(route, body)


def every_page(read: Callable[[int], Call]) -> bytes:
    first = read(1)
    pages = [first, *map(read, range(2, first["pages"] + 1))]
    return "".join(page["text"] for page in pages).encode()


INTERFACES = (Cli, Rust, Python, Mcp, Http)
