"""The part of an entry that an operation rests on, kept on the server as positions instead of words."""

from difflib import SequenceMatcher

from ...base.text.sentences import standalone
from ...memory.records import Source
from .wire import Citation

# Shorter matches are the full stop that a piece was given, or chance.
_LEAST_SPAN = 3


def cite(source: Source, text: str) -> Citation:
    spans: list[tuple[int, int]] = []
    if source.quote != text:
        entry, quote = ([character.lower() for character in each] for each in (text, source.quote))
        blocks = SequenceMatcher(None, entry, quote, autojunk=False).get_matching_blocks()
        spans = [(start, start + size) for start, _, size in blocks if size >= _LEAST_SPAN]
    return Citation(entry_id=source.entry_id, value=source.value, spans=spans)


def source_of(citation: Citation, text: str) -> Source:
    quote = standalone("".join(text[start:end] for start, end in citation.spans))
    return Source(citation.entry_id, quote or text, citation.value)
