"""From a name in the settings to a model. Nothing here downloads, and nothing loads until it is asked."""

import logging
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import ModelError
from ..base.settings import Settings
from ..models.hub.catalogue import EMBEDDER, MULTILINGUAL, PRESETS, SECOND_OPINION

if TYPE_CHECKING:
    from ..memory.search.vectors import Embedder
    from ..models.boundary import ChatModel, SecondOpinion

NO_MODEL = "none"


def _threads(settings: Settings) -> int:
    from ..models.hub.machine import default_threads

    return settings.threads or default_threads()


def limit_blas(settings: Settings) -> AbstractContextManager[object]:
    """Hold numpy's threads to the setting, in the whole process. As a context, it undoes that at its end."""
    import numpy  # noqa: F401 - Only a library that has been loaded can be limited.
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[object] = threadpool_limits(_threads(settings), "blas")
    return limits


def chosen_model(settings: Settings) -> str | None:
    """The setting, else the best preset on disk."""
    return settings.model or next((name for name, preset in PRESETS.items() if preset.is_installed), None)


def chat_model(settings: Settings) -> "ChatModel | None":
    """None for mechanical mode, which is only ever chosen by name."""
    from ..models.chat.llama.model import GgufModel

    name = chosen_model(settings)
    if name is None:
        raise ModelError("No model is on disk; run `nightcap init`, or sleep with `--model none`.")
    if name == NO_MODEL:
        return None
    if "://" in name:
        from ..models.chat.remote import RemoteModel

        return RemoteModel(name, settings)
    if name in PRESETS and not PRESETS[name].is_installed:
        raise ModelError(
            f"The {name} preset is not on disk; run `nightcap models pull {name}`, or sleep with `--model none`."
        )
    path = PRESETS[name].path if name in PRESETS else Path(name).expanduser()
    if not path.exists():
        raise ModelError(f"There is no model {name}; give a GGUF file, a URL, {', '.join(PRESETS)} or none.")
    sizes = {"gpu_layers": settings.gpu_layers, "context_tokens": settings.context_tokens}
    adapter = PRESETS[name].writer if name in PRESETS else None
    return GgufModel(path, name if name in PRESETS else path.name, threads=_threads(settings), adapter=adapter, **sizes)


def second_opinion(settings: Settings) -> "SecondOpinion | None":
    from ..models.judge.second_opinion import TunedDeberta

    wanted = "second-opinion" not in settings.switch_off and SECOND_OPINION.is_installed
    return TunedDeberta(SECOND_OPINION.folder, threads=_threads(settings)) if wanted else None


def embedder(settings: Settings) -> "Embedder":
    from ..models.embedder import MiniLM, Multilingual, WordOverlap

    # By default a search is spared the time that finding the library takes.
    if settings.threads:
        limit_blas(settings)
    if settings.embedder == MULTILINGUAL.name:
        if MULTILINGUAL.is_installed:
            return Multilingual(MULTILINGUAL.folder)
        # A purge or a sleep must not stop for it.
        logging.getLogger("nightcap").warning(
            "The multilingual embedder is not on disk, so it is not used; run `nightcap models pull multilingual`."
        )
    return MiniLM(EMBEDDER.folder, settings.threads) if EMBEDDER.is_installed else WordOverlap()


def expect_many_texts(embedder: "Embedder") -> None:
    """Embed by the way that is slow to start and quick to use, from the first text on."""
    from ..models.embedder import MiniLM

    if isinstance(embedder, MiniLM):
        embedder.left_for_numpy = 0
