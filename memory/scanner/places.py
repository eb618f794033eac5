"""Secrets known by where they stand: after their name in a setting or a sentence, in a command, or in a URL.

The surer the place, the less its value has to look like a secret. Every pattern is bounded, so time is linear.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .values import is_composed_password, is_key, is_literal, is_password, is_strong_password, is_unlike_a_hash

_FOREIGN_PASSWORD = (
    r"passwort|kennwort|mot de passe|\bmdp\b|contraseña|\bclave\b|\bsenha\b|palavra-passe|wachtwoord|lösenord\w{0,2}"
    r"|passord\w{0,2}|adgangskode\w?|salasana|hasło|\bheslo|jelsz[óa]\w{0,2}|\bşifre\w{0,3}|\bparola\b|kata sandi"
    r"|mật khẩu|парол[ья]|κωδικός|סיסמה|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड|รหัสผ่าน"
    r"|密码|密碼|口令|パスワード|비밀번호|암호"
)
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|psk)|(?<=[a-z]_)pass(?<!first_pass)(?<!second_pass)"
    rf"|(?-i:(?<=[a-z])P(?:ass|wd))|(?:require|store|key)pass|{_FOREIGN_PASSWORD})"
)
_KEY = (
    r"(?:secret|token|credentials?|(?<![a-z])(?:auth|sig|appid|(?-i:PAT))|sess(?:ion)?_?id(?==)|(?:2fa|totp|otp) seed"
    r"|(?:api|access|secret|private|signing|encryption|master|licen[cs]e|account|client|app|admin|service)[ _-]?key"
    r"|(?<=_)key|密钥|密鑰|令牌|秘钥|トークン|apiキー|토큰|токен|ключ|schlüssel|\bclé|\bchave|\bjeton)"
)
# A bare "key" is as often a cache's or a table's, or one that is meant to be seen.
_OPEN_KEYS = "cache idempotency primary foreign partition sort object s3 row lookup dedup public host gpg pgp kms"
_BARE_KEY = "".join(rf"(?<!{kind}[ _-])" for kind in _OPEN_KEYS.split()) + r"(?<![a-z])key"
_VARIANT = r"(?:[_-](?:data|base|value|prod|production|staging|dev|test|old|new|b64)|_?\d)?(?![a-z])"

# Latin letters, digits and signs, less quotes and angle brackets. Other scripts end a value: they may have no spaces.
_LETTER = r"[!#-&(-;=?-_a-~À-ÿ]"
_QUOTED = r"(?<=\")[^\"\n]{4,200}+(?=\")|(?<=')[^'\n]{4,200}+(?=')|(?<=“)[^”\n]{4,200}+(?=”)"
_VALUE = rf"[\"'`“‘«「]?(?P<value>{_QUOTED}|{_LETTER}{{4,4000}}+)"
_QUOTED_VALUE = rf"[\"'“](?P<value>{_QUOTED})"
# Looking ahead lets a pattern pass over ordinary words on its way to the value.
_ODD_VALUE = rf"(?=[\"'`“‘«「]?(?:{_LETTER}{{0,40}}?[\d!@#$%^&*_.+-]\w|{_LETTER}{{1,40}}?\d|\w{{18}})){_VALUE}"
_SPACE = r"[\s*]{0,12}+"
_SIGN = r"[\"'`*\]]{0,3}[ \t]{0,40}+(?::=|=>|[:=：])"
# `name: X` with `value: Y`, an XML element, a call's two arguments, or a flag that gives the value.
_PAIRED = r"(?:[\"']?[\s,]{1,40}+[\"']?value[\"']? ?[:=]|[\"']?>(?=[^<\n]{4,200}+</)| --(?:body|value)[ =])"
_NEXT_ARGUMENT = r"[\"'] ?,"
_IS = (
    r"(?:[:=：→|]|\s[-–—=]>?(?=\s)|\s(?:is|was|are|to|as|ist|lautet|es|est|é|è|är|er|on|je|jest|adalah|là|это|هي|هو|הוא)"
    r"(?: now| still| just)?:?(?=\s)|[是为為は는은]|คือ)"
)
_WHICH = (
    r"(?: ?[(\[][^)\]\n]{1,40}[)\]]| (?:for|of|to|on|in|at|we|i|that|is|was|has)(?: [^\s:]{1,40}+(?<![.;])){0,8}?)??"
)
_ANY_WORDS = r"[^\n.。;:：]{0,50}?"
_SAME_SENTENCE = r"(?:(?![.!?]\s)[^\n。]){0,80}?"
_WORD_START = rf"(?<!{_LETTER})"
_ARGUMENTS = r"\b[^\n|;]{0,160}? "
_LOGIN = r"\b(?:log(?:ged)?[ -]?in|creds|credentials?|sign[ -]in|auth(?==))\b"
_ACCOUNT = r"(?:\b(?:user(?:name)?|account|admin|root|ssh|vpn|wi-?fi)\b|(?<![\w.])u:| -u |\w@\w{1,40}\.)"
_WORD_WITH_A_SIGN = r"(?=[\w-]{0,40}+[!#$%&*@])(?P<value>[\w!#$%&*@^+?-]{8,41}+)(?!\.\w)"
_SPEAKS_OF_A_KEY = r"(?:secret|password|token|credential|(?:api|access|private|signing)[ _-]?key)"
_LONG_WORD = r"(?<![^\s\"'`(])(?P<value>[A-Za-z\d][\w+/-]{23,200}+=?=?)(?![^\s\"'`).,;])"


@dataclass(frozen=True)
class Place:
    pattern: str
    """Holds the group `value`. Case is ignored."""
    accepts: Callable[[str], bool]


def _is_long_literal(value: str) -> bool:
    return len(value) >= 12 and is_literal(value)


def _is_key_or_password(value: str) -> bool:
    return is_key(value) or (len(value) >= 10 and is_strong_password(value))


def _is_key_and_no_uuid(value: str) -> bool:
    return is_key(value) and not re.fullmatch(r"\w{8}(?:-\w{4}){3}-\w{12}", value)


def _is_more_than_a_port(value: str) -> bool:
    return is_password(value) and not re.fullmatch(r"[\d.:]+(?:/\w+)?", value)


def _is_no_adjective(value: str) -> bool:
    """What a sentence says of a password, as "required" or "different", nearly always has such an ending."""
    return is_literal(value) and not re.search(
        r"(?:ed|en|ing|[ae]nt|ive|ble|al|ic|y|ous|less|te|re|ct|id|wn|ard|case|text)$", value
    )


def _is_wallet_phrase(value: str) -> bool:
    """The word lists of wallets hold none of the words that every sentence needs."""
    return not {"the", "and", "for", "not", "with", "are"} & set(value.split())


_NAMED_PASSWORDS = (
    Place(rf"{_PASSWORD}={_VALUE}", is_literal),
    Place(rf"{_PASSWORD}{_VARIANT}(?:{_SIGN}|{_PAIRED}|{_WHICH}{_IS}){_SPACE}{_QUOTED_VALUE}", is_literal),
    # A setting, whose value ends the line as no sentence would.
    Place(rf"{_PASSWORD}(?:{_SIGN}|{_PAIRED})[ *]{{0,12}}+{_VALUE}(?<![.,?)])(?=[ \t`]{{0,9}}$|</| +#)", is_literal),
    Place(rf"{_PASSWORD}{_SIGN} ?(?P<value>[a-z]{{1,40}}+(?:_[a-z]{{1,40}}+){{1,9}}+)(?![\w(\[.])", is_literal),
    Place(
        rf"{_PASSWORD}{_VARIANT}(?:{_SIGN}|{_PAIRED}|{_NEXT_ARGUMENT}|{_WHICH}{_IS}){_SPACE}{_ODD_VALUE}", is_password
    ),
    Place(rf"{_PASSWORD} {_SPACE}(?=\S{{0,40}}\d){_VALUE}", is_password),
    Place(rf"(?:{_FOREIGN_PASSWORD})(?:{_ANY_WORDS}{_IS})??{_SPACE}{_ODD_VALUE}", is_password),
    Place(rf"\bdefine ?\( ?[\"']\w{{0,40}}?{_PASSWORD}{_NEXT_ARGUMENT} ?{_QUOTED_VALUE}", is_literal),
    Place(
        rf"(?:(?<!\S)--?[\w-]{{0,20}}?pass(?:word|wd|phrase)|\b(?:with|login|encrypted) password(?= '))"
        rf" {_QUOTED_VALUE}",
        is_literal,
    ),
    Place(rf"--password (?!-|(?:flag|option|argument|switch|instead|when|with|only)\b){_VALUE}", is_literal),
    Place(rf"\b(?:machine \S{{1,80}}+\s+login) \S{{1,80}}+\s+password {_VALUE}", is_literal),
    # An app password, as mail providers issue them.
    Place(rf"app password(?:{_SIGN}| is) ?(?P<value>\w{{4}}(?: \w{{4}}){{3}})(?![\w ])", is_literal),
    Place(rf"{_PASSWORD}{_WHICH} is (?P<value>[a-z]{{8,40}}+)\.?$", _is_no_adjective),
    Place(rf"(?<![a-z])pass(?: is |: ?|=){_VALUE}", lambda value: is_password(value) and not value.islower()),
    Place(rf"{_PASSWORD}(?![a-z]){_SAME_SENTENCE}{_WORD_START}(?=\S{{0,40}}\d){_VALUE}", is_strong_password),
    Place(
        rf"{_WORD_START}{_ODD_VALUE}[\"'`]? (?:is|as|for) (?:the|my|our|its) (?:\w+ ){{0,3}}password\b(?! \w+ing)"
        r"(?= ?[.,;]| (?:for|of|to|on|in|when|and)\b|$)",
        is_password,
    ),
)
_PINS = (Place(rf"(?<![a-z])pin(?: code| number)?(?:{_SIGN}|{_WHICH} is) ?(?P<value>\d{{4,12}}+)(?![\w-]|\.\d)", bool),)
_LOGINS = (
    Place(
        rf"{_LOGIN}[^\n]{{0,50}}?(?<![\w.@/-])[\w.@-]{{2,40}}+(?::| / )(?!//){_VALUE}",
        lambda value: is_password(value) and not value.islower() and not value.isdigit(),
    ),
    Place(rf"{_LOGIN}{_SAME_SENTENCE}{_WORD_START}(?=\S{{0,40}}\d){_VALUE}", is_strong_password),
    Place(rf"{_ACCOUNT}{_SAME_SENTENCE}(?<=[\s,:/%\"'`]){_WORD_WITH_A_SIGN}", is_composed_password),
    Place(rf"{_LOGIN}{_SAME_SENTENCE}(?<!\S)(?P<value>[\w.+/-]{{32,400}}+)", is_unlike_a_hash),
    Place(rf"(?:login|auth|credential)\w{{0,20}} ?=? ?\([\"'][^\"'\n]{{1,80}}[\"'], ?{_QUOTED_VALUE}", is_password),
)
_COMMANDS = (
    Place(rf"\b(?:mysql\w{{0,8}}|mariadb|7z|rar){_ARGUMENTS}(?-i:-p){_VALUE}", is_literal),
    Place(rf"\b(?:sshpass|login(?: \S{{1,60}}+){{1,6}}?) (?-i:-p) ?{_VALUE}", is_literal),
    Place(rf"\b(?:redis|valkey)-cli{_ARGUMENTS}(?:-a|--pass|auth) {_VALUE}(?<!flag)", is_literal),
    Place(rf"\b(?:sqlcmd|bcp|mosquitto_[ps]ub|(?:un)?zip|ipmitool){_ARGUMENTS}(?-i:-P) ?{_VALUE}", is_literal),
    Place(rf"\bldap[a-z]{{3,6}}{_ARGUMENTS}(?-i:-w) {_VALUE}", is_literal),
    Place(rf"\bmongo[a-z]{{0,7}}{_ARGUMENTS}-p {_VALUE}", is_literal),
    Place(rf" (?:-u|--user(?:name)?)[ =]\S{{1,60}}+ -p {_VALUE}", _is_more_than_a_port),
    Place(rf"\b(?:curl|smbclient|http){_ARGUMENTS}(?:-u|-a|--user) ?[\"']?[\w.@\\-]{{1,60}}+[:%]{_VALUE}", is_literal),
    Place(rf"\b(?:htpasswd -\w?b\w? \S{{1,200}}+ |net use{_ARGUMENTS}/user:)\S{{1,60}}+ {_VALUE}", is_password),
    Place(r"\bsqlplus (?:-\w )?\w{1,60}+/(?P<value>[^\s@]{4,200}+)", is_literal),
    Place(r"\w:(?P<value>[^\s\"':]{4,200}+)[\"']? ?\| ?(?:sudo )?chpasswd", is_literal),
    Place(rf"\becho {_VALUE}[\"']? ?\| ?(?:sudo -S|[^\n|]{{0,80}}--password-stdin)", is_literal),
    Place(rf"(?:\bidentified (?:with \w{{1,40}} )?by|-SecureString(?: -String)?) {_QUOTED_VALUE}", is_literal),
)
_ADDRESSES = (
    Place(r"://[\w.%-]{0,60}+:(?!\d{1,5}/)(?P<value>[^\s\"'`]{4,200})@[\w\[]", is_literal),
    # A line of .pgpass: host, port, database, user and password.
    Place(
        rf"(?<![\w.:*-])[\w.*-]{{1,200}}+:(?:\d{{4,5}}|\*):[\w*-]{{1,63}}+:(?!\d+:)[\w.@*-]{{1,63}}+:{_VALUE}",
        is_literal,
    ),
)
_NAMED_KEYS = (
    Place(
        rf"{_KEY}{_VARIANT}(?:{_SIGN}|{_PAIRED}|{_NEXT_ARGUMENT}|{_WHICH}{_IS}| ){_SPACE}{_ODD_VALUE}",
        _is_key_or_password,
    ),
    Place(rf"{_BARE_KEY}{_VARIANT}(?:{_SIGN}|{_WHICH}{_IS}| ){_SPACE}{_ODD_VALUE}", _is_key_and_no_uuid),
    Place(
        rf"(?:secret(?:_?key)?|api_?key|_token)(?:=|{_SIGN} ?(?=[\"'])|(?-i:(?<=[A-Z])): ){_VALUE}", _is_long_literal
    ),
    Place(
        rf"(?:secret(?:[ _]key)?|api[ _]?key)(?:{_SIGN}| is){_SPACE}(?=\S{{0,40}}\d){_VALUE}",
        lambda value: len(value) >= 12 and is_password(value),
    ),
    Place(r"(?:\bbearer|authorization: ?(?:basic|token)) (?P<value>[\w.~+/=-]{16,2000}+)", is_key),
    Place(rf"{_SPEAKS_OF_A_KEY}[^\n]{{0,80}}?{_LONG_WORD}", is_unlike_a_hash),
    Place(rf"{_LONG_WORD}(?=[^\n]{{0,40}}?{_SPEAKS_OF_A_KEY})", is_unlike_a_hash),
)
_TOKENS = (
    Place(r"https?://(?P<value>[\w-]{20,200}+)(?::[\w-]{0,20}+)?@(?![\w.-]{0,60}(?:sentry|ingest))", is_key),
    Place(rf"\bvault login {_VALUE}", is_key),
)
_WALLETS = (
    Place(
        rf"(?:(?:recovery|seed|wallet) (?:phrase|words)|mnemonic){_WHICH}{_IS}{_SPACE}[\"'`]?"
        r"(?P<value>(?:[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)\b",
        _is_wallet_phrase,
    ),
)

_A_PASSWORD, _A_KEY = "a password", "a key or token"
# A cue is a short pattern that every match holds. It spares a short-lived process compiling the long ones.
_GROUPS = (
    (
        _A_PASSWORD,
        rf"{_PASSWORD}|pass(?: is |:|=)",
        _NAMED_PASSWORDS,
    ),
    (_A_PASSWORD, r"pin\b.{0,200}\d{4}", _PINS),
    (_A_PASSWORD, rf"log(?:ged)?[ -]?in|cred|sign[ -]in|auth|{_ACCOUNT}.{{0,130}}[!#$%&*@]", _LOGINS),
    (_A_PASSWORD, r"\s-[apuwbcs]|--user|--pass|/user:|sqlplus|chpasswd|identified|-cli\b|-securestring", _COMMANDS),
    (_A_PASSWORD, r"://\S{1,300}@|:(?:\d{4,5}|\*):", _ADDRESSES),
    (_A_KEY, r"://\S{1,300}@|vault login", _TOKENS),
    (_A_KEY, rf"key|password|bearer|authorization|{_KEY}", _NAMED_KEYS),
    (_A_KEY, r"phrase|words|mnemonic", _WALLETS),
)


def _values_at(place: Place, text: str) -> Iterator[tuple[int, int]]:
    pattern, position = re.compile(place.pattern, re.IGNORECASE | re.MULTILINE), 0
    while True:
        match = pattern.search(text, position)
        if match is None:
            return
        value, start = match["value"].rstrip(".,;:)*"), match.start("value")
        if value and place.accepts(value):
            yield start, start + len(value)
            position = match.end()
        else:
            position = match.start() + 1


def prepare() -> None:
    for _, _, places in _GROUPS:
        for place in places:
            list(_values_at(place, ""))


def find(text: str) -> Iterator[tuple[str, int, int]]:
    for rule, cue, places in _GROUPS:
        if re.search(cue, text, re.IGNORECASE):
            for place in places:
                for start, end in _values_at(place, text):
                    yield rule, start, end
