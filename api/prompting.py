"""The prompt templates, and a user's own versions of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import InvalidInput, PromptError, Refused
from ..base.files import write_text
from ..base.settings import Settings, save_setting
from ..models.hub.catalogue import TRAINED
from .workspace import PathLike, Workspace


@dataclass(frozen=True, kw_only=True)
class Template:
    name: str
    path: str
    version: str
    overridden: bool
    variables: tuple[str, ...]
    text: str
    used: bool
    """Whether the chosen model and settings ever put it to use."""


def _unused(settings: Settings, names: Iterable[str]) -> set[str]:
    from . import loading

    model = loading.chosen_model(settings)
    if model == loading.NO_MODEL:
        return set(names)
    unused = set() if settings.explain_all else {"reason"}
    has_opinion = "second-opinion" not in settings.switch_off
    if has_opinion:
        unused.add("repair")
    # A preset that was trained to write is not asked for its vote beside the second opinion.
    if "vote" in settings.switch_off or (has_opinion and model in (*TRAINED, None)):
        unused |= {"judge", "triage"}
    if "wording" in settings.switch_off:
        unused |= {"word", "revise", "redraft", "shorten", "merge", "reason"}
    if not settings.archivist:
        unused |= {"learn", "skill"}
    return unused


def templates(workspace: Workspace, folder: PathLike | None) -> list[Template]:
    from ..prompts.loader import SAMPLES
    from .runs import prompts_of

    settings = workspace.settings_with(prompts=folder)
    prompts = prompts_of(settings)
    unused = _unused(settings, SAMPLES)
    return [
        Template(
            name=name,
            path=str(file.path),
            version=file.version,
            overridden=prompts.is_overridden(name),
            variables=tuple(SAMPLES[name][0]),
            text=file.text,
            used=name not in unused,
        )
        for name, file in prompts.files.items()
    ]


def copy_templates(workspace: Workspace, folder: PathLike, names: Sequence[str]) -> list[Path]:
    from ..prompts.loader import Prompts

    bundled = Prompts().files
    unknown = [name for name in names if name not in bundled]
    if unknown:
        raise InvalidInput(f"There is no template called {unknown[0]!r}; choose among {', '.join(bundled)}.")
    copies = {name: Path(folder).expanduser() / bundled[name].path.name for name in names or bundled}
    taken = [path for path in copies.values() if path.exists()]
    if taken:
        raise Refused(f"{taken[0]} exists already; remove it, or copy into another folder.")
    for name, path in copies.items():
        write_text(path, bundled[name].text)
    return list(copies.values())


def adopt_templates(workspace: Workspace, folder: PathLike) -> None:
    place = Path(folder).expanduser().absolute()
    if not any(template.overridden for template in templates(workspace, place)):
        raise PromptError(f"{place} holds no template.")
    save_setting(workspace.home, "prompts", str(place))
