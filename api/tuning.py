"""Looking inside a sleep, and measuring models and prompts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..base.errors import InvalidInput, NotFound
from ..base.progress import Progress, silent
from ..memory.records import Call, drafts, sleeps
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


def graph(workspace: Workspace) -> Graph:
    with workspace.ledger.snapshot():
        nodes = workspace.ledger.all(
            "SELECT id, graph_nodes.topic, content FROM graph_nodes JOIN entries USING (id) "
            "WHERE flagged IS NULL AND status != 'aged' UNION ALL "
            "SELECT id, graph_nodes.topic, content FROM graph_nodes JOIN cores USING (id) WHERE flagged IS NULL"
        )
        texts = {node["id"]: node["content"] for node in nodes}
        edges = workspace.ledger.all("SELECT first_id, second_id, weight FROM graph_edges")
    return Graph(
        texts=texts,
        topics={node["id"]: node["topic"] for node in nodes},
        edges=tuple((a, b, weight) for a, b, weight in edges if a in texts and b in texts),
    )


def calls(workspace: Workspace, draft_id: str | None) -> list[Call]:
    if draft_id is None:
        sleep_id = workspace.ledger.value("SELECT sleep_id FROM calls ORDER BY created_at DESC")
    elif not (sleep_id := drafts.get(workspace.ledger, workspace.full_id(draft_id, "draft")).sleep_id):
        raise NotFound(f"Draft {draft_id} did not come from a sleep.")
    hidden = " UNION ".join(f"SELECT id FROM {table} WHERE flagged IS NOT NULL" for table in ("entries", "cores"))
    quoting = f"SELECT owner_id FROM quotes WHERE record_id IN ({hidden})"
    return sleeps.calls(workspace.ledger, f"sleep_id IS ? AND id NOT IN ({quoting})", sleep_id)


def stats(workspace: Workspace) -> list[Approval]:
    rows = workspace.ledger.all(
        "SELECT model, prompt_version, count(*), sum(status = 'approved' AND before_edit = '{}') "
        "FROM operations JOIN drafts ON drafts.id = draft_id WHERE attempt = 1 AND model IS NOT NULL "
        "AND decided_by = 'reviewer' GROUP BY model, prompt_version ORDER BY min(operations.rowid)"
    )
    return [
        Approval(
            model=model, prompt_version=version, reviewed=total, approved=approved, rate=round(approved / total, 3)
        )
        for model, version, total, approved in rows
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
    on: Literal["scenarios", "critiques", "verdicts"],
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
        if night.panel is None:
            raise InvalidInput("Mechanical mode has no weights to calibrate; name a model.")
        if from_reviews:
            return runs.calibrate_on_reviews(
                night.panel, night.index.embedder, workspace.home, sample, progress or silent
            )
        return runs.calibrate_and_save(night.panel.asker, night.index.embedder, sample, progress or silent)[1]
