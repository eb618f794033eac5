"""Fit the weights that ship for the small preset, and print their accuracy on the `test` part.

Run it after training the adapter, or after changing a signal or the judge or triage template.
"""

import json
import sys
from dataclasses import asdict

from nightcap.base.paths import cache_folder
from nightcap.base.progress import silent
from nightcap.memory.store.ledger import Ledger
from nightcap.models.chat.llama.model import GgufModel
from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION, SMALL
from nightcap.models.hub.machine import default_threads
from nightcap.models.judge.second_opinion import TunedDeberta
from nightcap.pipeline.ask.asker import Asker
from nightcap.pipeline.ask.weights import SHIPPED, Regression, Weights, variant
from nightcap.pipeline.tuning import calibrate
from nightcap.prompts.loader import Prompts


def at_its_word(weights: Weights) -> Weights:
    """The sleep's bars were chosen on the second opinion's own chances, so the small preset takes those as they are."""
    regressions = dict(weights.regressions)
    for question in calibrate.QUESTIONS:
        answers = regressions[question].answers
        slopes = {f"opinion_{answer}": [float(answer == each) for each in answers] for answer in answers}
        regressions[variant(question, opinion=True, vote=False)] = Regression(answers, [0.0] * len(answers), slopes)
    return Weights(weights.model, regressions, dict.fromkeys(calibrate.QUESTIONS, 0.0))


def main() -> None:
    threads = default_threads()
    chat = GgufModel(SMALL.path, SMALL.name, threads=threads, gpu_layers=0, context_tokens=2048, adapter=SMALL.writer)
    asker = Asker(Ledger(cache_folder() / "calibration"), chat, TunedDeberta(SECOND_OPINION.folder), Prompts())
    embedder, nothing = MiniLM(EMBEDDER.folder, threads), Weights("", {}, {})
    weights, report = calibrate.calibrate(
        asker, embedder, nothing, int(sys.argv[1]) if sys.argv[1:] else None, silent, votes_only=False
    )
    calibrate.save(at_its_word(weights), SHIPPED)
    print(json.dumps(asdict(report), indent=1), weights.ask_below)
    chat.close()


if __name__ == "__main__":
    main()
