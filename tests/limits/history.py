"""The limits of episodes, money, workflows and skills."""

import fcntl
import json
import os
import sqlite3
import threading
from contextlib import closing

from harness import GIB, KIB, MIB, Bench, Result, trial

SKILL = "given/notes/SKILL.md"


@trial("A workspace's name", 200, 100_000, "200")
def agent_name(bench: Bench, length: int) -> Result:
    return bench.run("start", "--task", "task", "--agent", "a" * length)


@trial("A workspace's name", 200, 100_000, "200")
def task_id(bench: Bench, length: int) -> Result:
    bench.edit("tasks/tasks.yaml", "task", "a" * length)
    return bench.run("tasks")


@trial("The outputs in an episode", 2 * GIB, 100 * GIB, "limit of 2048 MiB", slow=True)
def episode_folder(bench: Bench, size: int) -> Result:
    bench.items("jsonl", '{"id": "A"}\n')
    started = bench.start()
    bench.write(file := f"{started['dir']}/items.jsonl", '{"id": "A"}\n')
    bench.pad(file, size, b" " * 1023 + b"\n")
    return bench.run("step", "--episode", started["episode"])


@trial("A wait for another", 55, 10**6, "locked", slow=True)
def locked_outputs(bench: Bench, seconds: int) -> Result:
    folder = os.open(bench.folder / "outputs", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    release = threading.Timer(seconds, fcntl.flock, [folder, fcntl.LOCK_UN])
    release.start()
    result = bench.check()
    release.cancel()
    os.close(folder)
    return result


@trial("A reviewer's note", 64 * KIB, 127 * KIB, "64 KiB")
def reviewer_note(bench: Bench, size: int) -> Result:
    episode = bench.start()["episode"]
    bench.run("escalate", "--episode", episode, "--why", "Unsure.")
    return bench.run("decide", "--episode", episode, "--by", "bo", "--revise", "--note", "a" * size)


@trial("A reviewer's roles", 100, 10_000, "100 roles")
def reviewer_roles(bench: Bench, count: int) -> Result:
    return bench.run("token", "--reviewer", "bo", *(f"--role=r{role}" for role in range(count)))


def charge(bench: Bench, amount: str = "1", key: str = "key") -> Result:
    return bench.run(
        "cost", "--agent", "ann", "--channel", "other_api", "--amount", amount, "--id", key
    )


@trial("A writer's wait", 290, 3_600, "5 minutes", slow=True)
def store_wait(bench: Bench, seconds: int) -> Result:
    bench.start()
    with closing(sqlite3.connect(bench.folder / ".iwe/store.db", check_same_thread=False)) as store:
        store.execute("BEGIN IMMEDIATE")
        release = threading.Timer(seconds, store.rollback)
        release.start()
        result = charge(bench)
        release.cancel()
    return result


@trial("An amount", 15, 29, "10^15")
def amount(bench: Bench, digits: int) -> Result:
    return charge(bench, "9" * digits + ".999999999")


@trial("An amount", 9, 100, "nine")
def amount_places(bench: Bench, places: int) -> Result:
    return charge(bench, "0." + "1" * places)


@trial("A task's price", 15, 29, "10^15")
def task_price(bench: Bench, digits: int) -> Result:
    bench.edit("tasks/tasks.yaml", "value: 1", "value: " + "9" * digits)
    return bench.run("start", "--task", "task", "--agent", "ann")


@trial("A cost's key", 200, 100_000, "200")
def cost_key(bench: Bench, length: int) -> Result:
    return charge(bench, key="a" * length)


@trial("The reason for a reversal", 2000, 100_000, "2000")
def reversal_reason(bench: Bench, length: int) -> Result:
    charge(bench)
    return bench.run("cost", "--reverse", "key", "--why", "a" * length)


def start_flow(bench: Bench, *stages: dict[str, object]) -> Result:
    usual = {"role": "clerk", "prompt": "Do it.", "deliverables": {"items": ["A"]}}
    chained = [
        {"id": f"s{at}", "after": [f"s{at - 1}"] if at else [], **usual, **own}
        for at, own in enumerate(stages)
    ]
    bench.write("workflows/w.yaml", json.dumps({"roles": {"clerk": ["*"]}, "stages": chained}))
    return bench.run("flow", "--start", "w")


def open_stage(bench: Bench) -> tuple[str, str]:
    run = start_flow(bench, {}).text.split()[1]
    return run, bench.json("flow", "--run", run, "--open", "s0", "--agent", "ann")["episode"]


@trial("Stages of a workflow", 2000, 50_000, "2000 stages", slow=True)
def stages(bench: Bench, count: int) -> Result:
    return start_flow(bench, *[{}] * count)


@trial("Nodes of a stage", 10_000, 1_000_000, "10000 nodes", slow=True)
def nodes(bench: Bench, count: int) -> Result:
    bench.items("json", json.dumps([{"id": str(at)} for at in range(count)]))
    return start_flow(bench, {"for_each": "items", "deliverables": {"items": ["{key}"]}})


@trial("A stage's `rounds`", 100, 1_000_000, "100")
def rounds(bench: Bench, count: int) -> Result:
    return start_flow(bench, {}, {"back_to": {"stage": "s0", "rounds": count}})


@trial("Tools of an episode", 100, 10_000, "100")
def tools(bench: Bench, count: int) -> Result:
    _, episode = open_stage(bench)
    return bench.run("flow", "--episode", episode, *(f"--tool=t{tool}" for tool in range(count)))


@trial("The reason for sending back", 16 * KIB, 127 * KIB, "16 KiB")
def redo_reason(bench: Bench, size: int) -> Result:
    run, episode = open_stage(bench)
    bench.run("submit", "--episode", episode)
    return bench.run("flow", "--run", run, "--redo", "s0", "--by", "bo", "--why", "a" * size)


def write_skill(
    bench: Bench, name: str = "notes", description: str = "How to write notes."
) -> None:
    bench.write(SKILL, f"---\nname: {name}\ndescription: {description}\n---\nBe brief.\n")


def import_skill(bench: Bench) -> Result:
    return bench.run("skills", "--import", "given/notes")


@trial("A skill's name", 64, 100_000, "64")
def skill_name(bench: Bench, length: int) -> Result:
    write_skill(bench, name="a" * length)
    return bench.run("skills", "--capture", "--from", SKILL, "--agent", "ann")


@trial("A skill's description", 1024, 100_000, "1024 characters")
def skill_description(bench: Bench, length: int) -> Result:
    write_skill(bench, description="a" * length)
    return import_skill(bench)


@trial("`SKILL.md`", 256 * KIB, 100 * GIB, "limit of")
def skill_text(bench: Bench, size: int) -> Result:
    write_skill(bench)
    bench.pad(SKILL, size, b"a")
    return import_skill(bench)


@trial("A skill's folder", 64 * MIB - KIB, 100 * GIB, "limit of 64 MiB", slow=True)
def skill_bytes(bench: Bench, size: int) -> Result:
    write_skill(bench)
    bench.pad("given/notes/data", size)
    return import_skill(bench)


@trial("A skill's folder", 2000, 20_000, "limit of 2000 files", slow=True)
def skill_files(bench: Bench, count: int) -> Result:
    write_skill(bench)
    for at in range(count - 1):
        bench.write(f"given/notes/{at}", "a")
    return import_skill(bench)


@trial("A skill's folder", 15, 300, "limit of 16 levels")
def skill_depth(bench: Bench, depth: int) -> Result:
    write_skill(bench)
    bench.write("given/notes/" + "a/" * depth + "data", "a")
    return import_skill(bench)


def exported(bench: Bench) -> str:
    write_skill(bench)
    bench.run("skills", "--import", "given/notes", "--by", "bo", "--why", "Wanted.")
    bench.run("skills", "--export", "notes", "--out", "sent")
    return "sent/notes/lineage.json"


@trial("`lineage.json`", 63 * MIB, 100 * GIB, "limit of 64 MiB", slow=True)
def lineage_bytes(bench: Bench, size: int) -> Result:
    bench.pad(exported(bench), size)
    return bench.run("skills", "--import", "sent/notes")


@trial("`lineage.json`", 10_000, 50_000, "10000 versions", slow=True)
def lineage_versions(bench: Bench, count: int) -> Result:
    name = exported(bench)
    lineage = json.loads((bench.folder / name).read_text())
    bench.write(name, json.dumps({**lineage, "versions": lineage["versions"] * count}))
    return bench.run("skills", "--import", "sent/notes")


@trial("A file of tasks", 8 * MIB, 100 * GIB, "limit of 8 MiB", slow=True)
def task_file(bench: Bench, size: int) -> Result:
    bench.write("tasks/more.jsonl", "")
    bench.pad("tasks/more.jsonl", size, b" " * 1023 + b"\n")
    return bench.run("tasks")
