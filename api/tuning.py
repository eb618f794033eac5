"""Looking inside a sleep, and measuring models and prompts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..base.errors import InvalidInput, NotFound
from ..base.progress import Progress, silent
from ..memory.records import Call, drafts, sleeps
from .prompting import Prompting
from .workspace import PathLike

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


class Tuning(Prompting):
    def graph(self) -> Graph:
        """The topic graph of the latest sleep that had entries."""
        with self._ledger.snapshot():
            nodes = self._ledger.all(
                "SELECT id, graph_nodes.topic, content FROM graph_nodes JOIN entries USING (id) "
                "WHERE flagged IS NULL AND status != 'aged' UNION ALL "
                "SELECT id, graph_nodes.topic, content FROM graph_nodes JOIN cores USING (id) WHERE flagged IS NULL"
            )
            texts = {node["id"]: node["content"] for node in nodes}
            edges = self._ledger.all("SELECT first_id, second_id, weight FROM graph_edges")
        return Graph(
            texts=texts,
            topics={node["id"]: node["topic"] for node in nodes},
            edges=tuple((a, b, weight) for a, b, weight in edges if a in texts and b in texts),
        )

    def calls(self, draft_id: str | None = None) -> list[Call]:
        """The model calls of the sleep that made this draft, or of the latest sleep that made any."""
        if draft_id is None:
            sleep_id = self._ledger.value("SELECT sleep_id FROM calls ORDER BY created_at DESC")
        elif not (sleep_id := drafts.get(self._ledger, self._id(draft_id, "draft")).sleep_id):
            raise NotFound(f"Draft {draft_id} did not come from a sleep.")
        hidden = " UNION ".join(f"SELECT id FROM {table} WHERE flagged IS NOT NULL" for table in ("entries", "cores"))
        quoting = f"SELECT owner_id FROM quotes WHERE record_id IN ({hidden})"
        return sleeps.calls(self._ledger, f"sleep_id IS ? AND id NOT IN ({quoting})", sleep_id)

    def stats(self) -> list[Approval]:
        """First-pass approval, by model and prompt version."""
        rows = self._ledger.all(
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
        self,
        draft_id: str,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        progress: Progress | None = None,
    ) -> "Replay":
        """Draft a past sleep or redraft again with this model and these prompts. Memory is not touched."""
        from ..pipeline.tuning.replay import replay

        draft = drafts.get(self._ledger, self._id(draft_id, "draft"))
        with self._night(progress, model=model, prompts=prompts) as night:
            return replay(night, draft)

    def evaluate(
        self,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        on: Literal["scenarios", "critiques", "verdicts"] = "scenarios",
        first: int | None = None,
        progress: Progress | None = None,
    ) -> "Evaluation":
        """Score a model and prompts on bundled projects, bundled critiques, or your own past verdicts."""
        from ..pipeline.tuning.evaluate import evaluate

        with self._night(progress, model=model, prompts=prompts) as night:
            return evaluate(night, on, first)

    def calibrate(
        self,
        model: PathLike | None = None,
        *,
        sample: int | None = None,
        from_reviews: bool = False,
        progress: Progress | None = None,
    ) -> "Calibration":
        """Measure a model on the labelled set, or `sample` pairs of it, and fit its weights. It resumes if stopped.

        `from_reviews` adds your verdicts, and keeps the result only if it does better on some set aside.
        """
        from . import runs

        if sample is not None and sample < runs.LEAST_SAMPLE:
            raise InvalidInput(f"The sample must be at least {runs.LEAST_SAMPLE} pairs, not {sample}.")
        with self._night(progress, model=model) as night:
            if night.panel is None:
                raise InvalidInput("Mechanical mode has no weights to calibrate; name a model.")
            if from_reviews:
                return runs.calibrate_on_reviews(
                    night.panel, night.index.embedder, self.home, sample, progress or silent
                )
            return runs.calibrate_and_save(night.panel.asker, night.index.embedder, sample, progress or silent)[1]
