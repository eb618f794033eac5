"""Nightcap, seren-hippocampus and the floor, side by side, with the same GGUF and threads.

    python benchmarks/sleep [--scenarios FILE] [--no-peer]

It plays one labelled project: the first of FILE, or of the bundled test part. The peer needs
`pip install ".[benchmarks]"`, and is installed into its own environment on first use. `peer, bare` has no model.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))

import floor
import ours
import peer

from nightcap.models.hub.machine import default_threads
from nightcap.pipeline.tuning import labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="JSON Lines of labelled projects")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    if arguments.scenarios:
        project = json.loads(arguments.scenarios.read_text(encoding="utf-8").splitlines()[0])
    else:
        project = labelled.rows("projects", "test")[0]
    nights = [
        [note | {"id": f"n{day}-{n}"} for n, note in enumerate(night)] for day, night in enumerate(project["nights"])
    ]
    notes = sum(map(len, nights))
    print(f"{notes} notes in {len(nights)} nights, {default_threads()} threads. Per note:")
    print(f"{'':10}{'seconds':>9}{'read':>9}{'written':>9}{'calls':>9}{'failed':>9}{'peak MB':>9}{'F1':>9}")

    def show(name: str, run: ours.Run) -> None:
        costs = "".join(
            f"{cost / notes:9.2f}" for cost in (run.seconds, run.read, run.written, run.calls, run.failures)
        )
        print(f"{name:10}{costs}{run.peak_bytes / 1e6:9.0f}{'' if run.f1 is None else f'{run.f1:9.2f}'}", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        show("nightcap", ours.play(nights, Path(scratch, "ours")))
        show("floor", floor.measure(nights, Path(scratch, "ours")))
        if not arguments.no_peer:
            show("peer", peer.play(nights, Path(scratch, "peer"), with_model=True))
            show("peer, bare", peer.play(nights, Path(scratch, "mechanical"), with_model=False))


if __name__ == "__main__":
    main()
