"""What the second opinion's adapters learn from: the labelled set's training part, and variations on it."""

from random import Random

from nightcap.memory.search.vectors import Embedder
from nightcap.models.boundary import Question
from nightcap.pipeline.tuning import labelled
from nightcap.pipeline.tuning.labelled import Case

Example = tuple[Question, Case]

# The share of each common answer that one epoch sees.
KEPT = {
    ("relation", "different"): 0.42,
    ("lasting", "lasting"): 0.35,
    ("lasting", "chatter"): 0.75,
    ("piece", "fact"): 0.55,
    ("piece", "more"): 0.7,
    ("piece", "chatter"): 0.55,
}
OPENINGS = (
    "Decision: ", "Rule: ", "Convention: ", "From the retro: ", "Heads-up: ", "Agreed in planning: ", "Runbook says: ",
    "For the record, ", "Per the design review, ", "Gotcha: ", "Learnt the hard way: ", "From the wiki: ",
)  # fmt: skip
CLOSINGS = (
    "Agreed with the whole team.", "CI checks this.", "It is written down in the handbook.", "No exceptions.",
    "Reviewers will ask about it.", "That keeps things simple.", "The reasons are in the design doc.",
    "Anything else caused trouble.", "Enforced automatically.", "See the config for details.",
)  # fmt: skip


def examples(name: str, embedder: Embedder, seed: int) -> list[Example]:
    if name == "critiques":  # No weights are fitted on critiques, so that part is free to learn from.
        return [("repair", case) for case in labelled.repair_cases("train") + labelled.repair_cases("calibrate")]
    pairs = labelled.pairs("train", embedder, seed)
    found: list[Example] = [("relation", Case((p.later, p.earlier), p.relation)) for p in pairs]
    found += [("lasting", case) for case in labelled.lasting_cases("train")]
    pieces = labelled.piece_cases("train")
    # A piece is weighed by itself once it is cut out, and it has to be told apart then too.
    alone = [case for case in pieces if case.answer != "more" and Random(f"{seed}{case}").random() < 0.5]
    found += [("lasting", Case(c.texts[1:], "lasting" if c.answer == "fact" else "chatter")) for c in alone]
    return found + [("piece", case) for case in pieces]


def varied(text: str, chance: Random) -> str:
    """A sleep compares jotted notes with worded cores, so case and full stops must not matter."""
    bare = text.rstrip(".")
    return chance.choices([text, bare.lower(), f"{bare[0].upper()}{bare[1:]}."], [6, 1, 2 * bare[-1].isalnum()])[0]


def epoch(name: str, embedder: Embedder, seed: int) -> list[Example]:
    """The common answers are thinned, and some pairs turned round."""
    chance, chosen = Random(seed), []
    for question, case in examples(name, embedder, seed):
        if chance.random() <= KEPT.get((question, case.answer), 1):
            texts = case.texts[::-1] if question == "relation" and chance.random() < 0.2 else case.texts
            chosen.append((question, Case(tuple(text and varied(text, chance) for text in texts), case.answer)))
    return chosen


def _padded(text: str, chance: Random) -> str:
    """Real notes run longer than the labelled ones, with words around the fact that change nothing."""
    if not text.isascii():
        return text
    opening = chance.choice(OPENINGS) * (chance.random() < 0.25)
    return opening + (f"{text.rstrip('.')}. {chance.choice(CLOSINGS)}" if chance.random() < 0.25 else text)


def last_round(embedder: Embedder, seed: int) -> list[Example]:
    """Part of an epoch and the plain pairs, padded."""
    chance = Random(seed)
    chosen = [example for example in epoch("notes", embedder, seed) if chance.random() < 0.42]
    chosen += [("relation", Case((p.later, p.earlier), p.relation)) for p in labelled.plain_pairs("train", chance)]
    return [
        (question, Case(tuple(_padded(text, chance) for text in c.texts), c.answer) if question == "relation" else c)
        for question, c in chosen
    ]
