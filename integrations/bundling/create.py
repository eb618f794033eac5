"""Putting a bundle together."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...api.loading import NO_MODEL
from ...base.errors import InvalidInput, ModelError, Refused
from ...base.paths import cache_folder
from ...base.progress import Progress, tracked
from ...models.hub.catalogue import EMBEDDER, MULTILINGUAL, PRESETS, SECOND_OPINION, Listed
from ...models.hub.pull import is_intact
from ..scheduling.needs import is_a_file
from . import install, llama_wheel, wheels
from .own_wheel import own_wheel


@dataclass(frozen=True, kw_only=True)
class Bundle:
    path: str
    version: str
    python: str
    system: str
    instructions: tuple[str, ...]
    models: tuple[str, ...]
    files: int
    size: int
    manifest_sha256: str


def _listed_files(model: Listed) -> dict[str, Path]:
    if not is_intact(model):
        state = "is damaged" if model.is_installed else "is not on disk"
        raise ModelError(f"The model {model.name} {state}; run `nightcap models pull {model.name}` first.")
    files = [*model.installed_files, *model.folder.glob("checksums.json")]
    return {f"models/{model.name}/{file.name}": file for file in files}


def _own_model(name: str) -> dict[str, Path]:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InvalidInput(f"There is no model {name}; give a GGUF file, {', '.join(PRESETS)} or none.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InvalidInput(f"{path} is not a GGUF model file.")
    if not path.name.isprintable() or set(path.name) & set("\\:"):
        raise InvalidInput(f"Not every system can store a file called {path.name!r}; rename it.")
    return {f"models/own/{path.name}": path}


def _cache_files(models: Sequence[str]) -> dict[str, Path]:
    """Named one by one, so that nothing else which lies in the cache folder can leave with them."""
    chat = [name for name in models if name != NO_MODEL]
    files: dict[str, Path] = {}
    for name in chat:
        files |= _listed_files(PRESETS[name]) if name in PRESETS else _own_model(name)
    for helper in (EMBEDDER, SECOND_OPINION) if chat else [EMBEDDER] * EMBEDDER.is_installed:
        files |= _listed_files(helper)
    if MULTILINGUAL.is_installed:
        files |= _listed_files(MULTILINGUAL)
    return files | {f"calibration/{file.name}": file for file in cache_folder().glob("calibration/*.json")}


def _default_models(setting: str) -> list[str]:
    own = [setting] if is_a_file(setting) else []
    models = own + [name for name, preset in PRESETS.items() if preset.is_installed]
    if not models:
        raise ModelError("No model is on disk; run `nightcap models pull small` first, or give `--model none`.")
    return models


def _pack_program(folder: Path, given: Path | None, cpu: str, progress: Progress) -> llama_wheel.Needs:
    llama = llama_wheel.given_wheel(given) if given else None
    with tempfile.TemporaryDirectory(prefix="nightcap-") as scratch:
        progress("building Nightcap's wheel", 0, 1)
        own = own_wheel(Path(scratch, "own"))
        if llama is None:
            progress("compiling llama.cpp, which takes 5 to 15 minutes the first time", 0, 1)
            llama = llama_wheel.build(own, cpu, Path(scratch, "built"))
        needs = llama_wheel.needs(llama, Path(scratch, "unpacked"))
        progress("fetching the other wheels", 0, 1)
        wheels.download(own, llama, given, folder / "wheels")
    return needs


def seal(folder: Path, instructions: Sequence[str], progress: Progress) -> None:
    """Add the installer, the description and the manifest, in the format that `sha256sum --check` reads."""
    shutil.copyfile(install.__file__, folder / "install.py")
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    names.append(install.DESCRIPTION)
    description = {
        "format": install.FORMAT,
        "version": next(folder.glob("wheels/nightcap-*.whl")).name.split("-")[1],
        **install.this_machine(),
        "instructions": list(instructions),
        "files": len(names),
    }
    (folder / install.DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    lines = [f"{install.sha256_of(folder / name)}  {name}\n" for name in tracked(names, "checksums", progress)]
    (folder / install.MANIFEST).write_text("".join(lines), encoding="utf-8", newline="\n")


def verify(folder: Path) -> Bundle:
    try:
        names = install.verify(folder)
    except install.BundleError as error:
        raise Refused(str(error)) from error
    said = json.loads((folder / install.DESCRIPTION).read_bytes())
    models = [name.split("/")[2:] for name in names if name.startswith("cache/models/")]
    return Bundle(
        path=str(folder.absolute()),
        version=said["version"],
        python=said["python"],
        system=said["system"],
        instructions=tuple(said["instructions"]),
        models=tuple(dict.fromkeys(file if name == "own" else name for name, file in models)),
        files=len(names),
        size=sum((folder / name).stat().st_size for name in names),
        manifest_sha256=install.sha256_of(folder / install.MANIFEST),
    )


def create(
    folder: Path, *, models: Sequence[str], setting: str, given: Path | None, cpu: str, progress: Progress
) -> Bundle:
    """`setting` is the home's model, which is packed by default. A failure leaves nothing behind."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder; name a new one.")
    wheels.require_pip()
    progress("checking the models", 0, 1)
    copied = {f"cache/{name}": path for name, path in _cache_files(models or _default_models(setting)).items()}
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        needs = _pack_program(folder, given, cpu, progress)
        copied |= {f"libraries/{path.name}": path for path in needs.libraries}
        for name in tracked(list(copied), "copying the models", progress):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(copied[name], folder / name)
        seal(folder, needs.instructions, progress)
    except BaseException:
        for made in ("wheels", "cache", "libraries"):
            shutil.rmtree(folder / made, ignore_errors=True)
        for name in ("install.py", install.DESCRIPTION, install.MANIFEST):
            (folder / name).unlink(missing_ok=True)
        if not existed and not any(folder.iterdir()):
            folder.rmdir()
        raise
    return verify(folder)
