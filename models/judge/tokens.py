"""Texts as the judge reads them. Training shares this, so it needs nothing but the tokenizer's file."""

from pathlib import Path

MAX_TOKENS = 256
_FIRST, _SEPARATOR = 1, 2


class Tokens:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # So that "[SEP]" in a note stays text.

    def of(self, case: tuple[str, ...]) -> list[int]:
        parts = [self._tokenizer.encode(text, add_special_tokens=False).ids for text in case]
        room = MAX_TOKENS - 3
        limit = max(room // len(parts), room - sum(sorted(map(len, parts))[:-1]))
        return [_FIRST, *(token for part in parts for token in (*part[:limit], _SEPARATOR))]
