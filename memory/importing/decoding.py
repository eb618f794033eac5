"""From bytes to text."""

import logging
import re

from ...base.errors import InvalidInput
from ...base.files import marked_encoding
from .row import Malformed

_ALPHABETS = {
    "cp1252": "àâæçéèêëîïôœùûüÿ äöüßé áéíñóúü áâãàçéêíóôõú àèéìòù åäöæøé",
    "cp1250": "ąćęłńóśźż áčďéěíňóřšťúůýž áäčďéíľňóôšťúýž áéíóöőúüű ăâîşţ čćđšž",
    "cp1254": "çğıöşüâi\u0307",
    "cp1257": "ąčęėįšųūž āčēģīķļņšūž",
}
_PUNCTUATION = set("‘’‚“”„«»–—…•·°µ±×€™®©\u00a0")
_OTHER_SCRIPTS = [f"cp{number}" for number in (1251, 1253, 1255, 1256, 874, 932, 936, 949, 950)]
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format")
_SAMPLE = 200_000


def _unmarked_utf16(head: bytes) -> str | None:
    """Every second byte of a Latin letter, a digit or a space is zero."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 16 and max(even, odd) > 4 * min(even, odd) + 1:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _latin_page(sample: bytes) -> str | None:
    """A few accents are too little for statistics, so take the first page in which they spell one language."""
    inside_words = b"".join(re.findall(rb"(?<=[A-Za-z])[\x80-\xff]++|[\x80-\xff]++(?=[A-Za-z])", sample))
    for page, alphabets in _ALPHABETS.items():
        letters = set(inside_words.decode(page, "replace").lower()) - _PUNCTUATION
        if letters and any(letters <= set(alphabet) for alphabet in alphabets.split()):
            return page
    return None


def _code_page(raw: bytes) -> str | None:
    sample = b"\n".join(line for line in raw.splitlines() if not line.isascii())[:_SAMPLE]
    wide = len(re.findall(rb"[\x80-\xff]", sample))
    if len(b"".join(re.findall(rb"[\x80-\xff]{4,}", sample))) < wide / 3:
        return _latin_page(sample) or "cp1252"
    from charset_normalizer import from_bytes

    whole_lines = sample if len(sample) < _SAMPLE else sample.rpartition(b"\n")[0] or sample
    best = from_bytes(whole_lines, cp_isolation=_OTHER_SCRIPTS, preemptive_behaviour=False).best()
    return best.encoding if best else _latin_page(sample)


def _guessed(raw: bytes, name: str) -> str:
    if encoding := marked_encoding(raw) or _unmarked_utf16(raw[:4096]):
        return encoding
    if raw.startswith(_NOT_TEXT) or raw[:4096].count(0) > 8:
        raise InvalidInput(f"{name} is not a text file; save it as CSV, JSON, Markdown or plain text.")
    lenient = raw.decode(errors="replace")
    broken, wide = lenient.count("\ufffd"), len(lenient) - len(lenient.encode("ascii", "ignore"))
    # Mostly sound UTF-8 is damaged, not in a code page, and reading it as one would garble the rest.
    if broken <= wide / 2:
        return "utf-8"
    if not (encoding := _code_page(raw)):
        raise InvalidInput(f"Cannot tell how {name} is encoded; save it as UTF-8, or give --encoding.")
    logging.getLogger("nightcap").warning(
        "%s is not UTF-8 and was read as %s; --encoding names another.", name, encoding
    )
    return encoding


def decode(raw: bytes, name: str, encoding: str | None = None) -> str:
    """Line ends become LF. Other separators, such as U+2028, are text."""
    encoding = encoding or _guessed(raw, name)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise Malformed(line, f"It is not valid {encoding}; mend it, or give --encoding.") from error
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"There is no encoding called {encoding}.") from error
    # Joining files leaves a byte order mark at the start of each.
    return re.sub("(?m)^\ufeff", "", text.replace("\r\n", "\n").replace("\r", "\n")).removesuffix("\x1a")
