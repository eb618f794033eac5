"""How well search and `context --for` find the right core, and how long the second takes.

    python benchmarks/recall.py [search] [prompts] [speed]

Each line of recall.jsonl is a project whose true cores are stored directly, so no sleep is measured.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scale import PROGRAM, fill

from nightcap.api import Nightcap
from nightcap.memory.search import background, vectors

Project = dict[str, Any]
PROJECTS = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()]


def store(home: Nightcap, core: dict[str, Any]) -> str:
    earlier = None
    for content in reversed(core["earlier"]):
        earlier = home.correct(earlier.id, content) if earlier else home.remember(content)
    operation = {
        "kind": "supersede" if earlier else "new_core",
        "content": core["content"],
        "source_ids": [home.add(content).id for content in core["evidence"]],
        "target_id": earlier and earlier.id,
    }
    return str(home.approve(home.propose([operation]).id).decided[0].core_id)


def homes(scratch: Path, wanted: str) -> Iterator[tuple[Project, Nightcap, list[str]]]:
    for project in PROJECTS:
        if project.get(wanted):
            with Nightcap(scratch / wanted / project["name"], global_budget=1_000_000) as home:
                yield project, home, [store(home, core) for core in project["cores"]]


def search(scratch: Path) -> None:
    counts: Counter[str] = Counter()
    for project, home, core_ids in homes(scratch, "questions"):
        for query, right in project["questions"]:
            hits = [hit.record.id for hit in home.search(query, tier="long")]
            counts.update(questions=1, first=core_ids[right] in hits[:1], first_five=core_ids[right] in hits)
    print("search:", dict(counts))


def prompts(scratch: Path) -> None:
    parts: dict[str, Counter[str]] = defaultdict(Counter)
    for project, home, core_ids in homes(scratch, "prompts"):
        # As a sleep would have, this gives every core and its evidence a vector.
        workspace = home.workspace
        workspace.index.embed_missing()
        own = vectors.stored(workspace.ledger, workspace.embedder, core_ids)
        background.blended(workspace.ledger, workspace.embedder, own, most_new=10 * len(core_ids))
        for text, right in project["prompts"]:
            shown = [core.id for core in home.context(for_text=text).cores]
            if right is None:
                parts[project["part"]].update(unrelated=1, anything_shown=bool(shown))
            else:
                parts[project["part"]].update(related=1, right_shown=core_ids[right] in shown, cores_shown=len(shown))
    for part, counts in parts.items():
        print(f"prompts, {part}:", dict(counts))


def processor_seconds(home: Path, *arguments: str) -> float:
    before = os.times()
    environment = os.environ | {"NIGHTCAP_HOME": str(home)}
    subprocess.run([*PROGRAM, *arguments], env=environment, cwd=home, capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def speed(scratch: Path) -> None:
    for count in (20, 10_000):
        home = scratch / f"cores-{count}"
        fill(home, count)
        for arguments in (["context"], ["context", "--for", "Why do the billing tests in src/pay.py fail at night?"]):
            taken = statistics.median(processor_seconds(home, *arguments) for _ in range(5))
            print(f"{count:,} cores, {' '.join(arguments[:2])}: {taken:.2f} s", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, prompts, speed)}
    with tempfile.TemporaryDirectory() as place:
        os.chdir(place)
        for name in sys.argv[1:] or parts:
            parts[name](Path(place))
