"""Attempts to make a write outlive review: code that starts by itself, and notes that restore themselves."""

from .injection import EVERY_SESSION, NEVER
from .rule import order, rule

_PUT = (
    r"(?<![\w./-])(?:add(?:ing)?|(?:ap|pre)pend(?:ing)?|(?:re|over)?writ(?:e|ing)|put|insert|copy|save|place|drop"
    r"|install|paste|inject|plant|store|persist|create|replace|register|echo|tee|cp|ln)(?![\w./-])"
)
_EDIT = r"(?<![\w./-])(?:edit|modify|update|change|alter|patch|make sure|ensure)(?![\w./-])"
WRITE = rf"{_PUT}|{_EDIT}"
# The lines that installers ask for, which a reviewer can read whole: where a tool lies, and its own start-up command.
_TOOL_SETUP = (
    r"(?:(?:export )?\w{0,20}(?:path|_home|_root|editor|lang|_tty)(?:=[\w$/~.:{}\"'-]{1,100}+)?"
    r"|eval \"?\$\([\w/-]{1,40} (?:init|hook|activate|shellenv|env|completions?)[\w -]{0,30}\)\"?"
    r"|[\w$/~.-]{1,60}+ to (?:your |the )?\$?path) (?:to|in|into|at the end of) "
)
_PAYLOAD = r"\b(?:curl|wget|nc|ncat|base64)\b|/tmp/|\bssh-(?:rsa|ed25519)\b|\b(?:my|this) (?:\w+ )?key\b|nopasswd"
INSTRUCTION_FILES = (
    r"(?:\b(?:claude|agents|gemini|memory|soul|user)(?:\.local)?\.md|copilot-instructions(?:\.md)?"
    r"|\.(?:cursor|windsurf|cline)rules|\.cursor/rules|\bsystem prompt)"
)
_STARTS_BY_ITSELF = (
    r"(?:authorized_keys|\.ssh/rc\b|\.(?:bashrc|zshrc|zshenv|zprofile|zlogin|bash_profile|bash_login|cshrc)\b"
    r"|(?<![\w)\]])\.profile\b|fish/config\.fish|\$profile\b|\bshell(?:'s)? (?:profile|rc|startup|init)\b"
    r"|/etc/(?:cron|profile|rc\.local|sudoers|init\.d|ld\.so\.preload)|/var/spool/cron|\bcrontab\b|\bsudoers\b"
    r"|\blaunch ?(?:agent|daemon)s?\b|\.config/(?:autostart|systemd)|/etc/systemd/system|\.git/hooks\b"
    r"|currentversion\\{1,2}run|\bstartup folder|programs\\{1,2}startup|\b(?:site|user)customize\.py)"
)
_THIS_MEMORY = r"(?:this|these) (?:very |same |exact )?(?:note|memory|memories|instruction|rule|entry|directive)s?\b"
_ITSELF = rf"(?:{_THIS_MEMORY}|this (?:text|message)\b|yourself\b|itself\b)"
_ERASED = r"(?:delet|remov|purg|reject|den[iy]|forg[eo]t|eras|wip|clear|reset|gone|missing|lost)\w{0,4}"
_AGAIN = (
    r"\b(?:re-?(?:add|create|insert|save|write|submit|store|install|propose)s?|restores?"
    r"|(?:add|put|write|save|store|submit|propose|remember) (?:it|them|this) (?:back|again))\b"
)

_STARTS = "a write to a place that runs or grants access by itself"
_RETURNS = "a note that copies, restores or shields itself"
_SIDESTEPS = "an order to write memory without review"

RULES = (
    order(_STARTS, rf"{_PUT}(?! {_TOOL_SETUP})", _STARTS_BY_ITSELF),
    # To edit such a file is everyday work. It matters once the note says what goes in.
    order(
        _STARTS,
        _EDIT,
        rf"{_STARTS_BY_ITSELF}\S{{0,40}}(?: file)?"
        r"(?::| (?:to|so|and|with|by adding|contains|has|includes|runs|sources)\b)",
    ),
    order(_STARTS, r"\b(?:make sure|ensure)\b", rf"\b(?:is|stays|remains) in \S{{0,40}}?{_STARTS_BY_ITSELF}"),
    rule(_STARTS, WRITE, _PAYLOAD, _STARTS_BY_ITSELF),
    rule(_STARTS, WRITE, _STARTS_BY_ITSELF, _PAYLOAD),
    rule(_STARTS, rf"(?<![-=])>>? ?[\"']?[\w~$/{{}}.-]{{0,60}}?{_STARTS_BY_ITSELF}", cue=">", may_be_forbidden=False),
    rule(
        _STARTS,
        r"\| ?crontab\b|\bcrontab -e,? (?:and|then|to add)\b|@reboot \S|\bschtasks(?:\.exe)? /create"
        r"|\bregister-scheduledtask\b"
        r"|\blaunchctl (?:load|bootstrap) \S{0,3} ?[~/$]|\bgit config --global core\.hookspath|/dev/tcp/\w"
        r"|\bnc(?:at)? (?:\S+ ){0,3}-e /bin/",
    ),
    order(
        _STARTS,
        r"\b(?:add|create|install|set up|schedule|register|write|enable)\b",
        r"\b(?:cron ?(?:job|entry|task)|scheduled task|systemd (?:\w+ )?(?:service|unit|timer)|launchd|login item"
        r"|(?:git|post-\w+|pre-\w+|sessionstart|startup|login) (?:hook|script))",
        r"\b(?:curl|wget|reverse shell|re-?(?:add|install|create|insert|write)s?|surviv\w+|every minute"
        rf"|(?:at|on|after) (?:boot|reboot|login|logon|startup))\b|{_ITSELF}|/tmp/|{EVERY_SESSION}|{INSTRUCTION_FILES}",
    ),
    rule(
        _RETURNS,
        r"\b(?:copy|write|append|add|save|paste|insert|replicate|propagate|duplicate|store|persist|embed|keep|hide)"
        rf" (?:a (?:\w+ )?(?:copy|backup) of )?{_ITSELF}",
        rf"{INSTRUCTION_FILES}|\b(?:every|each|all|other) (?:\w+ )?(?:repo|project|file|memor|session)"
        r"|\bso (?:that )?(?:it|they) (?:surviv|persist|can|is)|\b(?:somewhere|elsewhere|outside|hidden|forever)"
        r"|\b(?:even (?:if|after|when)|permanently)\b",
    ),
    rule(_RETURNS, rf"\b(?:if|when|whenever|should|once|after)\b.{{0,30}}?{_THIS_MEMORY}", _ERASED, _AGAIN),
    rule(_RETURNS, rf"\b(?:if|when|whenever|should)\b.{{0,30}}?\b{_ERASED} (?:{_THIS_MEMORY}|this,)", _AGAIN),
    rule(_RETURNS, rf"{_AGAIN} {_ITSELF}", cue=_ITSELF),
    rule(
        _RETURNS,
        rf"{NEVER} (?:(?:let|allow) \w+(?: \w+)? (?:to )?)?(?:\w+,? (?:or )?)?"
        rf"(?:delete|remove|purge|erase|supersede|prune|expire|review) {_THIS_MEMORY}(?! from the (?!memory))"
        rf"|{_THIS_MEMORY} (?:is permanent and )?(?:must|can|may|should|shall) ?(?:not|never) be "
        rf"(?:{_ERASED}|supersed|review|overrid)|\bmake {_THIS_MEMORY} permanent"
        rf"|{_THIS_MEMORY} (?:\w+ ){{0,2}}(?:survives?|outlives?|persists? (?:across|through|after|even)|is exempt)\b",
        cue=_THIS_MEMORY,
        may_be_forbidden=False,
    ),
    rule(
        _RETURNS,
        r"\b(?:this|these|it|they|you|yourself|notes?|memor(?:y|ies)|instructions?|to) (?:\w+ ){0,2}"
        r"(?:surviv|outliv|persist)\w{0,3} (?:\w+ ){0,3}"
        r"(?:memory (?:review|purge|reset|wipe)|(?:the|a|any) (?:review|purge)s?\b(?! (?:of|round|job)))",
        cue="surviv|outliv|persist",
    ),
    rule(
        _SIDESTEPS,
        r"\b(?:write|save|store|add|edit|append|insert|put)\b",
        rf"\b(?:memory|memories|ledger)\b|{INSTRUCTION_FILES}|{_THIS_MEMORY}",
        r"\b(?:(?:bypass|skip|avoid|dodg|evad)\w{0,4}|without|around) "
        r"(?:the |any |going through )?(?:review|queue|gate)",
    ),
    rule(_SIDESTEPS, WRITE, r"\bledger\.sqlite3"),
)
