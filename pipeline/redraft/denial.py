"""A denied operation, with all that its redraft may draw on."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from ...base.errors import InvalidInput, NotFound
from ...memory.records import STATED, Core, Operation, cores, drafts, entries
from ...memory.store import ids
from ..night import Night
from ..sleep.facts import Claim, Worded

_MAY_BE_AN_ID = re.compile(r"(?<![\w-])[0-9a-f]{4,32}(?![\w-])")
# A shorter id that is all digits or all letters is more likely a value or a word.
_SURELY_AN_ID = 6


@dataclass
class Denial:
    night: Night
    operation: Operation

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
        return sorted((Claim.of(cited[s.entry_id], s.quote) for s in sources), key=lambda claim: claim.order)

    def stating(self, text: str) -> Claim:
        """These words, as if the latest source had said them."""
        return replace(self.claims[-1], quote=text, worded=Worded(text, self.operation.worded_by))

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(claim.quote for claim in self.claims)) or [self.text]

    @cached_property
    def target(self) -> Core | None:
        return next(iter(cores.by_ids(self.night.ledger, self.operation.target_ids)), None)

    @cached_property
    def named(self) -> dict[str, Core]:
        """The cores that the critique names by id, under the spelling that it uses."""
        found = {}
        for token in _MAY_BE_AN_ID.findall(self.operation.critique or ""):
            try:
                if len(token) >= _SURELY_AN_ID or not (token.isdigit() or token.isalpha()):
                    found[token] = cores.get(self.night.ledger, ids.resolve(self.night.ledger, token, "core")[1])
            except (InvalidInput, NotFound):
                continue
        return found

    @property
    def named_others(self) -> list[Core]:
        return [core for core in self.named.values() if core.id not in self.operation.target_ids]

    @cached_property
    def critique(self) -> str:
        """With ids put into words, so that none is taken for a value to write down."""

        def plain(match: re.Match[str]) -> str:
            core = self.named.get(match[2])
            if core is None:
                return match[0]
            return "that core" if core.id in self.operation.target_ids else "the other core"

        return re.sub(rf"((?:the )?(?:core|memory) )?({_MAY_BE_AN_ID.pattern})", plain, self.operation.critique or "")

    @cached_property
    def quoted(self) -> list[str]:
        found = []
        for attempt in (denial.operation for denial in (*self.earlier, self)):
            found += [attempt.id, *attempt.source_ids, *attempt.target_ids]
        return found
