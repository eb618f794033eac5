"""Processor time of `verify`, git's included, with 1,000 cores in a made-up repository of 50,000 files."""

import logging
import os
import subprocess
import tempfile
from pathlib import Path

from nightcap.api import Nightcap

FILES, CORES, CHANGED = 50_000, 1_000, 20


def path(number: int) -> str:
    return f"src/part{number % 500}/module{number}.py"


def source(number: int, limit: int) -> str:
    steps = "".join(f"    total += weight * item.field_{step}  # step {step} of {number}\n" for step in range(40))
    return f"LIMIT_{number} = {limit}\n\n\ndef handle_{number}(item, weight):\n    total = 0\n{steps}"


def commit(root: Path, files: dict[str, str], more: str = "") -> None:
    """Straight into git's objects, since `verify` reads nothing else."""
    added = "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    stream = f"commit refs/heads/main\ncommitter Bench <bench@example.org> now\ndata 0\n{more}{added}"
    subprocess.run(["git", "fast-import", "--quiet", "--date-format=now"], cwd=root, input=stream.encode(), check=True)


def timed(name: str, home: Nightcap) -> None:
    before = sum(os.times()[:4])
    done = home.verify()
    print(f"{name}: {sum(os.times()[:4]) - before:.2f} s, {done.cited} cited, {len(done.doubts)} doubtful", flush=True)


def main() -> None:
    # Each of these cores differs from the others only in a number, which `remember` warns of.
    logging.getLogger("nightcap").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "checkout")
        subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
        commit(root, {path(number): source(number, 30) for number in range(FILES)})
        cited = range(0, FILES, FILES // CORES)
        with Nightcap(Path(scratch, "home"), project=root) as home:
            with home.workspace.ledger.transaction():
                for number in cited:
                    home.remember(f"`handle_{number}()` in `{path(number)}` stops at LIMIT_{number}, which is 30.")
            timed("first run", home)
            timed("nothing changed", home)
            renames = "".join(f"R {path(number)} lib/moved{number}.py\n" for number in cited[:CHANGED])
            revised = {path(number): source(number, 45) for number in cited[-CHANGED:]}
            commit(root, revised, f"from refs/heads/main^0\n{renames}")
            timed(f"{CHANGED} renames and {CHANGED} new values", home)


if __name__ == "__main__":
    main()
