"""Whether a value is a secret itself, or only names, describes or stands in for one."""

import re
from itertools import pairwise

_STAND_IN = (
    r"(?i)^[<{\[(~/\\]|^\.\.?/|^[a-z]:\\|^%\w+%|^%[s(]|\{\{|\{\w*\}|\$[({]|\.\.\.|…|\*\*\*|x{4}|://|^\W+$"
    r"|^(?:your|my)[_ -](?:\w+[_ -])?(?:pass\w*|pwd?|secret|token|key)$|^your|[_ -]here$|^!(?:secret|vault|env|ref)$"
    r"|^(?:example|dummy|fake|sample|replace)|placeholder|change[_-]?(?:me|this)|redacted"
    r"|^(?:pass(?:word|wd)?|pwd?|secret|token|user|test|postgres|root|admin|guest|none|null|true|false)$"
    r"|^(?:string|text|bytes|required|optional|hashed|hidden|empty|blank|unset|undefined|unknown|unchanged|todo)$"
)
_VARIABLE = r"\$(?:[A-Z_][A-Z\d_]*+|[a-z_]++|env:\w++|[a-z]++[A-Z][A-Za-z]*+(?<=word))(?:(?:->|[.\[/]).*)?"
_CODE = (
    # A call or an index, a constant's name, a file, a path, or an address.
    r"[A-Za-z_][\w.:]*+[(\[].*|[A-Z]++(?:_[A-Z\d]++)++|[\w.+-]++@[a-z-]++\.[a-z.]++"
    r"|[\w./-]+\.(?:txt|md|ya?ml|json|toml|env|ini|conf|cfg|pem|py|[jt]sx?|go|rb|php|sh|kdbx|gpg|com|org|net|io)"
    r"|[A-Za-z_][\w.-]*+(?:(?:/|::)[A-Za-z_.][\w.-]*+)++/?|(?:self|this|args|opts|config|settings|env|var)\.[\w.]++"
    # A name for a secret says that it is one.
    r"|[A-Za-z_.!?-]*(?i:pass(?:word|wd|phrase)|[_.](?:pass|pwd?|secret|token|key|hash)|(?-i:Secret|Token|Key|Hash))"
)
_MEASURE = (
    # A version, a date, an amount, a standard or an algorithm.
    r"v?\d++(?:[.:/-]\d++)++\w*|\d{1,4}\+?-?[a-z]{1,12}|\d{1,3}[+%]?|[A-Z]{2,}+(?:-[A-Z\d]++)++|#\d++"
    r"|(?i:(?:sha|md|argon|pbkdf|base|utf|aes|rsa|[hre]s|ed|oauth|u?int|pkcs|x|1password)-?\d*+(?:id)?(?:-\w++)*+)"
)
_PUBLIC = r"(?i:sha\d{1,3}[:-]|md5:)|AAAA|pk_|0x[0-9a-fA-F]{40}$"
_SYMBOL = r"[!@#$%^&*+]"


def _is_made_of_words(value: str) -> bool:
    """As a long camel-case name is, however many digits and capitals it holds."""
    words = [word for word in re.findall(r"(?:^|[A-Z])[a-z]{2,}", value) if re.search("(?i)[aeiouy]", word)]
    return len(words) >= 3 and len("".join(words)) >= 0.65 * len(value)


def is_random(value: str) -> bool:
    """Whether some stretch switches between digits, capitals and small letters more often than names do."""
    for stretch in re.findall(r"[A-Za-z0-9]{8,}", value):
        kinds = ["9" if char.isdigit() else "A" if char.isupper() else "a" for char in stretch]
        switches = sum(one != other and one + other != "Aa" for one, other in pairwise(kinds))
        if switches >= max(3, len(stretch) / (6 if "9" in kinds else 4)) and not _is_made_of_words(stretch):
            return True
    return False


def is_literal(value: str) -> bool:
    """For a place where any word can only be the secret, unless it points to one."""
    if re.search(_STAND_IN, value) or re.fullmatch(_VARIABLE, value):
        return False
    if " " in value:
        # A label or a message, as in a file of translations.
        return not re.search(r"(?i)pass|secret|token|^\s|\s$", value)
    if re.fullmatch(_CODE, value) or re.fullmatch(_MEASURE, value):
        return is_random(value) and not re.search(r"[(\[]|\.[a-z]{2,4}$", value)
    return value.isascii() or bool(re.search(r"\d", value))


def is_password(value: str) -> bool:
    """For a place where an ordinary word could stand too."""
    is_unlike_a_word = re.search(rf"\d|{_SYMBOL}\w", value) and " " not in value
    is_phrase = re.fullmatch(r"(?:[A-Za-z]{3,}+[-_.]){2,}+[A-Za-z]++|[a-z]{18,}+", value)
    return len(value) >= 6 and bool(is_unlike_a_word or is_phrase) and is_literal(value)


def is_strong_password(value: str) -> bool:
    """For a word that merely stands near talk of a password, where a product's or a host's name is likelier."""
    is_mixed = all(re.search(kind, value) for kind in ("[A-Za-z]", r"\d"))
    has_symbol = re.search(_SYMBOL, value) and not re.search(r"@[\w-]+\.|@v?\d+(?:\.|$)|\w#\d+\b.|=", value)
    has_digit_for_letter = re.search(r"^[A-Z][a-z]*[013457][a-z]{2}", value) and not _is_made_of_words(value)
    return len(value) >= 8 and is_mixed and bool(has_symbol or has_digit_for_letter) and is_password(value)


def is_composed_password(value: str) -> bool:
    """Capitals, small letters, digits and a sign, as password policies demand and hardly any name has."""
    has_every_kind = all(re.search(kind, value) for kind in ("[A-Z]", "[a-z]", r"\d", "[!#$%&*@]"))
    # A package's version, a ticket, a method, a spreadsheet's cell, or an exclamation.
    is_notation = re.fullmatch(r"[A-Za-z-]+[@#]\d+|\w+\d#[a-z_]+|\w+![A-Z]+\d+|[A-Za-z]+\d!", value)
    is_one_word = re.fullmatch(r"[\w!#$%&*@^+?-]{8,40}", value)
    return has_every_kind and bool(is_one_word) and not is_notation and is_literal(value)


def is_key(value: str) -> bool:
    if len(value) < 16 or not value.isascii() or re.match(_PUBLIC, value) or _is_made_of_words(value):
        return False
    if re.search(r"^[$%\[~./]|://|[<{( ]|\.\.\.|\.[a-z]{2,4}$", value):
        return False
    is_unbroken = len(value) >= 24 and bool(re.fullmatch(r"[A-Za-z]*+\d[A-Za-z\d]*+", value))
    is_aws = len(value) == 40 and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Z]{4})(?=.*[a-z])[A-Za-z\d/+]+", value))
    return is_unbroken or is_aws or is_random(value)


def is_unlike_a_hash(value: str) -> bool:
    """For a key that merely stands near talk of one, where a commit or a UUID is likelier."""
    return is_key(value) and all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
