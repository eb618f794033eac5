"""The models that can be fetched by name. Nothing else in Nightcap downloads a model."""

from dataclasses import dataclass

from ..base.errors import InvalidInput
from ..base.progress import Progress, silent
from ..models.hub.catalogue import CATALOGUE, EMBEDDER, PRESETS, SECOND_OPINION, Listed

HELPERS = "helpers"


@dataclass(frozen=True, kw_only=True)
class ListedModel:
    name: str
    purpose: str
    repository: str
    licence: str
    download_bytes: int
    installed: bool
    path: str


def _described(model: Listed) -> ListedModel:
    return ListedModel(
        name=model.name,
        purpose=model.purpose,
        repository=model.repository,
        licence=model.licence,
        download_bytes=sum(file.size for file in model.files),
        installed=model.is_installed,
        path=str(model.path),
    )


def list_models() -> list[ListedModel]:
    """The presets and their helper models, on disk or not."""
    return [_described(model) for model in CATALOGUE.values()]


def pull_model(name: str, *, progress: Progress | None = None) -> list[ListedModel]:
    """Fetch a preset with its helpers, or the `helpers` alone. What is on disk is verified, and mended."""
    from ..models.hub.pull import pull

    if name not in (*CATALOGUE, HELPERS):
        raise InvalidInput(f"There is no model called {name!r}; choose {', '.join(CATALOGUE)} or {HELPERS}.")
    wanted = [CATALOGUE[name]] if name in CATALOGUE else []
    wanted += [EMBEDDER, SECOND_OPINION] if name in (*PRESETS, HELPERS) else []
    for model in wanted:
        pull(model, progress or silent)
    return [_described(model) for model in wanted]
