"""From bytes to text."""

import logging
import re

import chardet

from ...base.errors import InvalidInput
from .row import Malformed

# What editors and spreadsheets save. With DOS, Mac and ISO pages to choose from too, short files are misread.
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WINDOWS = ["gb18030", "big5hkscs", *(f"cp{number}" for number in (874, 932, 949, *range(1250, 1258)))]


def _is_damaged_utf8(raw: bytes) -> bool:
    """Some code page always fits such a file, and would garble all that is sound in it."""
    text = raw.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") <= beyond_ascii / 2


def _detected(raw: bytes, name: str) -> str:
    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_UNICODE + _WINDOWS, compat_names=False)
    encoding = found["encoding"]
    if not encoding and found["mime_type"] != "application/octet-stream":
        raise InvalidInput(f"{name} is not a text file; save it as CSV, JSON, Markdown or plain text.")
    if encoding in _UNICODE:
        return encoding
    if not encoding or _is_damaged_utf8(raw):
        return "utf-8"
    logging.getLogger("nightcap").warning(
        "%s is not UTF-8 and was read as %s; --encoding names another.", name, encoding
    )
    return encoding


def decode(raw: bytes, name: str, encoding: str | None = None) -> str:
    """Line ends become LF. Other separators, such as U+2028, are text."""
    encoding = encoding or _detected(raw, name)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise Malformed(line, f"It is not valid {encoding}; mend it, or give --encoding.") from error
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"There is no encoding called {encoding}.") from error
    # Joining files leaves a byte order mark at the start of each.
    return re.sub("(?m)^\ufeff", "", text.replace("\r\n", "\n").replace("\r", "\n")).removesuffix("\x1a")
