"""Makes the fixture of a store format: `python3 scripts/store_fixture.py target/debug/iwe`.

It upgrades `tests/stores/1.db` with the command given, and has scripted agents and a scripted
judge fill every table. The store is saved as `tests/stores/FORMAT.db`, and what that command
reads from it as `FORMAT.json`. Later versions must read the same, so never remake a released one.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

STORES = Path(__file__).resolve().parent.parent / "tests" / "stores"
TODAY = "--today 2026-06-01"
DESK = "--by desk"


class Judge(BaseHTTPRequestHandler):
    """Says yes, except that it gives no verdict on the word `riddle`."""

    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["content-length"]))
        verdict = "Hmm." if b"riddle" in asked else '{"reason": "Scripted.", "met": true}'
        choice = {"message": {"content": verdict}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 120, "completion_tokens": 9}
        self.send_response(200)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


class Office:
    """A copy of the workspace, with a copy of a store."""

    def __init__(self, program: str, folder: Path, store: Path) -> None:
        self.program, self.folder = program, folder
        self.store = folder / ".iwe" / "store.db"
        self.variables = {"PATH": os.environ["PATH"]}
        shutil.copytree(STORES / "workspace", folder)
        self.store.parent.mkdir()
        shutil.copy(store, self.store)

    def output(self, line: str) -> str:
        done = subprocess.run(
            [self.program, *line.split()],
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode not in (0, 1, 3):
            sys.exit(f"`iwe {line}` failed: {done.stdout}{done.stderr}")
        return done.stdout

    def iwe(self, line: str) -> Any:  # noqa: ANN401
        command, _, rest = line.partition(" ")
        return json.loads(self.output(f"{command} --format json {rest}"))

    def work(self, task: str, agent: str, *versions: dict[str, object]) -> str:
        """Opens an episode, and takes a step on each version."""
        started = self.iwe(f"start --task {task} --agent {agent} {TODAY}")
        for record in versions:
            name = "notes.json" if "text" in record else "claims.yaml"
            Path(started["dir"], name).write_text(json.dumps([record]))
            self.iwe(f"step --episode {started['episode']}")
        return f"--episode {started['episode']}"


def claim(number: int, amount: float, purpose: str = "晚餐") -> dict[str, object]:
    return {"id": f"C-{number}", "receipt": f"R-{number}", "amount": amount, "purpose": purpose}


def episodes(office: Office) -> None:
    iwe = office.iwe
    dinner = office.work("dinner", "ada", claim(2, 241), claim(2, 142))
    iwe(f"skills --applied copy-total {dinner}")
    iwe(f"submit {dinner}")
    iwe(f"cost --agent ada --id call --model scripted --input-tokens 90 --output-tokens 7 {dinner}")
    iwe("cost --agent 小林 --id scan --channel ocr_api --amount 0.000000123")
    iwe("cost --reverse scan --why mistyped")
    for agent, decision in [("bo", "reject"), ("小林", "revise"), ("ada", "approve")]:
        monitor = office.work("monitor", agent, claim(3, 219.99, f"A monitor for {agent}"))
        iwe(f"submit {monitor}")
        iwe(f"decide {monitor} {DESK} --{decision} --note scripted")
    # Outputs this large are kept as a snapshot, and not in their step's row.
    office.work("dinner", "bo", {**claim(2, 1), "padding": "-" * 70_000})
    remark = office.work("remark", "bo", {"id": "remark", "text": "A riddle."})
    iwe(f"submit {remark}")


def workflow(office: Office) -> None:
    iwe = office.iwe
    run = iwe(f"flow --start memo --role writer=ada --role critic=bo {TODAY}")["run"]

    def node(name: str, agent: str, text: str) -> str:
        episode = office.work(f"{run}/{name}", agent, {"id": name.split(":")[-1], "text": text})
        iwe(f"flow --tool pen {episode}")
        iwe(f"submit {episode}")
        return episode

    node("draft:C-2", "ada", "Dinner.")
    node("draft:C-3", "ada", "A screen.")
    iwe(f"flow --run {run} --send-back sum --agent bo --why thin --to draft:C-3")
    node("draft:C-3", "ada", "A monitor for the new desk.")
    iwe(f"decide {node('sum', 'bo', 'Another riddle.')} {DESK} --approve --yes plain")
    iwe(f"flow --run {run} --apply")
    iwe(f"flow --run {run} --redo sum {DESK} --why again")


def skills(office: Office) -> None:
    iwe = office.iwe
    skill = office.folder / "skills" / "copy-total" / "SKILL.md"
    (office.folder / "better.md").write_text(skill.read_text() + "Mind swapped digits.\n")
    iwe("skills --fix copy-total --from better.md --agent coder --why clearer")
    iwe(f"skills --compare --candidate copy-total --agent idle --task dinner {TODAY} -- true")
    iwe(f"skills --approve copy-total {DESK} --why clearer")
    iwe(f"skills --rollback copy-total {DESK} --why slower")
    # This leaves an episode that the skills' records have yet to catch up with.
    iwe(f"submit {office.work('dinner', 'bo', claim(2, 142))}")


def desk(office: Office) -> None:
    office.iwe("token --agent ada")
    office.iwe("token --reviewer desk --role editor")
    # Nobody has the secrets, but a published store should hold no live token.
    office.iwe("token --revoke ada")
    office.iwe("token --revoke desk")
    command = [office.program, "serve", "--port", "0", "--format", "json"]
    with subprocess.Popen(
        command, cwd=office.folder, env=office.variables, stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout
            site = json.loads(b"".join(iter(server.stdout.readline, b"}\n")) + b"}")

            def call(method: str, path: str) -> Any:  # noqa: ANN401
                with closing(HTTPConnection(urlsplit(site["url"]).netloc)) as connection:
                    connection.request(
                        method, path, headers={"authorization": f"Bearer {site['token']}"}
                    )
                    return json.load(connection.getresponse())

            call("PUT", f"/api/pairs/dropped/{call('GET', '/api/pairs/recent')['pairs'][0]['id']}")
        finally:
            server.terminate()


def readings(office: Office) -> dict[str, object]:
    """By command line. A later version may add fields, and word its prompts otherwise."""
    lines = ["episodes", "review", "ledger --verify", "ledger --workspace-costs", "token", "replay"]
    lines += [f"show --episode {each['episode']}" for each in office.iwe("episodes")["episodes"]]
    lines += [f"ledger --agent {each['agent']}" for each in office.iwe("ledger")["agents"]]
    lines += [f"flow --run {each['run']}" for each in office.iwe("flow")["runs"]]
    if office.iwe("ledger")["agents"]:
        lines += ["skills --all", "skills --show copy-total@2"]
    read = {line: office.iwe(line) for line in lines}
    for line in lines:
        for step in read[line].get("history", []):
            # Some versions show the report of a decision in place of its step's.
            if any(each["step"] == step["step"] for each in read[line]["decisions"]):
                del step["report"]
            if len(step["diff"]) > 10_000:
                del step["diff"]
    read["replay"] = {key: read["replay"][key] for key in ("episodes", "steps", "newly_rejected")}
    rows = map(json.loads, office.output("pairs").splitlines())
    read["pairs"] = [{key: row[key] for key in ("chosen", "rejected", "meta")} for row in rows]
    return read


def save_readings(program: str, store: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        read = readings(Office(program, Path(folder, "office"), store))
    lines = (f"{json.dumps(line)}: {json.dumps(got)}" for line, got in read.items())
    store.with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def make(program: str) -> Path:
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Judge) as judge:
        threading.Thread(target=judge.serve_forever, daemon=True).start()
        office = Office(program, Path(folder, "office"), STORES / "1.db")
        office.variables["IWE_JUDGE_URL"] = f"http://127.0.0.1:{judge.server_port}/v1"
        office.variables["IWE_JUDGE_MODEL"] = "scripted"
        for fill in (episodes, workflow, skills, desk):
            fill(office)
        judge.shutdown()
        with closing(sqlite3.connect(office.store)) as database:
            [[version]] = database.execute("PRAGMA user_version")
            with database:
                sql = "UPDATE skill_trials SET result = replace(result, ?, '.')"
                database.execute(sql, [str(office.folder.resolve())])
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if Path(folder).name.encode() in office.store.read_bytes():
            sys.exit("the store holds a path of this machine")
        store = STORES / f"{version}.db"
        shutil.copy(office.store, store)
    save_readings(program, store)
    return store


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(make(str(Path(sys.argv[1]).resolve())))
