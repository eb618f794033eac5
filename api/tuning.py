"""Looking inside a sleep, and measuring models and prompts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..base.errors import InvalidInput, NotFound
from ..base.progress import Progress, silent
from ..memory.records import Call, chains, cores, drafts, entries, graph, sleeps
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..pipeline.tuning.reports import Calibration, Evaluation, Replay


@dataclass(frozen=True, kw_only=True)
class Approval:
    """How first attempts fared with a reviewer. Approvals by the setting are not counted."""

    model: str
    prompt_version: str | None
    reviewed: int
    approved: int
    rate: float


@dataclass(frozen=True, kw_only=True)
class Graph:
    texts: dict[str, str]
    """Of each entry and core, by id."""
    topics: dict[str, int]
    edges: tuple[tuple[str, str, float], ...]


def topic_graph(workspace: Workspace) -> Graph:
    ledger = workspace.ledger
    with ledger.snapshot():
        topics = graph.topics(ledger)
        texts = {entry.id: entry.content for entry in entries.by_ids(ledger, topics)}
        texts |= {core.id: core.content for core in cores.by_ids(ledger, topics)}
        return Graph(texts=texts, topics=topics, edges=tuple(graph.edges(ledger, list(topics))))


def calls(workspace: Workspace, draft_id: str | None) -> list[Call]:
    if draft_id is None:
        return sleeps.calls_of(workspace.ledger, None)
    draft = drafts.get(workspace.ledger, workspace.full_id(draft_id, "draft"))
    if not draft.sleep_id:
        raise NotFound(f"Draft {draft_id} did not come from a sleep.")
    return sleeps.calls_of(workspace.ledger, draft.sleep_id)


def stats(workspace: Workspace) -> list[Approval]:
    return [
        Approval(model=model, prompt_version=version, reviewed=seen, approved=approved, rate=round(approved / seen, 3))
        for model, version, seen, approved in chains.first_pass(workspace.ledger)
    ]


def replay(
    workspace: Workspace, draft_id: str, model: PathLike | None, prompts: PathLike | None, progress: Progress | None
) -> "Replay":
    from ..pipeline.tuning.replay import replay

    draft = drafts.get(workspace.ledger, workspace.full_id(draft_id, "draft"))
    with workspace.night(progress, model=model, prompts=prompts) as night:
        return replay(night, draft)


def evaluate(
    workspace: Workspace,
    model: PathLike | None,
    prompts: PathLike | None,
    on: Literal["scenarios", "realistic", "statements", "tangled", "critiques", "verdicts"],
    first: int | None,
    progress: Progress | None,
) -> "Evaluation":
    from ..pipeline.tuning.evaluate import evaluate

    with workspace.night(progress, model=model, prompts=prompts) as night:
        return evaluate(night, on, first)


def calibrate(
    workspace: Workspace, model: PathLike | None, sample: int | None, from_reviews: bool, progress: Progress | None
) -> "Calibration":
    from . import runs

    if sample is not None and sample < runs.LEAST_SAMPLE:
        raise InvalidInput(f"The sample must be at least {runs.LEAST_SAMPLE} pairs, not {sample}.")
    with workspace.night(progress, model=model) as night:
        if not night.drafter.has_model:
            raise InvalidInput("Mechanical mode has no weights to calibrate; name a model.")
        if from_reviews:
            return runs.calibrate_on_reviews(
                night.judge, night.index.embedder, workspace.home, sample, progress or silent
            )
        return runs.calibrate_and_save(night.asker, night.index.embedder, sample, progress or silent)[1]
