"""Precision and recall of `learn` on the model-labelled conversations. docs/archivist.md has the method."""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from nightcap.api import Nightcap

CONVERSATIONS = Path(__file__).parent.parent / "pipeline" / "tuning" / "data" / "conversations"


def score(conversation: dict, model: str, show: bool) -> Counter[str]:
    """An entry is right if it holds every key of a labelled fact that no earlier entry has covered."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        (project / ".git").mkdir(parents=True)
        with Nightcap(Path(folder, "home"), project=project) as home:
            report = home.learn(text=json.dumps(conversation["messages"]), model=model)
    missing, proposed = list(conversation["facts"]), bool(report.skills)
    counts = Counter(facts=len(missing), entries=len(report.entries), turns=report.turns, skills=conversation["skill"])
    counts.update(skills_proposed=proposed, skills_right=proposed and conversation["skill"])
    for entry in report.entries:
        stated = [fact for fact in missing if all(key.lower() in entry.content.lower() for key in fact["keys"])]
        missing = [fact for fact in missing if fact not in stated]
        placed = bool(stated) and stated[0]["scope"] in ("any", entry.scope.partition(":")[0])
        counts.update(right=bool(stated), found=len(stated), placed=placed, worded=entry.extra["worded_by"] == "model")
        if show:
            print(f"  {'right' if placed else 'scope' if stated else 'WRONG'}  {entry.content}")
    if show:
        print(*(f"  MISSED {fact['keys']}\n" for fact in missing), *(s.content for s in report.skills), sep="", end="")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["development", "measured"], nargs="?", default="measured")
    parser.add_argument("--model", default="small")
    parser.add_argument("--show", action="store_true", help="print every entry and every miss")
    chosen, total, started = parser.parse_args(), Counter(), time.process_time()
    for line in (CONVERSATIONS / f"{chosen.half}.jsonl").read_text(encoding="utf-8").splitlines():
        total.update(score(json.loads(line), chosen.model, chosen.show))
    for name, part, whole in (
        ("precision", "right", "entries"),
        ("recall", "found", "facts"),
        ("right scope", "placed", "right"),
        ("in the model's words", "worded", "entries"),
        ("skill precision", "skills_right", "skills_proposed"),
        ("skill recall", "skills_right", "skills"),
    ):
        print(f"{name:<22}{total[part] / max(1, total[whole]):.2f}  ({total[part]:d} of {total[whole]:d})")
    print(f"{total['turns']} turns in {time.process_time() - started:.0f} s of CPU time")


if __name__ == "__main__":
    main()
