"""Nightcap, seren-hippocampus and the floor, side by side, with the same GGUF and threads.

    python benchmarks/sleep [--scenarios FILE] [--projects N] [--release PYTHON] [--beside floor peer bare busy]

It plays the first labelled projects of FILE, or of the bundled test part, each by every side in turn. The peer needs
`pip install ".[benchmarks]"`, and is installed into its own environment on first use. `bare` is the peer with no model,
and `busy` is Nightcap again, beside one busy process a core.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[2] / "tests"))

import floor
import ours
import peer

from nightcap.models.hub.machine import default_threads
from nightcap.pipeline.tuning import labelled


@contextmanager
def busy_machine() -> Iterator[None]:
    with ExitStack() as running:
        for _ in range(default_threads()):
            process = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            running.callback(process.kill)
        yield


def nights_of(project: dict[str, Any], most_notes: int | None) -> ours.Nights:
    nights = [
        [note | {"id": f"n{day}-{n}"} for n, note in enumerate(night)] for day, night in enumerate(project["nights"])
    ]
    played = [note for night in nights for note in night][:most_notes]
    return [kept for night in nights if (kept := [note for note in night if note in played])]


def sides(nights: ours.Nights, scratch: Path, beside: list[str], release: str | None) -> Iterator[tuple[str, ours.Run]]:
    yield "nightcap", ours.play(nights, scratch / "ours")
    if release:
        yield "release", ours.play(nights, scratch / "release", release)
    if "floor" in beside:
        yield "floor", floor.measure(nights, scratch / "ours")
    if "busy" in beside:
        with busy_machine():
            run = ours.play(nights, scratch / "busy")
        yield "busy", run
    if "peer" in beside:
        yield "peer", peer.play(nights, scratch / "peer", with_model=True)
    if "bare" in beside:
        yield "peer, bare", peer.play(nights, scratch / "mechanical", with_model=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="JSON Lines of labelled projects")
    parser.add_argument("--projects", type=int, default=1, help="how many projects are played")
    parser.add_argument("--notes", type=int, help="play only each project's first notes")
    parser.add_argument("--release", metavar="PYTHON", help="also time the Nightcap that this Python has installed")
    choices = ["floor", "peer", "bare", "busy"]
    parser.add_argument("--beside", nargs="*", choices=choices, default=choices[:3], help="what else is timed")
    parser.add_argument("--no-peer", dest="beside", action="store_const", const=["floor"])
    arguments = parser.parse_args()
    if arguments.scenarios:
        projects = [json.loads(line) for line in arguments.scenarios.read_text(encoding="utf-8").splitlines()]
    else:
        projects = labelled.rows("projects", "test")

    totals: dict[str, ours.Run] = defaultdict(ours.Run)
    notes = 0
    for number, project in enumerate(projects[: arguments.projects], 1):
        nights = nights_of(project, arguments.notes)
        notes += sum(map(len, nights))
        with tempfile.TemporaryDirectory() as scratch:
            for name, run in sides(nights, Path(scratch), arguments.beside, arguments.release):
                totals[name].add(run)
                print(f"Project {number}, {name}: {run.seconds:.1f} s", file=sys.stderr)

    print(f"{notes} notes, {default_threads()} threads. Per note:")
    print(f"{'':10}{'seconds':>9}{'read':>9}{'written':>9}{'calls':>9}{'failed':>9}{'peak MB':>9}{'F1':>9}")
    for name, run in totals.items():
        costs = "".join(
            f"{cost / notes:9.2f}" for cost in (run.seconds, run.read, run.written, run.calls, run.failures)
        )
        print(f"{name:10}{costs}{run.peak_bytes / 1e6:9.0f}{'' if run.f1 is None else f'{run.f1:9.2f}'}")


if __name__ == "__main__":
    main()
