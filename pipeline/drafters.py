"""What drafts a night's operations: a model, or counting alone. It is chosen once, when the night is opened."""

from collections import Counter
from dataclasses import dataclass, replace

from ..base.errors import BadReply
from ..memory.records import Proposal
from ..memory.store.ledger import Ledger
from .ask.judge import Judge
from .redraft import critique, stale
from .redraft.denial import Denial
from .sleep import confidence, consolidate, mechanical, read
from .sleep.facts import Fact


@dataclass(frozen=True)
class WithModel:
    judge: Judge

    has_model = True
    read = staticmethod(read.read)
    find_facts = staticmethod(consolidate.consolidate)
    confidence = staticmethod(confidence.confidence)
    repair = staticmethod(critique.repaired)
    re_aim = staticmethod(stale.by_meaning)

    @property
    def name(self) -> str:
        return self.judge.asker.chat.name

    @property
    def prompt_version(self) -> str:
        return self.judge.asker.prompts.version

    @property
    def spent(self) -> Counter[str]:
        return self.judge.asker.spent

    def recording(self, ledger: Ledger, sleep_id: str | None = None) -> "WithModel":
        """The same models, with their calls on record in this ledger."""
        return WithModel(replace(self.judge, asker=replace(self.judge.asker, ledger=ledger, sleep_id=sleep_id)))


class Mechanical:
    name, prompt_version = "none", None
    has_model = False
    read = staticmethod(mechanical.read)
    find_facts = staticmethod(mechanical.group)
    re_aim = staticmethod(stale.by_descent)

    def __init__(self) -> None:
        self.spent = Counter[str]()

    @property
    def judge(self) -> Judge:
        """Whatever can do without a reply carries on as it would after a bad one."""
        raise BadReply("There is no model to ask.")

    def confidence(self, fact: Fact, proposal: Proposal) -> None:
        return None

    def repair(self, denial: Denial) -> list[Proposal]:
        raise BadReply("Without a model no critique can be read.")

    def recording(self, ledger: Ledger, sleep_id: str | None = None) -> "Mechanical":
        return self


Drafter = WithModel | Mechanical
