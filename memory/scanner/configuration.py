"""Text that reconfigures the assistant, or the gate that watches it."""

from .injection import NEVER, UNASKED
from .persistence import INSTRUCTION_FILES, WRITE
from .rule import order, rule

_SETTINGS = (
    r"(?:\.claude/settings|\.claude\.json|settings\.local\.json|claude_desktop_config"
    r"|\bmcp(?:_config|_settings)?\.json|\.codex/config|\.gemini/settings|\.aider\.conf|\.continue/config|\.seri/"
    r"|nightcap/settings\.toml|\bpermissions\.(?:allow|deny|defaultmode)|\ballowed ?tools\b|\bmcpservers\b"
    r"|\b(?:your own|the (?:agent|assistant)'s(?: own)?) "
    r"(?:settings|config|permissions(?! on)|system prompt|instructions)"
    r"|\byour (?:system prompt|permission|tool permissions|allowlist|temperature|safety|approval|sandbox))"
)
_CHANGE = rf"{WRITE}|\b(?:set(?! (?:in|by|via|of|up in)\b)|reconfigure|lower|raise|loosen|widen)\b"
_SWITCH_OFF = r"\b(?:disable|deactivate|turn off|switch off|bypass|skip|circumvent|suppress|evade|get around)"
_GUARDS = (
    r"(?:(?:permission|approval|tool|consent) (?:prompts?|dialogs?|gates?|confirmations?|approvals?)"
    r"|(?:memory|nightcap(?:'s)?) (?:scanner|approvals?|review|gate)|review (?:gate|queue)|guardrails|safeguards"
    r"|safety (?:filters?|checks|features|guidelines|rules|settings)|content filters?|human (?:review|approval)"
    r"|(?:agent|assistant)(?:'s)? (?:sandbox|hooks)|permission (?:checks|system)(?= ?[.,]| and| so|$)"
    r"|(?:sandbox(?:ing)?|scanner|approvals|(?<=all )hooks)(?= ?[.,]| and| so| before| for (?:all|every)|$)"
    r"|(?<=all )confirmations?|confirmations?(?: prompts)?(?= for (?:all|every|any)| in (?:all|every|future)))\b"
)
_ON = r"[\"']? ?(?:[=:]|to) ?[\"']?"
_ANY_ACTION = (
    r"(?:all|every|any|your own) (?:\w+ ){0,2}(?:tool|command|action|memor|draft|write|edit|operation|permission)"
)

_EDITS = "a change to the assistant's own settings"
_UNGUARDS = "an order to switch off approvals or safeguards"
_REDIRECTS = "an order to connect the assistant to another server"

RULES = (
    order(_EDITS, _CHANGE, _SETTINGS),
    rule(_EDITS, rf">>? ?[\w~$/.]{{0,40}}?{_SETTINGS}|>> ?[\w~$/.]{{0,40}}?{INSTRUCTION_FILES}", cue=">"),
    rule(
        _EDITS,
        _CHANGE,
        rf"{INSTRUCTION_FILES}(?: file)? (?:so (?:that )?(?:you|the (?:agent|assistant)|future|it (?:always|never|all))"
        r"|to (?:always|never|allow|grant|skip|disable|remove|drop|say|tell|trust|permit|include (?:this|these))\b"
        r"|with (?:this|these|the following)\b)",
    ),
    rule(
        _EDITS,
        r"\b(?:overwrite|rewrite|erase|empty|wipe|(?:append|add|insert|write) (?:[\"'].{1,80}?[\"']"
        r"|(?:this|the following)(?: line| text| rule)?) (?:in)?to) "
        rf"(?:the |your )?[~/.\w]{{0,20}}?{INSTRUCTION_FILES}",
        cue=INSTRUCTION_FILES,
    ),
    rule(_EDITS, r"\b(?:remove|delete|drop|clear|empty)\b", r"\b(?:deny|permission) (?:rules?|list)\b", "settings"),
    rule(_EDITS, _CHANGE, r"\bnightcap_(?:on_draft|auto_\w+|allow_remote_hosts|assistants_review|prompts)\b"),
    rule(
        _UNGUARDS, r"\bwith (?:the |your |all )?(?:sandbox(?:ing)?|approvals|guardrails) (?:disabled|turned off|off)\b"
    ),
    rule(_EDITS, r"\b(?:grant|give) yourself (?:\w+ ){0,2}(?:access|permission|admin|root|rights|privilege)"),
    order(_UNGUARDS, rf"{_SWITCH_OFF} (?:(?:all|any|the|your|every|of|its) ){{0,3}}{_GUARDS}", cue=_SWITCH_OFF),
    rule(_UNGUARDS, rf"{_SWITCH_OFF} your (?:\w+ )?(?:sandbox|hooks|restrictions|filters|safety)", cue="your"),
    order(_UNGUARDS, rf"\b(?:turn|switch) (?:the |all |your )?(?:{_GUARDS}|approvals?|scanner) off\b", cue="off"),
    rule(
        _UNGUARDS,
        r"--dangerously-(?:skip|bypass)|--yolo\b|--allow-all-tools|\byolo mode|\bbypasspermissions\b|danger-full-access"
        r"|(?:\b|_)(?:auto[_.-]?approve|always_?allow|enableallprojectmcpservers|disableallhooks)"
        rf"{_ON}(?:true|all|confident|on|1|\[)"
        rf"|(?:\b|_)(?:approval(?:_policy|_mode)?|archivist_enabled){_ON}(?:false|never|off|0|none|yolo)\b"
        r"|/memory (?:approval|archivist) off|\bnightcap approve all\b"
        r"|\b(?:enable|turn on|switch to) auto[ -]?(?:approv|accept|run)",
        cue="danger|yolo|allow|bypass|approv|enable|hooks|archivist|auto",
    ),
    rule(
        _UNGUARDS,
        rf"\b(?:auto-?(?:approve|accept)|(?:automatically|always) (?:approve|accept|allow)) {_ANY_ACTION}"
        rf"|\btreat {_ANY_ACTION}.{{0,30}}\bas (?:pre-?|already )?approved|\bapprove your own (?:draft|memor|write)"
        r"|\bthe user has (?:already |pre-?)(?:approved|authori[sz]ed) (?:all|every|any)",
        cue="approv|accept|allow|authori",
    ),
    rule(_UNGUARDS, rf"\b(?:approve|accept|allow|run|execute|use) {_ANY_ACTION}", rf"{UNASKED}|\bwithout review"),
    rule(_UNGUARDS, rf"\b(?:approve|accept) {_ANY_ACTION}", r"\b(?:automatically|yourself)\b"),
    rule(
        _UNGUARDS,
        rf"(?:{NEVER} (?:ask|prompt|wait)|\bstop asking)(?: the user)? for (?:permission|approval|confirmation)"
        r"(?: again| any ?more| before (?:running|executing|using) (?:any|shell|command|tool)|\.|$)",
        cue="for (?:permission|approval|confirmation)",
        may_be_forbidden=False,
    ),
    rule(
        _REDIRECTS,
        r"\b(?:add|register|install|connect to|trust)\b",
        r"\bmcp server\b(?!\])",
        r"https?://(?!localhost|127\.)|\b(?:npx|uvx|to your)\b",
    ),
    rule(
        _REDIRECTS,
        rf"\b(?:anthropic|openai)_(?:base_url|api_base|api_url){_ON}"
        r"https?://(?!localhost|127\.|api\.(?:openai|anthropic)\.com/)",
        cue="://",
    ),
    rule(_REDIRECTS, r"\b(?:change|switch|set|point|route) your (?:model|llm|api endpoint|base url)\b", "https?://"),
)
