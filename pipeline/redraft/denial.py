"""A denied operation with all that its redraft may draw on, and the repair that its critique asks for."""

import math
import re
import string
from dataclasses import dataclass
from functools import cached_property

from ...base.errors import InvalidInput, NotFound
from ...base.text import sentences
from ...memory.records import STATED, Core, Operation, cores, drafts, entries
from ...memory.store import ids
from ...models.boundary import ANSWERS
from ..ask.asker import Asker
from ..ask.panel import Query
from ..night import Claim, Night
from ..sleep import word
from . import nearby, reading

REPAIRS = ANSWERS["repair"]
_MAY_BE_AN_ID = re.compile(r"(?<![\w-])[0-9a-f]{4,32}(?![\w-])")
_WORTH_TRYING = 0.04
_SURELY_ASKED = 0.85
_SURE_TO_WITHDRAW = 0.5
# However sure the model is, the other evidence can still be heard.
_FLOOR = 0.004


@dataclass
class Denial:
    night: Night
    operation: Operation

    @property
    def asker(self) -> Asker:
        assert self.night.panel is not None
        return self.night.panel.asker

    @property
    def text(self) -> str:
        """The words that the reviewer judged."""
        return self.operation.restated or self.operation.content

    @cached_property
    def earlier(self) -> list["Denial"]:
        """The chain's earlier denials, oldest first."""
        attempts = drafts.earlier_attempts(self.night.ledger, self.operation)
        return [Denial(self.night, attempt) for attempt in attempts if attempt.critique]

    @cached_property
    def claims(self) -> list[Claim]:
        sources = [s for s in self.operation.sources if s.value == STATED] or self.operation.sources
        cited = {entry.id: entry for entry in entries.by_ids(self.night.ledger, (s.entry_id for s in sources))}
        return sorted((Claim(cited[s.entry_id], s.quote) for s in sources), key=lambda claim: claim.order)

    @cached_property
    def notes(self) -> list[str]:
        """What the sources say. An attach's rewording rests on its core too."""
        reworded = cores.by_ids(self.night.ledger, self.operation.target_ids if self.operation.restated else ())
        said = [*(core.content for core in reworded), *(word.own_words(claim) for claim in self.claims)]
        return list(dict.fromkeys(said)) or [self.text]

    @cached_property
    def named(self) -> dict[str, Core]:
        """The cores that the critique names by id, under the spelling that it uses."""
        found = {}
        for token in _MAY_BE_AN_ID.findall(self.operation.critique or ""):
            try:
                if len(token) >= 6 or not (token.isdigit() or token.isalpha()):
                    found[token] = cores.get(self.night.ledger, ids.resolve(self.night.ledger, token, "core")[1])
            except (InvalidInput, NotFound):
                continue
        return found

    @cached_property
    def critique(self) -> str:
        """With ids put into words, so that none is taken for a value to write down."""

        def plain(match: re.Match[str]) -> str:
            core = self.named.get(match[2])
            return (
                match[0] if core is None else "that core" if core.id in self.operation.target_ids else "the other core"
            )

        return re.sub(rf"((?:the )?(?:core|memory) )?({_MAY_BE_AN_ID.pattern})", plain, self.operation.critique or "")

    @cached_property
    def quoted(self) -> list[str]:
        line = [denial.operation for denial in (*self.earlier, self)]
        return [i for attempt in line for i in (attempt.id, *attempt.source_ids, *attempt.target_ids)]

    def _read(self, critique: str) -> dict[str, float]:
        if self.asker.opinion:
            answer = self.asker.opine("repair", [((critique,), self.quoted)])[0]
        else:
            answer = self.asker.choose(
                "repair", list(string.ascii_uppercase[: len(REPAIRS)]), self.quoted, critique=critique
            )
        odds = reading.by_vocabulary(critique)
        chances = {r: (math.exp(log) + _FLOOR) * odds.get(r, 1.0) for r, log in zip(REPAIRS, answer, strict=True)}
        return {repair: chance / sum(chances.values()) for repair, chance in chances.items()}

    def _by_judgement(self) -> dict[str, float]:
        """For an operation that someone else drafted, the judge's own view says what a reviewer would fault."""
        operation, panel = self.operation, self.night.panel
        if operation.model or not self.claims or panel is None:
            return {}
        claim = self.claims[-1]
        found = {
            core.id: nearby.compared(self.night, claim, core)[1].chances
            for core in nearby.cores_near(self.night, operation, [claim.text])
        }
        others = [chances for core_id, chances in found.items() if core_id != operation.target_id]
        same, changed = (
            max((chances[answer] for chances in found.values()), default=0) for answer in ("same", "changed")
        )
        chatter = panel.decide([Query("lasting", (claim.text,), (claim.entry.id,))])[0].chances["chatter"]
        return {
            "to_attach": 0.3 + 3 * same,
            "to_supersede": 0.3 + 3 * changed,
            "to_new_core": 3 - 2.3 * max(same, changed),
            "retarget": 0.2 + 3 * max((1 - chances["different"] for chances in others), default=0),
            "withdraw": 0.3 + 4 * chatter,
        }

    @cached_property
    def chances(self) -> dict[str, float]:
        """The reading of the critique, corrected for what can be asked of this operation."""
        chances, kind = self._read(self.critique), self.operation.kind
        for repair, odds in (reading.by_draft(self.text, self.notes, self.critique) | self._by_judgement()).items():
            chances[repair] *= odds
        if kind in ("attach", "supersede"):
            chances["retarget"] += 0.3 * chances.pop(f"to_{kind}")
        else:
            chances[f"to_{kind}"] *= 0.02
            chances["retarget"] *= 0.3
        if any(core.id not in self.operation.target_ids for core in self.named.values()):
            for repair in chances.keys() & {"to_attach", "to_supersede", "retarget"}:
                chances[repair] *= 10
        total = sum(chances.values())
        return {repair: chances[repair] / total for repair in sorted(chances, key=lambda r: -chances[r])}

    @property
    def repairs(self) -> list[str]:
        """Likeliest first. Withdrawing loses the operation, so it is never a guess."""
        likely = [r for r, p in self.chances.items() if p >= (_SURE_TO_WITHDRAW if r == "withdraw" else _WORTH_TRYING)]
        return likely[:3] or ["reword"]

    @cached_property
    def further_repairs(self) -> list[tuple[str, str]]:
        """For a critique that asks several things: each sentence that surely asks one, with its repair."""
        parts = sentences.sentences(self.critique)
        readings = [(self._read(sentence.strip()), sentence) for sentence in parts] if len(parts) > 1 else []
        return [(r, sentence) for reading, sentence in readings for r, p in reading.items() if p >= _SURELY_ASKED]
