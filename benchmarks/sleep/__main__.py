"""Nightcap, seren-hippocampus and the floor, side by side, with the same GGUF and threads.

    python benchmarks/sleep [--scenarios FILE] [--notes N] [--beside floor peer bare busy]

It plays one labelled project: the first of FILE, or of the bundled test part. The peer needs
`pip install ".[benchmarks]"`, and is installed into its own environment on first use. `bare` is the peer with no model,
and `busy` is Nightcap again, beside one busy process a core.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="JSON Lines of labelled projects")
    parser.add_argument("--notes", type=int, help="play only the project's first notes")
    sides = ["floor", "peer", "bare", "busy"]
    parser.add_argument("--beside", nargs="*", choices=sides, default=sides[:3], help="what else is timed")
    parser.add_argument("--no-peer", dest="beside", action="store_const", const=["floor"])
    arguments = parser.parse_args()
    if arguments.scenarios:
        project = json.loads(arguments.scenarios.read_text(encoding="utf-8").splitlines()[0])
    else:
        project = labelled.rows("projects", "test")[0]
    nights = [
        [note | {"id": f"n{day}-{n}"} for n, note in enumerate(night)] for day, night in enumerate(project["nights"])
    ]
    played = [note for night in nights for note in night][: arguments.notes]
    nights = [kept for night in nights if (kept := [note for note in night if note in played])]
    notes = len(played)
    print(f"{notes} notes in {len(nights)} nights, {default_threads()} threads. Per note:")
    print(f"{'':10}{'seconds':>9}{'read':>9}{'written':>9}{'calls':>9}{'failed':>9}{'peak MB':>9}{'F1':>9}")

    def show(name: str, run: ours.Run) -> None:
        costs = "".join(
            f"{cost / notes:9.2f}" for cost in (run.seconds, run.read, run.written, run.calls, run.failures)
        )
        print(f"{name:10}{costs}{run.peak_bytes / 1e6:9.0f}{'' if run.f1 is None else f'{run.f1:9.2f}'}", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        show("nightcap", ours.play(nights, Path(scratch, "ours")))
        if "floor" in arguments.beside:
            show("floor", floor.measure(nights, Path(scratch, "ours")))
        if "busy" in arguments.beside:
            with busy_machine():
                show("busy", ours.play(nights, Path(scratch, "busy")))
        if "peer" in arguments.beside:
            show("peer", peer.play(nights, Path(scratch, "peer"), with_model=True))
        if "bare" in arguments.beside:
            show("peer, bare", peer.play(nights, Path(scratch, "mechanical"), with_model=False))


if __name__ == "__main__":
    main()
