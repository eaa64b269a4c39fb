"""One edit the Pydantic way: validate the record, then run every cross-record rule again."""

import gc
import json
import statistics
import sys
import time
from pathlib import Path

from reference import Project, Workspace, cross_findings

EDITS = 30


def main() -> None:
    gc.disable()
    folder = Path(sys.argv[1])
    loaded = Workspace.load(folder)
    records = json.loads((folder / "outputs/projects.json").read_bytes())
    middle = len(records) // 2
    sound = records[middle]
    broken = {**sound, "resources": {**sound["resources"], "vcpu": 20_000}}
    seconds = []
    for record in (broken, sound) * (EDITS // 2):
        start = time.perf_counter()
        loaded.projects[middle] = Project.model_validate(record)
        list(loaded.projects[middle].broken_rules())
        list(cross_findings(loaded))
        seconds.append(time.perf_counter() - start)
    print(f"edit\t{statistics.median(seconds) * 1e6:.1f} us")


if __name__ == "__main__":
    main()
