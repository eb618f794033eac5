"""Start-up time, and how costs grow with memory.

    python benchmarks/scale.py [startup] [mechanical] [cores]

The filler cores are generated, and each one's vector is the sum of its two halves' embeddings, which spares
embedding 100,000 texts. They go into the real ledger and the real index.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

import httpx
import numpy as np

from nightcap.api import Nightcap
from nightcap.base.text.terms import STOP_WORDS, words
from nightcap.base.times import now
from nightcap.pipeline.tuning import labelled

sys.path.append(str(Path(__file__).parents[1] / "tests"))

PROGRAM = [sys.executable, "-m", "nightcap.cli"]
VOCABULARY = sorted(
    {
        word
        for project in labelled.rows("projects", "train")
        for note in labelled.notes_of(project)
        for word in words(note["content"])
        if word.isascii() and word.isalpha() and len(word) > 3
    }
    - STOP_WORDS
)
NOTES = [note["content"] for project in labelled.rows("projects", "test") for note in labelled.notes_of(project)]


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def run(home: Path, *command: str) -> float:
    environment = os.environ | {"NIGHTCAP_HOME": str(home)}
    return seconds(lambda: subprocess.run(command, env=environment, cwd=home.parent, capture_output=True, check=True))


def filler(count: int) -> list[tuple[str, str]]:
    chance = Random(0)
    subjects = [f"The {' '.join(chance.sample(VOCABULARY, 2))}" for _ in range(2000)]
    rests = [f"needs {chance.randrange(2, 900)} {' '.join(chance.sample(VOCABULARY, 3))}." for _ in range(2000)]
    return [(chance.choice(subjects), chance.choice(rests)) for _ in range(count)]


def startup(scratch: Path) -> None:
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    commands |= {name: [*PROGRAM, *name.split()] for name in ("--help", "add note", "context")}
    for name, command in commands.items():
        print(f"{name}: {statistics.median(run(scratch / 'quick', *command) for _ in range(15)):.3f} s")


def mechanical(scratch: Path) -> None:
    for count in (1000, 10_000):
        texts = [" ".join(halves) for halves in filler(count // 2)]
        rows = [json.dumps({"content": text}) for said in texts for text in (said, f"Note that t{said[1:]}")]
        (scratch / "notes.jsonl").write_text("\n".join(rows), encoding="utf-8")
        home = scratch / f"mechanical-{count}"
        taken = run(home, *PROGRAM, "import", "notes.jsonl") + run(home, *PROGRAM, "sleep", "--model", "none")
        print(f"import and mechanical sleep of {count:,} entries: {taken:.1f} s", flush=True)


def fill(folder: Path, count: int) -> None:
    with Nightcap(folder) as home:
        ledger, embedder, halves = home.workspace.ledger, home.workspace.index.embedder, filler(count)
        distinct = sorted({half for pair in halves for half in pair})
        vectors = dict(zip(distinct, embedder.embed(distinct), strict=True))
        with ledger.transaction():
            for number, (subject, rest) in enumerate(halves):
                core = {
                    "id": f"filler-{number}",
                    "content": f"{subject} {rest}",
                    "scope": "global",
                    "status": "current",
                }
                ledger.insert("cores", **core, observed_at=now(), created_at=now())
                vector = vectors[subject] + vectors[rest]
                ledger.update(
                    "documents", core["id"], embedder=embedder.name, vector=(vector / np.linalg.norm(vector)).tobytes()
                )
        home.search("Build the index.")


def served(home: Path) -> str:
    from seren_server import free_port

    port = free_port()
    environment = os.environ | {"NIGHTCAP_HOME": str(home)}
    with (
        subprocess.Popen(
            [*PROGRAM, "serve", "--port", str(port)],
            env=environment,
            cwd=home,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    client.post("/search", json={"query": "Load the embedder."})
                    break
                time.sleep(0.2)

            def post(route: str, **body: str) -> float:
                return 1000 * seconds(lambda: client.post(route, json=body).raise_for_status())

            times = [
                (post("/short", content=note), post("/search", query=" ".join(query.split()[:8])))
                for note, query in zip(NOTES[100:300], NOTES, strict=False)
            ]
        finally:
            server.terminate()
    write, search = np.quantile(times, 0.95, axis=0)
    return f"p95 of a write {write:.0f} ms, of a search after it {search:.0f} ms"


def cores(scratch: Path) -> None:
    for count in (1000, 100_000):
        folder = scratch / f"cores-{count}"
        fill(folder, count)
        with Nightcap(folder) as home:
            for note in NOTES[:100]:
                home.add(note, scope="global")
        taken = run(folder, *PROGRAM, "sleep", "--model", "small")
        print(f"{count:,} cores: 100 notes slept in {taken:.0f} s; {served(folder)}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (startup, mechanical, cores)}
    with tempfile.TemporaryDirectory() as place:
        for name in sys.argv[1:] or parts:
            parts[name](Path(place))
