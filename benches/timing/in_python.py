"""The wheel's side of the matrix. It is called, and answers, as examples/matrix_bench.rs does."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import iwe

FOLDER, STATE = map(Path, sys.argv[1:])


@cache
def environment() -> iwe.Environment:
    return iwe.Environment(FOLDER, state=STATE)


@cache
def checker() -> iwe.Checker:
    return iwe.Workspace(FOLDER).checker()


def check(form: str, outputs: dict[str, object] | None = None) -> object:
    report = iwe.Workspace(FOLDER).check(outputs, state=STATE)
    return f"{report}\n" if form == "concise" else report.to_dict()


# Each reads its result, since a view is parsed only then.
CALLS: dict[str, Callable[[SimpleNamespace], object]] = {
    "check": lambda call: check(call.format),
    "check_records": lambda call: check("json", {"projects": call.records[0]}),
    "edit": lambda call: [checker().put("projects", each).reward for each in call.records],
    "start": lambda call: environment().start(call.task, call.agent).to_dict(),
    "step": lambda call: environment().step(call.episode).to_dict(),
    "pairs": lambda call: environment().pairs(),
    "extract": lambda call: iwe.extract(FOLDER / call.file),
    "render": lambda call: len(iwe.Workspace(FOLDER).render(out=call.file)),
    "leaderboard": lambda call: environment().ledger().to_dict(),
    "balance": lambda call: environment().balance(call.agent).to_dict(),
    "verify": lambda call: environment().verify().to_dict(),
    "run_status": lambda call: environment().run_status(call.run).to_dict(),
    "open_node": lambda call: environment().open_node(call.run, call.node, call.agent).to_dict(),
    "skills": lambda call: environment().skills().to_dict(),
}


def answer(call: SimpleNamespace) -> float:
    call.records = [json.loads(text) for text in call.records]
    if call.afresh:
        environment.cache_clear()
    began = time.perf_counter()
    result = CALLS[call.op](call)
    seconds = time.perf_counter() - began
    if call.out:
        text = result if isinstance(result, str) else json.dumps(result, default=float)
        Path(call.out).write_text(text, encoding="utf-8")
    return seconds


for line in sys.stdin:
    defaults = {"records": [], "afresh": False, "out": None}
    print(answer(SimpleNamespace(**defaults | json.loads(line))), flush=True)
