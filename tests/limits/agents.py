"""The limits of what agents and models send. A trial starts its own servers."""

import http.client
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

from files import within
from harness import GIB, KIB, MIB, Bench, Result, repeated, trial

QUESTION = 'rubric r for x in items {\ncriterion c 1 = judge "Is it clear?" of x.t ?? ""\n}\n'
ANSWER = json.dumps({"choices": [{"message": {"content": '{"reason": "It is.", "met": true}'}}]})


def judged(bench: Bench, padding: int = 0, wait: int = 0) -> Result:
    """A scripted judge says yes, after asking once for a wait if one is given."""
    waits = [wait] if wait else []

    class Judge(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(429 if waits else 200)
            self.send_header("Retry-After", str(waits.pop() if waits else 0))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.writelines(within(ANSWER, repeated(b" ", padding), ""))

    with HTTPServer(("127.0.0.1", 0), Judge) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        bench.variables |= {
            "IWE_JUDGE_URL": f"http://127.0.0.1:{server.server_port}",
            "IWE_JUDGE_MODEL": "m",
        }
        bench.write("policies/rules.iwe", QUESTION)
        result = bench.run("check", "--judge", "--format", "concise")
        server.shutdown()
    # Unanswered, the question waits for a person.
    return Result(1 if result.code == 3 else result.code, result.text)


@trial("One request", 8 * MIB - 8 * KIB, 60 * MIB, "8 MiB", slow=True)
def model_request(bench: Bench, size: int) -> Result:
    bench.items("json", within('{"id": "A", "t": "', repeated(b"a", size), '"}'))
    return judged(bench)


@trial("One reply", 16 * MIB - KIB, 100 * GIB, "16 MiB", slow=True)
def model_reply(bench: Bench, size: int) -> Result:
    return judged(bench, padding=size)


@trial("`IWE_JUDGE_TIMEOUT`", 86_400, 10**30, "86400")
def judge_timeout(bench: Bench, seconds: int) -> Result:
    bench.variables["IWE_JUDGE_TIMEOUT"] = str(seconds)
    return judged(bench)


@trial("`IWE_JUDGE_CONCURRENCY`", 256, 10**9, "256")
def judge_concurrency(bench: Bench, count: int) -> Result:
    bench.variables["IWE_JUDGE_CONCURRENCY"] = str(count)
    return judged(bench)


@trial("A wait that a server asks for", 120, 10**9, "429", slow=True)
def asked_wait(bench: Bench, seconds: int) -> Result:
    return judged(bench, wait=seconds)


@trial("Jobs of `iwe run`", 256, 10**9, "256 jobs")
def jobs(bench: Bench, count: int) -> Result:
    return bench.run("run", "--agent", "ann", "--jobs", str(count), "--", "true")


@trial("What a command prints", 250 * MIB, 100 * GIB, "256 MiB", slow=True)
def command_log(bench: Bench, size: int) -> Result:
    prints = (
        f"import sys, time\nfor _ in range({size // MIB}): print('a' * {MIB}); time.sleep(0.002)"
    )
    result = bench.run("run", "--agent", "ann", "--", sys.executable, "-c", prints)
    return Result(1, result.text) if "was stopped" in result.text else result


@trial("An event for the hook", 256 * MIB, 100 * GIB, "limit of 256 MiB", slow=True)
def hook_event(bench: Bench, size: int) -> Result:
    bench.write("event", json.dumps({"hook_event_name": "SessionStart", "session_id": "s"}))
    bench.pad("event", size)
    result = bench.run("hook", stdin="event")
    return Result(int("limit" in result.text) or result.code, result.text)


@trial("A message to the MCP", 64 * MIB - KIB, GIB // 2, "Invalid request", slow=True)
def mcp_message(bench: Bench, size: int) -> Result:
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    bench.write(
        "message", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    )
    bench.pad("message", size)
    bench.pad("message", size + 1, b"\n")
    result = bench.run("mcp", stdin="message")
    return Result(0 if "serverInfo" in result.text else 2, result.text)


@contextmanager
def served(bench: Bench) -> Iterator[tuple[http.client.HTTPConnection, dict[str, str]]]:
    token = bench.json("token", "--agent", "ann")["token"]
    with bench.started(
        "serve", "--port", "0", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        words = (word for line in server.stdout for word in os.fsdecode(line).split())
        port = urlsplit(next(word for word in words if "signin" in word)).port
        yield http.client.HTTPConnection("127.0.0.1", port), {"Authorization": f"Bearer {token}"}


def send(bench: Bench, method: str, path: str, body: Iterable[bytes], size: int) -> Result:
    with served(bench) as (connection, headers):
        # The server may answer before it has been sent all.
        with suppress(ConnectionError):
            connection.request(method, path, body, headers | {"Content-Length": str(size)})
        reply = connection.getresponse()
        return Result(0 if reply.status < 400 else 2, reply.read().decode())


def put(bench: Bench, name: str, size: int) -> Result:
    return send(bench, "PUT", f"/api/episodes/e1/outputs/{name}", repeated(b" ", size), size)


@trial("A file that is written", 8 * MIB, 16 * MIB, "8 MiB for a file")
def written_file(bench: Bench, size: int) -> Result:
    bench.start()
    return put(bench, "items.json", size)


def fill_outputs(bench: Bench, count: int, size: int) -> Result:
    bench.edit("iwe.yaml", "outputs/items.json", '"outputs/*.json"')
    folder = bench.start()["dir"]
    for at in range(count - 2):
        bench.pad(f"{folder}/{at}.json", size)
    return put(bench, "last.json", 2)


@trial("An episode's outputs after", 64 * MIB - KIB, 512 * MIB, "64 MiB", slow=True)
def output_bytes(bench: Bench, size: int) -> Result:
    return fill_outputs(bench, 3, size)


@trial("An episode's outputs after", 1000, 10_000, "1000 files", slow=True)
def output_files(bench: Bench, count: int) -> Result:
    return fill_outputs(bench, count, 2)


START = '{"task": "task"}'


@trial("A request's body", 16 * MIB, 100 * GIB, "16777216 bytes", slow=True)
def request_body(bench: Bench, size: int) -> Result:
    return send(
        bench, "POST", "/api/episodes", within(START, repeated(b" ", size - len(START)), ""), size
    )


@trial("A request's body", 110, 3_600, "120 s", slow=True)
def request_time(bench: Bench, seconds: int) -> Result:
    def slowly() -> Iterator[bytes]:
        yield START.encode()
        for _ in range(seconds):
            time.sleep(1)
            yield b" "

    return send(bench, "POST", "/api/episodes", slowly(), len(START) + seconds)


@trial("The sign-in form", 4 * KIB, 16 * KIB, "4096 bytes")
def sign_in_form(bench: Bench, size: int) -> Result:
    form = "token=" + bench.json("token", "--reviewer", "bo")["token"]
    return send(bench, "POST", "/signin", [form.ljust(size, "&").encode()], size)
