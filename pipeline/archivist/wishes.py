"""What the user asked not to be kept, took back or only supposed. The entailment model decides which that is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from ...base.text import sentences
from ...base.text.terms import content_terms
from ...memory.store.admission import objections
from ..ask.judge import Judge, Query
from ..sleep.check import entailment
from . import prose
from .candidates import LONGEST, STANDING
from .conversation import Turn

NOT_TO_REMEMBER = "Do not remember this."
# "Never log passwords" entails these too, so they count only for words that they entail in turn.
NOT_TO_KEEP = ("Do not save this.", "This is off the record.")
TAKEN_BACK = ("I take that back.", "Scratch that.", "Never mind.")
SUPPOSED = "This is a hypothetical situation."
HYPOTHESES = (NOT_TO_REMEMBER, *NOT_TO_KEEP, *TAKEN_BACK, SUPPOSED)

_SURE, _LIKELY, _POSSIBLE = 0.8, 0.5, 1 / 3
_FEW_TERMS = 3
_LATER_SENTENCES = 8
_CLAUSE_END = re.compile(r"[:;,()：，]\s*|\s[-–—]+\s|—")


@dataclass(frozen=True)
class _Sentence:
    turn: int
    passage: int
    text: str

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(content_terms(self.text))

    @property
    def clauses(self) -> list[str]:
        return [clause.strip() for clause in _CLAUSE_END.split(self.text) if clause.strip(" .!")]


def _spelt_out(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"n['’]t\b", " not", text.casefold()))


@dataclass
class Wishes:
    """Asked only about what would otherwise be stored, since each sentence costs several opinions."""

    judge: Judge
    turns: Sequence[Turn]
    _chances: dict[tuple[str, str], float] = field(default_factory=dict)
    _withdrawals: set[str] = field(default_factory=set)
    """What they withdrew was never stored, so a sleep could only apply them to something else."""

    @cached_property
    def _said(self) -> dict[int, list[_Sentence]]:
        """The user's sentences, by turn. What the scanner refuses reaches no model."""
        said: dict[int, list[_Sentence]] = {}
        for position, turn in enumerate(self.turns):
            passages = prose.passages(prose.own_words(turn.text)) if turn.role == "user" else []
            for number, passage in enumerate(passages):
                found = (_Sentence(position, number, text.strip()[:LONGEST]) for text in sentences.sentences(passage))
                said.setdefault(position, []).extend(found)
        return said

    def _chance(self, premise: str, hypothesis: str) -> float:
        """With no second opinion, only the very words count."""
        if _spelt_out(premise) == _spelt_out(hypothesis):
            return 1.0
        if (premise, hypothesis) not in self._chances:
            may_ask = self.judge.asker.opinion is not None and not any(objections(f"{premise}\n{hypothesis}"))
            self._chances[premise, hypothesis] = (
                entailment(self.judge.asker, premise, hypothesis, ())[0] if may_ask else 0.0
            )
        return self._chances[premise, hypothesis]

    def _asks_not_to_keep(self, words: str) -> bool:
        if self._chance(words, NOT_TO_REMEMBER) >= _SURE:
            return True
        return any(self._chance(words, w) >= _LIKELY and self._chance(w, words) >= _POSSIBLE for w in NOT_TO_KEEP)

    def _is_private(self, sentence: _Sentence) -> bool:
        """A request is a sentence's first clause or its last."""
        ends = dict.fromkeys([*sentence.clauses[:1], *sentence.clauses[-1:]])
        return any(map(self._asks_not_to_keep, ends)) or self._chance(sentence.text, NOT_TO_REMEMBER) >= _SURE

    def _is_bare_request(self, sentence: _Sentence) -> bool:
        """With no secret of its own, it is about what was said around it."""
        longer = [clause for clause in sentence.clauses if len(content_terms(clause)) > 1]
        return self._is_private(sentence) and all(map(self._asks_not_to_keep, longer))

    def _takes_back(self, sentence: _Sentence) -> bool:
        openings = dict.fromkeys([*sentence.clauses[:1], sentence.text])
        return any(self._chance(words, hypothesis) >= _SURE for words in openings for hypothesis in TAKEN_BACK)

    def _outdates(self, later: _Sentence, quote: str, *, is_next: bool) -> bool:
        """A terse correction is no fact by itself, so what it corrects must not stand alone either."""
        if self.judge.asker.opinion is None or any(objections(later.text)):
            return False
        finding = self.judge.decide([Query("relation", (later.text, quote), ())])[0]
        if finding.answer != "changed":
            return False
        if finding.likeliest("changed") == "retracts":
            self._withdrawals.add(later.text)
            return True
        return is_next and len(later.terms) <= _FEW_TERMS

    def _note_withdrawal(self, sentence: _Sentence) -> None:
        """One that goes on to give the right fact is kept."""
        if not any(objections(sentence.text)):
            finding = self.judge.decide([Query("lasting", (sentence.text,), ())])[0]
            if finding.answer == "chatter" or finding.likeliest("lasting") in ("fragment", "retraction"):
                self._withdrawals.add(sentence.text)

    def _after(self, position: int) -> Iterator[_Sentence]:
        return chain.from_iterable(said for turn, said in self._said.items() if turn > position)

    def _before(self, position: int) -> list[_Sentence]:
        """The user's turn before this one."""
        return next((self._said[turn] for turn in reversed(self._said) if turn < position), [])

    def _is_withdrawn(self, quote: str, rest: list[_Sentence], position: int) -> bool:
        """By the sentence after it, by the opening of the next turn, or by a later sentence that names it."""
        later = list(self._after(position))
        while len(later) > 1 and later[0].turn == later[1].turn and len(later[0].text.split()) == 1:  # "Oh."
            del later[0]
        for sentence in (*rest[:1], *later[:1]):
            if self._outdates(sentence, quote, is_next=True) or self._takes_back(sentence):
                self._note_withdrawal(sentence)
                return True
        if any(map(self._is_bare_request, later[:1])):
            return True
        terms = content_terms(quote)
        naming = [sentence for sentence in (*rest, *later) if sentence.terms & terms][:_LATER_SENTENCES]
        return any(
            self._chance(sentence.text, NOT_TO_REMEMBER) >= _SURE or self._outdates(sentence, quote, is_next=False)
            for sentence in naming
        )

    def _is_supposed(self, sentence: _Sentence) -> bool:
        return self._chance(sentence.text, SUPPOSED) >= _SURE

    def _forbid_reply(self, position: int, quote: str) -> bool:
        """An answer may repeat the secret, or work out the supposition."""
        asked = self._before(position)
        return any(self._is_private(s) or self._is_supposed(s) for s in asked) or self._is_withdrawn(
            quote, [], position
        )

    def forbid(self, position: int, quote: str | None = None) -> bool:
        """Whether these words of a turn, or by default any part of it, must not be stored."""
        said = self._said.get(position)
        if not said:
            return self._forbid_reply(position, quote or self.turns[position].text[:LONGEST])
        if quote in self._withdrawals:
            return True
        if quote is None:
            return any(map(self._is_private, said)) or self._is_withdrawn(said[0].text, [], position)
        places = [place for place, sentence in enumerate(said) if sentence.text in quote or quote in sentence.text]
        first, last = (places[0], places[-1]) if places else (0, len(said) - 1)
        if any(map(self._is_private, said[: last + 1])) or any(map(self._is_bare_request, said[last + 1 :])):
            return True
        # "Keep this off the record" as a conversation opens can only be about what follows.
        opening = self._before(position)
        if opening and not self._before(opening[0].turn) and all(map(self._is_bare_request, opening)):
            return True
        leading = [sentence for sentence in said[: first + 1] if sentence.passage == said[first].passage]
        if not STANDING.search(quote) and any(map(self._is_supposed, leading)):
            return True
        return self._is_withdrawn(quote, said[last + 1 :], position)
