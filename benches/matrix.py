#!/usr/bin/env python3
"""Times each feature through each interface that offers it, at three sizes, and prints Markdown.

It exits with 1 where a goal is missed. The data is synthetic, scripts stand in for agents, and what
it builds and generates is kept under target/. It needs Linux and GNU time.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from run import ICT, PYTHON, ROOT, call

RELEASE = ROOT / "target/release"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only the rows whose names start so")
    add("--built", type=Path, metavar="FOLDER", help="take the programs and wheels/ from here")
    add("--most", type=int, choices=(10, 100), default=100, help="the largest multiple of a size")
    add("--scale", type=int, default=1, help="multiply every size by this")
    add("--cpu", action="store_true", help="count CPU time in place of the clock's")
    add("--beside", action="store_true", help="compare with peers and floors in place of the table")
    return parser.parse_args()


def set_up(built: Path | None) -> None:
    wheels = (built or RELEASE).resolve() / "wheels"
    if not PYTHON.exists():
        call(sys.executable, "-m", "venv", PYTHON.parent.parent)
    pip = (PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check")
    if not built:
        call("cargo", "build", "--release", "--bin=iwe", "--example=matrix_bench")
        call(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    wheel = max(wheels.glob("*.whl"), key=os.path.getmtime, default=None)
    call(*pip, "install", "--force-reinstall", wheel or sys.exit(f"{wheels} holds no wheel"))
    wanted = (ICT / "requirements.txt", ROOT / "benches/timing/requirements.txt")
    call(*pip, "install", *(f"--requirement={file}" for file in wanted))


def main() -> int:
    given = arguments()
    if Path(sys.executable) != PYTHON:
        set_up(given.built)
        os.environ["PYTHONPATH"] = os.pathsep.join(map(str, (ROOT / "benches", ICT)))
        os.environ["IWE_BUILT"] = str((given.built or RELEASE).resolve())
        os.execv(PYTHON, (PYTHON, *sys.argv))

    # These need what has just been installed.
    from timing import beside, features, table

    if given.beside:
        return beside.report(given.names)
    multiples = [given.scale * each for each in (1, 10, 100) if each <= given.most]
    return table.report(features.chosen(given.names), multiples, given.cpu)


if __name__ == "__main__":
    sys.exit(main())
