"""Commands for a machine with no network, and for finding what is wrong."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..base.errors import Refused
from ..base.paths import home_folder
from ..base.settings import load_settings
from .options import Json, app, group
from .output import as_json, count, progress_bars, report, say

if TYPE_CHECKING:
    from ..integrations.bundling.create import Bundle

bundle = group("bundle", "Pack Nightcap for a machine with no network or compiler.")
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", show_default=False)]
Cpu = Literal["avx2", "baseline"]
_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def _described(packed: "Bundle") -> str:
    cpu = f", with {', '.join(packed.instructions)}" if packed.instructions else ""
    return (
        f"{packed.path}: Nightcap {packed.version} in {packed.files} files, {packed.size / 1e6:,.0f} MB, verified.\n"
        f"Models: {', '.join(packed.models) or 'none'}.\n"
        f"It is for {packed.python} on {packed.system}{cpu}.\n"
        f"The manifest's SHA-256 is {packed.manifest_sha256}.\n"
        "Copy the folder to the other machine, and there run `python3 install.py` in it."
    )


@bundle.command()
def create(
    folder: Folder,
    model: Annotated[
        list[str] | None, typer.Option(help="A preset, a GGUF file or none; repeatable. By default what is on disk.")
    ] = None,
    wheels: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder with a llama-cpp-python wheel, instead of compiling.")
    ] = None,
    cpu: Annotated[Cpu | None, typer.Option(help="The oldest x86-64 CPU to compile for. By default avx2.")] = None,
    json: Json = False,
) -> None:
    """Pack the wheels, models and calibration into a new folder, with an installer. Downloads wheels."""
    from ..integrations.bundling import create as bundles

    if wheels and cpu:
        raise typer.BadParameter("with --wheels nothing is compiled.", param_hint="--cpu")
    setting = load_settings(home_folder(), {}).model
    with progress_bars() as progress:
        packed = bundles.create(
            folder, models=model or (), setting=setting, given=wheels, cpu=cpu or "avx2", progress=progress
        )
    report(packed, json, _described(packed))


@bundle.command()
def verify(folder: Folder, json: Json = False) -> None:
    """Check every file of a bundle against its manifest."""
    from ..integrations.bundling import create as bundles

    packed = bundles.verify(folder)
    report(packed, json, _described(packed))


@app.command()
def doctor(
    mend: Annotated[
        bool, typer.Option("--mend", help="First rebuild a damaged index or search table, and make the home private.")
    ] = False,
    json: Json = False,
) -> None:
    """Check the ledger, index, models and schedule, and name the mend for each fault."""
    from ..integrations.doctor.examine import examine

    findings = examine(home_folder(), mend=mend)
    if json:
        as_json(findings)
    for finding in [] if json else findings:
        say((f"{finding.status:<9}", _COLOURS[finding.status]), f"{finding.check:<11}{finding.detail}")
        if finding.mend:
            say(f"{'':<9}", (f"{'mend':<11}{finding.mend}", "bold"))
    problems = sum(finding.status == "problem" for finding in findings)
    if problems:
        raise Refused(f"The doctor found {count(problems, 'problem')}.")
