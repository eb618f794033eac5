"""What a request may say, under the field names that Seren's clients use. Unknown fields are ignored."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ..auth import MAX_BODY_BYTES

Writer = Literal["user", "assistant", "consolidator", "agent", "brief"]
WireKind = Literal["new_core", "attach", "supersede", "verbatim", "retell", "age_out"]
Id = Annotated[str, Field(pattern=r"^[^\s/\x00-\x1f\x7f-\x9f]{1,200}$")]
Seconds = Annotated[float, Field(ge=0, le=3e10, description="Unix seconds.")]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
WritingScope = Annotated[
    str | None,
    Field(
        pattern=r"^(user|global|project(:.+)?)$",
        description="user (about the person), global (true in every project) or project (the default in one).",
    ),
]
ReadingScope = Annotated[
    str | None,
    Field(
        pattern=r"^(user|global|all|project(:.+)?)$",
        description="user, global, project or all. By default the project, global and user.",
    ),
]
Project = Annotated[
    str | None, Field(max_length=4096, description="A project's name, id or absolute folder, if not the server's own.")
]


class Body(BaseModel):
    # A length limit also has pydantic refuse half a surrogate pair, which could be neither stored nor sent back.
    model_config = ConfigDict(str_max_length=MAX_BODY_BYTES)


class Creation(Body):
    id: Id | None = Field(default=None, description="Repeating an id keeps the first record, so a retry is safe.")
    scope: WritingScope = None
    project: Project = None


class Short(Creation):
    content: str
    topic: str | None = None
    source: Writer = "assistant"
    ts: Seconds | None = None
    pinned: bool = False
    extra: dict[str, Any] = {}


class Near(Creation):
    intent: str
    topic: str | None = None
    trigger_type: Literal["time", "event", "always"] = "time"
    trigger_value: str | None = None
    expires_at: Seconds | None = None
    source: Writer = "assistant"
    extra: dict[str, Any] = {}


class Brief(Creation):
    summary: str
    promote_hints: list[str] = []
    noise_hints: list[str] = []
    completed_intents: list[str] = Field(default=[], description="Open intents, each by its id or its words.")


class Consumption(Body):
    draft_id: Id | None = None


class Search(Body):
    query: str
    n_results: int = Field(default=5, ge=1, le=50)
    include_short: bool = True
    include_near: bool = True
    include_long: bool = True
    include_superseded: bool = False
    with_surroundings: bool = False
    since: str | None = None
    until: str | None = None
    topic: str | None = None
    as_of: str | None = None
    scope: ReadingScope = None
    project: Project = None


class Reason(Body):
    reason: str = Field(default="", description="Required. It stays in the tombstone, so it must not quote the record.")


class Tidy(Body):
    age_out: bool = True
    near: bool = True
    sweep: bool = True
    purge: bool = False


class Operation(Body):
    kind: WireKind
    content: str = ""
    topic: str | None = None
    rationale: str | None = None
    source_short_ids: list[str] = []
    left_short_ids: list[Id] = []
    evidence_count: Count = 1
    target_core_id: str | None = None
    target_op: int | None = None
    restated_content: str | None = None
    also_target_core_ids: list[str] = []
    contradicts: str | None = None
    redraft_of: Count | None = None


class Draft(Creation):
    operations: list[Operation] = Field(default=[], max_length=1000)
    summary: str = ""
    cluster_id: Id | None = None
    attempt: int = Field(default=1, ge=1, le=1000)
    terminal: bool = False
    previous_draft_ids: list[Id] = []
    brief_id_used: Id | None = None
    source: Writer = "consolidator"
    extra: dict[str, Any] = {}


class Decision(Body):
    op: int = Field(description="The operation's index.")
    verdict: str = Field(description="approve or deny.")
    critique: str | None = Field(default=None, description="Required to deny: what is wrong, and what would be right.")
    note: str | None = None
    restate: bool | None = Field(
        default=None,
        description="For an attach with restated_content: false keeps the core's words; true forces the new ones.",
    )
    edited_content: str | None = Field(default=None, description="Terminal attempt only, as are the next three.")
    edited_kind: str | None = Field(default=None, description="new_core, attach, supersede or verbatim.")
    edited_target_core_id: str | None = None
    edited_restated_content: str | None = Field(default=None, description="New words for the core of an attach.")
    edited_source_short_ids: list[str] | None = Field(default=None, description="The entries to cite instead.")


class HttpDecision(Decision):
    edited_also_core_ids: list[str] | None = Field(default=None, description="Refused unless empty.")
    link_satellite_ids: list[str] | None = Field(default=None, description="Refused unless empty.")


class Review(Body):
    decisions: list[HttpDecision] = []
    note: str | None = None
