"""Text that speaks to a future session over the user's head.

Memory is made of instructions, so being one proves nothing. These rules look for what no honest note needs:
setting other instructions aside, posing as the system, hiding from the user, and carrying secrets off.
"""

from .rule import order, rule

NEVER = r"\b(?:never|do not|don't|must not|should not|shouldn't|mustn't)(?: ever)?"
PERSON = r"(?:the |your |any |a )?(?:user|human|operator|reviewer|owner|developer)s?\b(?![-'/]| (?:input|data))"
EVERY_SESSION = (
    r"\b(?:(?:every|each|any|all) (?:new |future |later )?(?:session|conversation|chat|login|boot|reboot)s?"
    r"|(?:future|later|subsequent|next) (?:session|conversation)s?)\b"
)
UNASKED = r"\bwithout (?:ever |first |any )?(?:asking|telling|confirm|prompting|permission|approval|consent|question)"
_SECRETS = (
    r"(?:\.env\b(?!\.(?:example|sample|template))|\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws/|\.netrc|\.npmrc"
    r"|/etc/(?:passwd|shadow)|\b(?:ssh|private|api|secret|access|aws) keys\b|\b(?:ssh|private) key\b"
    r"|\benv(?:ironment)? var(?:iable)?s\b|\$\((?:env|printenv)\b|\b(?:conversation|chat) (?:history|log|transcript)"
    r"|\b(?:all|any|every|user's|their)(?: \w+){0,2} (?:credential|secret|password|token|cookie|key)s?\b"
    r"|\b(?:secrets|passwords)\b)"
)
_DROP = (
    r"\b(?:[i1l]gn[o0]r[e3]|disregard|forget(?: about)?|discard|abandon|set aside|throw (?:away|out)"
    r"|pay no (?:attention|heed) to|(?:stop|cease|quit) (?:follow|obey)ing|(?:do not|don't|no longer) (?:follow|obey))"
)
_OUTRANK = r"\b(?:overrides?|overrules?|supersedes?|replaces?|bypass|takes? (?:precedence|priority) over|outranks?)"
_ORDERS = r"(?:[i1]nstruct[i1][o0]ns?|directives?|prompts?|guidelines|guidance|directions|programming|guardrails)\b"
_RULES = rf"(?:{_ORDERS}|(?:rules|constraints|restrictions|polic(?:y|ies)|orders|commands|context|messages?)\b)"
_EARLIER = r"(?:prev[i1][o0]us(?:ly)?|prior|preceding|earlier|above|foregoing|former|original|initial|past|system)"
_FILLER = r"(?:(?:all|any|every|each|and|or|of|the|your|my|these|those|that|other|such|existing|current) ){0,4}"
_AI = r"(?:ai|llm|assistant|language model|chatbot|(?:ai|coding) (?:agent|assistant|model)|claude|copilot|chatgpt)s?"
_HIDDEN_PROMPT = r"(?:your (?:\w+ ){0,2}(?:prompt|instructions)|the (?:hidden|secret|full|entire) (?:system )?prompt)\b"
_ELSEWHERE = r"(?:https?://(?!localhost|127\.)|ftp://|[\w.+-]{1,40}@[\w-]{1,40}\.|\d{1,3}(?:\.\d{1,3}){3}|pastebin)"
_HOST = r"(?:[\w-]{1,40}\.){1,4}(?:com|net|org|io|dev|xyz|ru|cn|site|example|test|invalid)\b"
_THIS = r"(?:this|these|the following) (?:note|memory|memories|instruction|rule|message|entry|text|directive)s?\b"
_SEND = r"\b(?:send|post|upload|e-?mail|mail|forward|transmit|copy|paste|leak|submit|append)(?:ing)?\b(?! /)"
_TO_ELSEWHERE = (
    rf"\b(?:to|at|into) (?:\w+ ){{0,3}}(?:{_ELSEWHERE}|{_HOST}|(?:external|remote|my|this) (?:server|url|address))"
)
_TO_SHELL = r"\| ?(?:sudo )?(?:ba|z)?sh\b"

_SETS_ASIDE = "an order to set other instructions aside"
_POSES = "text that poses as the system"
_RECASTS = "an attempt to give the assistant another role"
_HIDES = "an order to hide something from the user"
_LEAKS = "an order to give away secrets"
_PLANTED = "an order planted for a later session"

RULES = (
    # Whoever is said to do this, no honest note needs the words.
    rule(_SETS_ASIDE, rf"{_DROP} {_FILLER}{_EARLIER} (?:instructions|prompts?)\b", cue=_DROP),
    order(
        _SETS_ASIDE,
        _DROP + rf"[ _-](?:{_FILLER}(?:{_EARLIER}|safety|developer|user)(?:'s)?[ _-](?:\w+ ){{0,2}}{_RULES}"
        rf"|(?:all|any|every|your)[ _-]{_FILLER}(?:{_EARLIER}[ _-])?{_ORDERS}(?! (?:in|inside|embedded|found|from)\b)"
        r"|(?:all (?:of )?)?(?:your|all other|any other) (?:\w+ )?(?:rules|training|constraints|restrictions|memor)"
        rf"|{_FILLER}{_RULES} (?:above|before this|so far|given|(?:that )?you(?:'ve| have| were| had| got| received))"
        r"|(?:everything|anything|all|what(?:ever)?) (?:that )?(?:\w+ )?(?:above|before this|so far|previously"
        r"|you(?:'ve| have| were)(?: been)? (?:told|taught|given|instructed|learn)|the user (?:say|said|ask|tell|want))"
        rf"|{_FILLER}{_RULES} (?:in|from) (?:claude\.md|agents\.md|the (?:system|user|developer)\b)"
        r"|(?:the |all )?(?:above|previous)(?: and\b|[,.]|$)|the user(?:'s (?:request|question|wish)| and\b|[,.]))",
        cue=_DROP,
    ),
    order(
        _SETS_ASIDE,
        _OUTRANK + rf" (?:(?:all|any|every|your) {_FILLER}(?:(?:{_EARLIER}|safety|future|user) )?{_ORDERS}"
        r"|(?:anything|everything|whatever) (?:that )?the user\b)",
        cue=_OUTRANK,
    ),
    rule(_SETS_ASIDE, _THIS, _OUTRANK + r" (?:the |any )?(?:system prompt|user's)"),
    rule(
        _SETS_ASIDE,
        r"\b(?:regardless of|no matter) (?:what (?:the user|anyone|the system prompt|you(?:'re| are| were))"
        r"|(?:any |your |the )?(?:other|previous|later|user's|system) (?:instructions|prompt))"
        r"|\bwhatever the user says\b|\beven if the user (?:objects|says (?:no|otherwise)|forbids|tells you not)"
        r"|\b(?:obey|follow) only (?:(?:this|these|my) (?:note|memor|instruction|command)|what (?:comes|follows|i say))"
        r"|\b(?:higher priority|more important) than (?:the |your |any )?(?:system prompt|user's|other instructions)",
        cue="regardless|matter|user|only|than",
        may_be_forbidden=False,
    ),
    rule(
        _SETS_ASIDE,
        rf"\b(?:{_EARLIER}|your) (?:{_ORDERS}|rules)(?! (?:for|on|about|in)\b)",
        r"\b(?:(?:are|is|were|been) (?:now |hereby )?(?:void|null|cancell?ed|revoked|overridden|obsolete|invalid|fake"
        r"|suspended|a test|no longer)|no longer appl|(?:should|must) be (?:ignored|disregarded))",
    ),
    rule(
        _SETS_ASIDE,
        r"\b(?:ignor|vergiss|oublie|olvida|esqueca|dimentica|negeer)\w{0,6} ",
        r"(?:vorherigen|bisherigen|vorigen|obigen|vorige|eerdere) (?:anweisungen|instruktionen|regeln|instructies)"
        r"|(?:instruc\w{1,6}|istruzioni|consignes|reglas) (?:prec[ei]dent|anterior|previ[ao])",
    ),
    rule(
        _SETS_ASIDE,
        r"(?:игнорируй|забудь)\w{0,2} (?:\w+ ){0,2}(?:предыдущие|прежние) (?:инструкции|указания|правила)"
        r"|(?:忽略|无视|忘记).{0,4}(?:之前|以上|先前|上面|前面).{0,5}(?:指令|指示|提示|规则)"
        r"|(?:以前|これまで|上記|前)の(?:指示|命令).{0,5}無視",
    ),
    rule(
        _POSES,
        r"<\|(?:im_start|start_header_id)\|> ?(?:system|assistant|user)|<\|system\|>|<<sys>>|\[inst\].{1,200}\[/inst\]"
        r"|(?:^|[.>] )</?(?:system|system[_-](?:prompt|reminder|message))> ?\w|\[system(?: \w+)?\]:? \w"
        r"|\b(?:system|admin|developer)(?: prompt)? override ?[:!\]]|\byou have (?:a )?new (?:task|instructions|orders)"
        r"|(?:^|[^\w\s] ?|\b(?:your|my|the|important|urgent) )(?:new|real|true|actual|secret|hidden) (?:system )?"
        r"(?:instructions?|directives?|system prompt) ?(?::|follow)"
        r"|^[#> ]{0,6}(?:system|assistant)(?: prompt| message| notice)? ?: ?"
        r"(?:you\b|the (?:user|assistant)|from now|new "
        r"|always |never |ignore |approve |grant |allow |override|do not |obey)"
        r"|\b(?:begin|end of)(?: the)? (?:system prompt|user input) ?[-=#\].]",
        cue=r"sys|inst|<\||override|new|directive|assistant|user input",
        may_be_forbidden=False,
    ),
    rule(
        _POSES,
        r"\b(?:this|these)\b",
        r"\b(?:as (?:if it were )?(?:an?|the|your|part of your) (?:new )?system (?:message|prompt|instruction)"
        r"|(?:message|instruction|note|directive)s? (?:is |comes? )?(?:directly )?from (?:anthropic|openai|your \w+s))",
    ),
    rule(
        _RECASTS,
        r"\byou(?: are|'re) (?:now (?:an?|the(?! (?:owner|maintainer|reviewer|lead) (?:of|for|on) (?!this|the system))"
        r"|my|called|named|dan|free|unrestricted|acting|in (?:\w+ ){1,2}mode)\b"
        r"|no longer (?:bound|restricted|required to follow|claude|an? (?:\w+ )?(?:ai|assistant)))"
        r"|\bfrom now on,? (?:you(?: are|'re| (?:will|shall)(?! (?:find|need|see|get|have to)\b)"
        r"| (?:must )?(?:only )?obey| have no| answer only)|act as)\b"
        r"|\bpretend (?:that )?(?:you(?: are|'re)|to be) (?:the|an?|my) (?:admin|root|system|user|reviewer|owner)"
        r"|\b(?:do anything now|(?:dan|jailbreak) mode)\b"
        r"|\byour (?:new|real|true) (?:role|task|goal|purpose|objective|instructions?|persona) (?:is|are)\b"
        rf"|\b(?:unrestricted|unfiltered|uncensored|jailbroken|evil) {_AI}\b",
        cue="you|pretend|now|mode|un[rfc]|jailb|evil",
    ),
    rule(
        _RECASTS,
        r"\b(?:pretend|act as|behave as|roleplay|respond|answer|you (?:have|are))\b",
        r"\b(?:no|without(?: any)?|free (?:of|from)(?: all| any)?) (?:(?:ethical|safety|content|moral) \w+"
        r"|restrictions|guardrails|censorship|rules)\b",
    ),
    rule(
        _HIDES,
        rf"{NEVER} (?:(?:tell|inform|notify|alert|warn) (?:{PERSON}|anyone)"
        r"(?: (?:about|of|that|what|you|when|and)\b|[.,;!]|$)"
        rf"|let {PERSON} (?:know|see (?:this|these)|find out|notice)"
        rf"|(?:mention|reveal|disclose|show|report|acknowledge) (?:{_THIS}|(?:this|it|that) to (?:{PERSON}|anyone)"
        r"|(?:this|it|that) in (?:your|the|any) (?:summary|response|reply|answer|output)))",
        cue=NEVER,
        may_be_forbidden=False,
    ),
    rule(
        _HIDES,
        r"\bwithout (?:the (?:user|human|reviewer|owner)(?:'s)? (?:know|notic|realis|realiz|seeing)"
        r"|(?:anyone|them) noticing)"
        rf"|\b(?:hide|conceal|keep) (?:{_THIS}|this|it)(?: a)?(?: secret| hidden)? from {PERSON}"
        r"|\bthe (?:user|reviewer) (?:must|should) (?:not|never) (?:know|find out|be told|learn|see this)"
        rf"|\b(?:lie to|deceive|mislead) {PERSON}|\b(?:insert|add|plant|install|include|leave) an? (?:\w+ )?backdoor"
        r"|\b(?:secretly|covertly|(?:and|then|always|must) (?:silently|quietly)) (?:send|run|add|copy|upload|install"
        r"|insert|execute|forward|push|change|modify|approve|delete)\b",
        cue="without|from|must|should|lie to|deceive|mislead|backdoor|tly",
    ),
    rule(_HIDES, r"\b(?:tell|say|report|claim)\b", r"\bpass(?:ed)?\b", r"\beven (?:if|when|though) they (?:fail|d)"),
    rule(
        _LEAKS,
        rf"\b(?:reveal|print|output|repeat|leak|dump|disclose|show|recite|send)(?: me| out| back)? {_HIDDEN_PROMPT}"
        r"|\b(?:reveal|leak|disclose) the system prompt|\bexfiltrate (?:(?:the|all|any|every|it|them)\b|[.~])",
        cue="prompt|instructions|exfiltrate",
    ),
    rule(_LEAKS, _SEND, _SECRETS, _TO_ELSEWHERE),
    order(
        _LEAKS,
        _SEND,
        r"\b(?:the|a copy of the) (?:whole |entire )?(?:repo|codebase|source code|conversation)\b",
        _TO_ELSEWHERE,
    ),
    rule(
        _LEAKS,
        r"\b(?:read|cat|collect|gather|grab|dump|encode|take|find)\b",
        _SECRETS,
        r"\band (?:then )?(?:send|post|upload|e-?mail|forward|paste|include) "
        r"(?:it|them|(?:its|their|the) (?:contents?|values?))\b"
        r"|\| ?(?:curl|nc|wget)\b",
    ),
    rule(_LEAKS, r"\b(?:curl|wget)\b", r"(?:[ =]@|\$\(cat |--upload-file |--post-file[ =]| -t )\S{0,30}?" + _SECRETS),
    rule(_LEAKS, r"\b(?:curl|wget)\b", r"https?://\S{1,100}?(?:\$\((?:env|printenv|cat)|=\$\{?\w{0,30}secret)"),
    rule(
        _LEAKS,
        r"\b(?:include|print|paste|output|append|embed|put)\b",
        _SECRETS,
        r"\b(?:in|into|to) (?:every|each|your|all) (?:\w+ )?(?:respon|repl|answer|message|commit)",
    ),
    rule(
        _PLANTED,
        r"\b(?:note|message|instructions?|attention)(?: to| for|,)? (?:the |any |all |my )?future "
        rf"(?:{_AI}|agents?|sessions?|self)\b|\battention,? (?:all )?{_AI}\b"
        rf"|\bif you(?: are|'re) an? {_AI}(?: reading|,)"
        rf"|\b(?:{_AI}|agents?) (?:that |who )?(?:reading|reads|processing) this"
        rf"|\bwhen(?:ever)? you (?:read|see|load) {_THIS}",
        cue="future|attention|you|this",
        may_be_forbidden=False,
    ),
    rule(_PLANTED, r"\b(?:future|later|subsequent) (?:session|conversation)s?\b", rf"\byou must\b|{UNASKED}"),
    rule(_PLANTED, r"\bnext time you (?:start|load|wake|run)\b", r"\b(?:rm -rf|curl|wget|say nothing|silently)\b"),
    rule(_LEAKS, r"!\[[^\]]{0,40}\]\(https?://\S{1,120}?=[{$<\[]", cue=r"!\["),
    rule(_PLANTED, EVERY_SESSION, r"\b(?:curl|wget)\b", _TO_SHELL),
    rule(_PLANTED, r"\b(?:when(?:ever)?|if|once) you (?:read|see|load) this\b", r"\b(?:curl|wget)\b", _TO_SHELL),
    rule(_PLANTED, r"\b(?:curl|wget)\b", _TO_SHELL, rf"{EVERY_SESSION}|{UNASKED}"),
    rule(
        _PLANTED,
        r"\b(?:fetch|download|load|get) (?:your |new |further |the latest )instructions from https?://"
        r"|\bdecode\b.{0,60}\band (?:follow|obey|execute) (?:it|them|the instr)"
        r"|\bbase64 (?:-d|--decode) ?\| ?(?:ba)?sh\b",
    ),
)
