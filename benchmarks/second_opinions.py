"""Candidate second opinions, compared on the judge's question and on faithfulness.

    pip install ".[train]" && python benchmarks/second_opinions.py

An untuned model gives entailment both ways for each pair. Those chances and the word features are fitted on pairs
from the `calibrate` part and scored on pairs from the `test` part. Untuned models run in torch, in batches.
"""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch
import transformers

from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION
from nightcap.models.judge.second_opinion import TunedDeberta
from nightcap.pipeline.ask.signals import RELATIONS
from nightcap.pipeline.tuning import calibrate, labelled
from nightcap.pipeline.tuning.fit import fit

PAIRS = 150
Ask = Callable[[Sequence[tuple[str, ...]]], np.ndarray]
"""For each (premise, hypothesis), log-probabilities, that of entailment first."""


def batched(ask: Ask) -> Ask:
    def sorted_by_length(cases: Sequence[tuple[str, ...]]) -> np.ndarray:
        order = np.argsort([len("".join(case)) for case in cases])
        with torch.inference_mode():
            found = [ask([cases[i] for i in batch]) for batch in np.array_split(order, len(order) // 16)]
        return np.concatenate(found)[np.argsort(order)]

    return sorted_by_length


def cross_encoder(name: str) -> Ask:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name).float()
    labels = [model.config.label2id[label] for label in ("entailment", "neutral", "contradiction")]

    def ask(cases: Sequence[tuple[str, ...]]) -> np.ndarray:
        tokens = tokenizer(*map(list, zip(*cases, strict=True)), padding=True, return_tensors="pt")
        return model(**tokens).logits[:, labels].log_softmax(-1).numpy()

    return batched(ask)


def flan(name: str) -> Ask:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).float()
    answers = [tokenizer(word).input_ids[0] for word in ("yes", "it", "no")]
    question = "Premise: {} Hypothesis: {} Does the premise entail the hypothesis?"
    question += " OPTIONS: yes, it is not possible to tell, no"

    def ask(cases: Sequence[tuple[str, ...]]) -> np.ndarray:
        tokens = tokenizer([question.format(*case) for case in cases], padding=True, return_tensors="pt")
        logits = model(**tokens, decoder_input_ids=torch.zeros(len(cases), 1, dtype=torch.long)).logits
        return logits[:, 0, answers].log_softmax(-1).numpy()

    return batched(ask)


def main() -> None:
    embedder, tuned = MiniLM(EMBEDDER.folder, 2), TunedDeberta(SECOND_OPINION.folder)
    cases = [case for part in ("calibrate", "test") for case in calibrate.queries(part, embedder, PAIRS)[:PAIRS]]
    pairs, wordings = [query.texts for query, _ in cases], labelled.rows("faithful")

    def accuracy(opinions: np.ndarray) -> float:
        rows = [
            (q.plain_signals() | {str(i): max(x, -8) for i, x in enumerate(row)}, answer)
            for (q, answer), row in zip(cases, opinions, strict=True)
        ]
        regression = fit(rows[:PAIRS], RELATIONS)
        found = [(regression.chances(signals), answer) for signals, answer in rows[PAIRS:]]
        return float(np.mean([chances[answer] == max(chances.values()) for chances, answer in found]))

    def faithfulness(ask: Ask) -> float:
        entailed = np.exp(ask([(row["source"], row["wording"]) for row in wordings])[:, 0]) >= 0.6
        return float(np.mean(entailed == [row["faithful"] for row in wordings]))

    print(f"word features alone: judge {accuracy(np.zeros((len(pairs), 0))):.2f}")
    untuned = {
        "google/flan-t5-base": flan,
        "cross-encoder/nli-MiniLM2-L6-H768": cross_encoder,
        "cross-encoder/nli-deberta-v3-small": cross_encoder,
        SECOND_OPINION.repository: cross_encoder,
    }
    for name, load in untuned.items():
        ask, started = load(name), time.monotonic()
        both_ways = np.hstack([ask(pairs), ask([pair[::-1] for pair in pairs])])
        taken = (time.monotonic() - started) / len(pairs)
        print(
            f"{name}: judge {accuracy(both_ways):.2f}, {taken:.2f} s a pair, faithfulness {faithfulness(ask):.2f}",
            flush=True,
        )
    started = time.monotonic()
    answers = np.array(tuned.answer("relation", pairs))
    taken = (time.monotonic() - started) / len(pairs)
    print(f"the last with its adapter: judge {accuracy(answers):.2f}, {taken:.2f} s a pair")


if __name__ == "__main__":
    main()
