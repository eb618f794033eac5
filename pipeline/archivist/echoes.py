"""What only repeats a tool, a page, a prompt or memory itself. Learning it would make memory its own evidence."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

from ...base.text import sentences
from ...base.text.echoes import is_echo
from ...base.text.terms import content_terms, numbers, overlap, share
from ...memory.records import learnt
from ...memory.store.ledger import Ledger
from .conversation import Turn

_REPEATS = 0.7
_SAME_SUBJECT = 0.4
_CLAUSE_TERMS = 4
_RECENT_TURNS = 200
_FETCHES = re.compile(r"(?i)fetch|web|brows|http|url|memor|recall|nightcap")
# These of Nightcap's tools only write, and bring nothing back.
_WRITES = re.compile(r"(?<!you_)remember(?:_for_later)?$|submit_brief$|complete_intent$|_memory_verbatim$")
_FETCHING_COMMAND = re.compile(
    r"\b(?:curl|wget|nightcap(?! (?:add|remember|intend|brief|complete)\b)|Invoke-WebRequest|gh (?:issue|pr) view)\b"
)


def _repeats(sentence: str, text: str) -> bool:
    """Whether two neighbouring lines of the text hold most of the sentence."""
    terms = content_terms(sentence)
    if sum(term[:5] in text for term in terms) < _REPEATS * len(terms):
        return False
    lines = [content_terms(line) for line in re.findall(r".{1,500}", text)]
    return any(share(terms, first | second) >= _REPEATS for first, second in pairwise([*lines, frozenset[str]()]))


class Echoes:
    """Hears a conversation turn by turn, and knows what memory holds."""

    def __init__(self, ledger: Ledger, scopes: Sequence[str]) -> None:
        self._held, self._outdated = learnt.held_and_outdated(ledger, scopes)
        self._standing: list[str] = []
        self._recent: deque[str] = deque(maxlen=_RECENT_TURNS)
        self.has_worked = False
        """Whether the assistant has used a tool since the user last spoke."""
        self.has_fetched = False
        """Since the user last spoke. Whatever the assistant then says may be the page's words, or memory's."""

    def hear(self, turn: Turn, own_words: str) -> None:
        self.has_worked |= turn.role in ("call", "output")
        self.has_fetched |= bool(_FETCHES.search(turn.tool)) and not _WRITES.search(turn.tool)
        if turn.role == "call":
            self.has_fetched |= bool(_FETCHING_COMMAND.search(turn.text))
        elif turn.role == "user" and own_words:
            self.has_worked = self.has_fetched = False
        if turn.role in ("user", "output", "context"):
            (self._recent if turn.role == "output" else self._standing).append(turn.text.casefold())

    def hold(self, content: str) -> None:
        self._held.append(content)

    def is_secondhand(self, sentence: str) -> bool:
        """For the assistant's sentences, where a paraphrase counts too."""
        terms = content_terms(sentence)
        remembered = (
            max(share(content_terms(text), terms), share(terms, content_terms(text))) >= _REPEATS
            and numbers(sentence) <= numbers(text)
            for text in (*self._held, *self._outdated)
        )
        clauses = [clause for clause in sentences.clauses(sentence) if len(content_terms(clause)) >= _CLAUSE_TERMS]
        heard = (*self._standing, *self._recent)
        return any(remembered) or any(_repeats(part, text) for part in {sentence, *clauses} for text in heard)

    def is_copied(self, commands: Sequence[str]) -> bool:
        """Whether one page, file or memory holds all of a procedure's commands."""
        texts = (*self._standing, *self._recent, *(text.casefold() for text in self._held))
        return any(all(command.casefold() in text for command in commands) for text in texts)

    def is_held(self, sentence: str) -> bool:
        """Whether these very words are the last on their subject. A return to an earlier value is news."""
        last = next((text for text in reversed(self._held) if overlap(text, sentence) >= _SAME_SUBJECT), None)
        return last is not None and is_echo(sentence, last)
