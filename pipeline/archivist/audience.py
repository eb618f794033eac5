"""Whom a sentence is for. In doubt it is the user's own, since a project's memory is exported to its repository."""

import re

from ...memory.records.scopes import GLOBAL, USER

_HERE = re.compile(r"(?i)\b(?:this|the|our) (?:repo|repository|project|codebase|monorepo)\b")
_EVERYWHERE = re.compile(
    r"(?i)\b(?:(?:all|every|any|each|across)(?: of)?(?: my| our| the)? "
    r"(?:projects?|repos?|repositor(?:y|ies)|codebases?)"
    r"|(?:this|my) (?:machine|laptop|computer|workstation)|(?:company|org|organi[sz]ation)[ -](?:wide|policy)"
    r"|whatever the project)\b"
)
_TASTE = re.compile(r"(?i)\bi(?:'d)?(?: \w+ly| always| never| don't)? (?:prefer|like|want|rather|use)\b")
_FIRST_PERSON = re.compile(
    r"\b(?:I|i(?= |')|[Mm]y|me|mine|myself|[Ii]ch|[Mm]ein\w*|mir|mich"
    r"|[Jj]e|moi|[Yy]o|[Ss]oy|[Pp]refiero|[Mm]i)\b|我(?!们)|私"
)
_ASIDE = re.compile(
    r"(?i)\bi(?:'ve| have| just| already)* (?:told you|think|mean|forgot to (?:say|mention)|said(?=[,:]| that\b))"
    r"|\b(?:let me|my bad|my mistake)\b"
)
# "I changed" is about the project only where the sentence names some of the work.
_REPORTS = re.compile(
    r"(?i)\bi(?:'ve| have| just| already)* (?:said|forgot|found|noticed|checked|changed|bumped|set"
    r"|renamed|added|removed|migrated|upgraded|configured|deployed|fixed)\b"
)
_WORK = re.compile(
    r"(?i)`|\w_\w|\s--\w|\b(?:api|app|backend|branch|bucket|bug|build|cache|ci|cluster|code|codebase|column|commit"
    r"|config\w*|container|cron|database|db|dependenc(?:y|ies)|deploy\w*|directory|docker\w*|endpoint|env\w*|file|flag"
    r"|folder|framework|frontend|function|gateway|host|index|library|lint\w*|log|migration|module|monorepo|package"
    r"|pipeline|pool|port|prod|production|project|quer(?:y|ies)|queue|region|release|repo|repository|retr(?:y|ies)"
    r"|schema|script|server|service|staging|suite|tests|timeout|ttl|url|version|worker)(?:e?s)?\b"
)
# Words that code has too, such as "child" and "home", count only after "our".
_PRIVATE = re.compile(
    r"(?i)\b(?:daughter|son|wife|husband|spouse|(?:girl|boy)friend|fianc[ée]e?|mother|father|mum|mom|dad|brother"
    r"|grand(?:mother|father|ma|pa|son|daughter)|aunt|uncle|niece|nephew|toddler|allerg\w+|diabet\w+|cancer|asthma"
    r"|pregnan\w+|medication|surgery|therap(?:y|ist)|divorced?|wedding|mortgage|salary|birthday|home address"
    r"|our (?:\w+ )?(?:child|children|kid|baby|twin|boy|girl|eldest|youngest|sister|parent|family|dog|cat|pet|house"
    r"|flat|apartment|home(?! ?(?:page|screen|dir))|car|neighbou?r|landlord|doctor|anniversary|holiday|vacation|rent)"
    r"|we (?:live|lived|got married|are married|moved house))s?\b"
)
_ASKS_ABOUT_THE_USER = re.compile(r"(?i)\byour?\b")
_ABOUT_ANSWERS = re.compile(
    r"(?i)\b(?:your (?:answers|replies|responses)|(?:answers|replies) (?:short|brief)|reply in)\b"
)


def scope_of(quote: str, project: str, question: str | None = None) -> str:
    """`project` is the conversation's own scope, and `question` what the quotation answers."""
    said, asked = _ASIDE.sub("", re.sub(r"`[^`]*`|\bI/O\b", "", quote.replace("’", "'"))), question or ""
    if _PRIVATE.search(f"{asked} {said}") or (_ASKS_ABOUT_THE_USER.search(asked) and not _WORK.search(asked)):
        return USER
    if _WORK.search(quote):
        said = _REPORTS.sub("", said)
    if _HERE.search(said):
        said = _TASTE.sub("", said)
    if _FIRST_PERSON.search(_EVERYWHERE.sub("", said)) or _ABOUT_ANSWERS.search(said):
        return USER
    return GLOBAL if _EVERYWHERE.search(said) else project
