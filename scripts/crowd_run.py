"""Eight processes write, search and approve in one home while a ninth sleeps.

Usage: python scripts/crowd_run.py [--rounds 60]. POSIX only; the models are scripted.

The sleep's model does not answer until every worker has done a round, so a write that waited on the model
would never end. Half of the workers keep the index open, as a server does, and one of them purges.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from forked import Child, use_scripted_models
from home_checks import assert_sound, files_holding
from scripted import ScriptedOpinion

from nightcap.api import Nightcap, Refused

WORKERS, MARK = 8, "quokka7731"
_PATIENCE_SECONDS = 300


def wait_for(*names):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not all(Path(name).exists() for name in names):
        assert time.monotonic() < deadline, f"still waiting for {names}"
        time.sleep(0.02)


class SlowOpinion(ScriptedOpinion):
    """Every note is judged, whereas a clean one never reaches the writer."""

    def answer(self, *arguments, **keywords):
        Path("thinking").touch()
        wait_for(*(f"latest-{worker}" for worker in range(WORKERS)))
        return super().answer(*arguments, **keywords)


def prepare(send):
    with Nightcap("home") as home:
        for number in range(20):
            home.add(f"Shard s{number} needs fixture set f{number}.")
        home.remember(f"The vault opens with {MARK}.")


def sleeper(send):
    with Nightcap("home") as home:
        while True:
            last = all(Path(f"done-{worker}").exists() for worker in range(WORKERS))
            send(home.sleep().sleep.status)
            if last:
                return
            time.sleep(0.2)


def assert_found(home, text):
    """By the index alone too, since a match of terms would hide a stale one. All of it, as it is approximate."""
    assert text in [hit.record.content for hit in home.search(text, tier="long")], f"search missed {text}"
    [nearest] = home.workspace.index.nearest(
        home.workspace.index.embedder.embed([text]), [("current", "global")], 10_000
    )
    assert nearest[0][1] > 0.999, f"the index missed {text}"


def one_round(send, home, worker, number):
    send(["entry", home.add(f"Probe p{worker}x{number} reads gauge g{worker}x{number}.", scope="user").id])
    fact = f"Job j{worker}x{number} owns lock k{worker}x{number}."
    operation = home.propose([{"kind": "new_core", "content": fact}]).operations[0]
    # Workers race for each other's operations, and the loser is told that the verdict has been given.
    for operation_id in [*(case.operation.id for case in home.show()[:3]), operation.id]:
        with suppress(Refused):
            send(["approval", home.approve(operation_id).decided[0].id])
    assert_found(home, fact)
    Path(f"next-{worker}").write_text(fact)
    Path(f"next-{worker}").replace(f"latest-{worker}")
    neighbour = Path(f"latest-{(worker + 1) % WORKERS}")
    if neighbour.exists():
        assert_found(home, neighbour.read_text())


def work(send, worker, rounds):
    try:
        wait_for("thinking")
        with Nightcap("home") as home:
            home.workspace.index.keep_open = worker % 2 == 0
            for number in range(rounds):
                one_round(send, home, worker, number)
                if (worker, number) == (0, rounds // 2):
                    home.forget(MARK, now=True, or_words=True)
    finally:
        Path(f"latest-{worker}").touch()
        Path(f"done-{worker}").touch()


def check(send, acknowledged, rounds):
    with Nightcap("home") as home:
        assert_sound(home)
        written = [record_id for kind, record_id in acknowledged if kind == "entry"]
        assert len(written) == WORKERS * rounds
        assert set(written) <= {entry.id for entry in home.entries(history=True)}, "an entry was lost"
        approvals = [record_id for kind, record_id in acknowledged if kind == "approval"]
        approved = [op.id for draft in home.drafts("all") for op in draft.operations if op.status == "approved"]
        assert sorted(approvals) == sorted(approved), "an approval was lost, or given twice"
        assert sum(core.content.startswith("Job") for core in home.cores()) == WORKERS * rounds
        assert not files_holding(home.home, MARK)
        send(f"{len(written)} entries and {len(approved)} approvals")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        use_scripted_models(Path(folder), SlowOpinion)
        Child(prepare).finish()
        night, workers = Child(sleeper), [Child(work, worker, rounds) for worker in range(WORKERS)]
        acknowledged = [sent for worker in workers for sent in worker.finish()]
        sleeps = night.finish()
        assert set(sleeps) == {"done"}
        [summary] = Child(check, acknowledged, rounds).finish()
        print(f"{WORKERS} processes, {summary} during {len(sleeps)} sleeps: no error, loss or stale search")


if __name__ == "__main__":
    main()
