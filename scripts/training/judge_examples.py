"""What the judge's adapters learn from: the labelled rows, and what follows from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import rows

from nightcap.base.text.sentences import sentences
from nightcap.base.text.terms import content_terms
from nightcap.memory.search.vectors import Embedder
from nightcap.models.boundary import Question
from nightcap.pipeline.tuning import labelled

REPLAYED, REPLAYED_LAST = 0.17, 0.09
CHANGES = ("replaces", "amends")
FACT = ("clean", "messy", "fragment")
# A coarse label allows any of the finer answers.
ALLOWED = {
    "changes": CHANGES,
    "changed": (*CHANGES, "retracts"),
    "exception": ("different",),
    "sibling": ("different",),
    "unrelated": ("different",),
    "lasting": FACT,
    "chatter": ("guess", "plan", "status"),
}


@dataclass(frozen=True)
class Example:
    question: Question
    texts: tuple[str, ...]
    answers: tuple[str, ...]
    """Any of these is right."""


Weighted = tuple[float, Example]
"""With the chance that one round sees it."""


def _pair(later: str, earlier: str, label: str) -> Example:
    return Example("relation", (later, earlier), ALLOWED.get(label, (label,)))


def _note(text: str, label: str) -> Example:
    return Example("lasting", (text,), ALLOWED.get(label, (label,)))


def _of_note(note: rows.Row, chance: float) -> Iterator[Weighted]:
    if "kind" in note:
        label = note.get("form", "lasting") if note["kind"] == "lasting" else note["kind"]
        yield chance if label in ("clean", "messy") else 0.9, _note(note["text"], label)
    if note.get("kind") == "lasting" and len(note.get("says", [])) == 1:
        yield 0.06, _pair(note["text"], note["says"][0], "same")
        yield 0.05, _note(note["says"][0], "clean")


def _of_revision(note: rows.Row, core: str) -> Iterator[Weighted]:
    """The questions that check a revised core: does it hold the note, and all that was to be kept?"""
    yield 0.2, _pair(note["text"], note["out"], "same")
    if note["rel"] == "adds":
        yield 0.3, _pair(core, note["out"], "same")
        yield 0.15, _pair(note["out"], core, "adds")
    else:
        yield 0.22, _pair(note["out"], core, "replaces")


def _of_family(family: rows.Row, other_core: str) -> Iterator[Weighted]:
    core = family["core"]
    yield 0.15, _note(core, "clean")
    for note in family["notes"]:
        yield from _of_note(note, 0.22)
        if note["rel"] == "none":
            continue
        yield 0.5 if note["rel"] == "changes" else 1.0, _pair(note["text"], core, note["rel"])
        if len(note.get("says", [])) == 1:
            yield 0.15, _pair(note["says"][0], core, note["rel"])
        if note.get("out"):
            yield from _of_revision(note, core)
        is_vague = note.get("form") == "fragment" or note["rel"] == "retracts"
        yield 0.35 if is_vague else 0.06, _pair(note["text"], other_core, "different")


def _of_short_notes(embedder: Embedder, seed: int) -> Iterator[Weighted]:
    """The set that calibration shares. Its repeats often add a reason, so they may count as adding."""
    for pair in (*labelled.pairs("train", embedder, seed), *labelled.plain_pairs("train", Random(seed))):
        answers = ("same", "adds") if pair.relation == "same" else ALLOWED.get(pair.relation, (pair.relation,))
        yield 0.17 if pair.relation == "different" else 0.3, Example("relation", (pair.later, pair.earlier), answers)
    for case in labelled.lasting_cases("train"):
        yield 0.12 if case.answer == "lasting" else 0.25, _note(case.texts[0], case.answer)


def _varied(text: str, chance: Random) -> str:
    """A sleep compares jotted notes with worded cores, so a full stop must not matter."""
    return text.rstrip(".") if chance.random() < 0.12 else text


def _of_rows(parts: range, embedder: Embedder) -> Iterator[Weighted]:
    families = rows.read("families", parts)
    vectors = embedder.embed([family["core"] for family in families])
    # Not the very nearest other core, which may be the same fact by chance.
    near = (-vectors @ vectors.T).argsort()[:, 2]
    for family, other in zip(families, near, strict=True):
        yield from _of_family(family, families[other]["core"])
    for note in rows.read("notes", parts):
        yield from _of_note(note, 0.45)


def _of_stories(parts: range) -> Iterator[Weighted]:
    """A sentence that a story's lesson has nothing of is not a fact by itself."""
    for note in rows.read("notes", parts):
        said = content_terms(" ".join(note.get("says", [])))
        for sentence in sentences(note["text"]) if said and note["text"].isascii() else ():
            if len(content_terms(sentence)) >= 4 and len(content_terms(sentence) & said) <= 1:
                yield 0.3, _note(sentence.strip(), "chatter")


def about_notes(parts: range, embedder: Embedder, seed: int) -> list[Example]:
    """A round on late parts sees each of their rows about twice, and a little of all that came before."""
    found = [*_of_short_notes(embedder, seed), *_of_rows(range(parts.start) or parts, embedder)]
    if parts.start:
        found = [(share * REPLAYED, example) for share, example in found]
        found += [*_of_rows(parts, embedder), *_of_rows(parts, embedder), *_of_stories(range(parts.stop))]
    chance = Random(seed)
    chosen = [example for share, example in found if chance.random() < share]
    return [Example(e.question, tuple(_varied(text, chance) for text in e.texts), e.answers) for e in chosen]


def about_hard_kinds(parts: range, embedder: Embedder, seed: int) -> list[Example]:
    """Long lines that are clean, values that hold side by side, stories with no lesson, and some of the rest."""
    chance = Random(seed)
    earlier = [*_of_short_notes(embedder, seed), *_of_rows(range(parts.start), embedder)]
    found = [example for share, example in earlier if chance.random() < share * REPLAYED_LAST]
    found += [example for share, example in _of_rows(parts, embedder) if chance.random() < share]
    for family in rows.read("families", parts):
        lines = [family["core"], *(note["text"] for note in family["notes"])]
        found += [_note(line, "clean") for line in lines if len(sentences(line)) > 1]
        found += [_pair(n["text"], family["core"], n["rel"]) for n in family["notes"] if len(sentences(n["text"])) == 1]
    for note in rows.read("notes", parts):
        found += [example for _, example in _of_note(note, 1.0) if example.question == "lasting"]
    return found


def about_short_notes(parts: range, embedder: Embedder, seed: int) -> list[Example]:
    """The rounds on hard kinds unsettle the everyday ones, so those come last, with dated decisions."""
    chance = Random(seed)
    found = [example for share, example in _of_short_notes(embedder, seed) if chance.random() < share * 0.42]
    plain = [pair for pair in labelled.plain_pairs("train", chance) if pair.relation == "changed"]
    found += [_pair(pair.later, pair.earlier, "changes") for pair in chance.sample(plain, min(90, len(plain)))]
    found += [example for share, example in _of_rows(range(parts.start), embedder) if chance.random() < share * 0.04]
    return found + 2 * [_note(note["text"], note["form"]) for note in rows.read("notes", parts)]


def about_critiques(parts: range, embedder: Embedder, seed: int) -> list[Example]:
    chance = Random(seed)
    found = [row for row in rows.read("critiques") if chance.random() < 0.4]
    found += [row for row in rows.read("redrafts", parts) if "repair" in row]
    return [Example("repair", (row["critique"],), (row["repair"],)) for row in found]
