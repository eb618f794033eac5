"""The next tokens of a reply, guessed from its source: a statement mostly copies its note."""

from collections.abc import Callable, Sequence
from itertools import pairwise

# How many tokens are guessed, by how many have just matched. After only one, a guess is too often wrong to pay.
# With the token before them these fill the tiles of four in which llama.cpp multiplies.
GUESSED = {3: 7, 2: 7}
OPENING = 3


class Guesser:
    def __init__(self, likely: list[int], source: list[int], text_of: Callable[[int], str]) -> None:
        """The reply will probably be much like `likely`, and may take words from `source`."""
        self._text_of, self._texts = text_of, (likely, source)
        self._folded = [self._fold(tokens) for tokens in self._texts]
        # Of several sentences, the first is seldom the one that is wanted.
        self._opening = likely[:OPENING] if self._first_sentence(likely) == likely else []

    def _fold(self, tokens: Sequence[int]) -> list[str]:
        """A word from the middle of the note may open the statement."""
        return [self._text_of(token).strip().lower() for token in tokens]

    def _first_sentence(self, tokens: list[int]) -> list[int]:
        for length, (text, following) in enumerate(pairwise(map(self._text_of, tokens)), 1):
            if text.endswith(".") and following[:1].isspace():
                return tokens[:length]
        return tokens

    def after(self, written: Sequence[int]) -> list[int]:
        """What followed the longest match of the last written tokens, to the end of its sentence."""
        if not written:
            return self._opening
        for matched, count in GUESSED.items():
            tail = self._fold(written[-matched:])
            for tokens, folded in zip(self._texts, self._folded, strict=True):
                for end in range(matched, len(tokens) + 1):
                    if folded[end - matched : end] == tail:
                        return self._first_sentence(tokens[end - 1 : end + count])[1:]
        return []
