"""Live edits and the reward function beside Pydantic, on synthetic completions.

Both sides take turns on the same JSON. Pydantic only validates it against the framework; `iwe`
also finds it in the completion, runs every rule and rubric, and looks for harm to other records.
"""

from __future__ import annotations

import gc
import json
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from edit_loop import broken, edit_seconds
from reference import Project

import iwe

from .table import Race

Record = dict[str, Any]

REASONING = (
    "<think>\n" + "The survey gives the vCPUs, and the items must add up. " * 20 + "\n</think>\n"
)
FENCED = REASONING + "```json\n{}\n```"
# Batch size, completions for each task, what stands around the JSON, and whether a quarter of the
# completions change a field that other records' rules read.
BATCHES = (
    (8, 8, "{}", True),
    (64, 8, "{}", True),
    (512, 8, "{}", True),
    (4096, 8, "{}", True),
    (4096, 8, "{}", False),
    (4096, 1, "{}", True),
    (4096, 8, FENCED, True),
)


def attempt(record: Record, dice: random.Random, shared: bool) -> Record:
    """A try at mending a draft. It fits the framework, since an exception would slow Pydantic."""
    first, *others = record["budget_items"]
    dearer = [first | {"amount": round(first["amount"] + 100, 2)}, *others]
    changes = [
        {},
        broken(record),
        {"description": record["description"][: dice.randrange(20, 80)]},
        {"description": record["description"] + "。" * dice.randrange(1, 20)},
        {"submissions": record["submissions"][1:]},
        {"budget_items": dearer},
        # Other records' rules read these two.
        {"name": f"{record['name']}{dice.randrange(9)}期"},
        {"budget": round(record["budget"] + 100, 2), "budget_items": dearer},
    ]
    return record | dice.choice(changes if shared else changes[:-2])


def with_tasks(source: Path, folder: Path, records: list[Record]) -> iwe.Workspace:
    """A copy of the workspace with a task for each project, which starts from a broken draft."""
    shutil.copytree(source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("tasks"))
    tasks = (
        {
            "id": f"t{at}",
            "prompt": "Mend it.",
            "subjects": {"projects": [each["id"]]},
            "start": "drafts",
        }
        for at, each in enumerate(records)
    )
    for name, text in (
        ("tasks/all.jsonl", "\n".join(map(json.dumps, tasks))),
        ("drafts/projects.json", json.dumps([broken(each) for each in records])),
    ):
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    return iwe.Workspace(folder)


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def validate(texts: list[str]) -> None:
    for text in texts:
        Project.model_validate_json(text)


def edit(folder: Path, records: list[Record]) -> Race:
    live, sound = iwe.Workspace(folder).checker(), records[len(records) // 2]

    def put_and_read(record: Record) -> object:
        change = live.put("projects", record)
        return change.reward, [each.message for each in change.added]

    ours = statistics.median(timed(put_and_read, each) for each in (broken(sound), sound) * 5000)
    job = f"An edit from Python among {len(records):,} projects"
    return Race(job, ours, "Pydantic, and every cross-record rule", edit_seconds(folder))


def batches(workspace: iwe.Workspace, records: list[Record]) -> Iterator[Race]:
    reward, dice = iwe.reward_function(workspace), random.Random(1)
    for size, group, form, shared in BATCHES:
        ours, theirs = [], []
        for _ in range(min(max(60_000 // size, 15), 1000)):
            tasks = [
                at for at in dice.sample(range(len(records)), size // group) for _ in range(group)
            ]
            texts = [
                json.dumps(attempt(records[at], dice, shared), ensure_ascii=False) for at in tasks
            ]
            # Python keeps a string's UTF-8 once it is asked for, so neither side gets a used one.
            completions = [form.replace("{}", text).encode().decode() for text in texts]
            ours.append(timed(reward, None, completions, [f"t{at}" for at in tasks]))
            theirs.append(timed(validate, texts))
        job = f"Rewards for {size:,} completions, {group} a task"
        job += ", after reasoning" * (form == FENCED) + ", own fields only" * (not shared)
        own, peer = map(statistics.median, (ours, theirs))
        yield Race(job, own, "Pydantic, only validating", peer, goal=2)


def races(source: Path) -> Iterator[Race]:
    gc.disable()
    records = json.loads((source / "outputs/projects.json").read_bytes())
    yield edit(source, records)
    with tempfile.TemporaryDirectory() as folder:
        yield from batches(with_tasks(source, Path(folder), records), records)
    gc.enable()
