"""Commands for the models on disk."""

from typing import Annotated

import typer

from ..api import list_models, pull_model
from .options import Json, group
from .output import as_json, progress_bars, say, table

models = group("models", "List, fetch and calibrate models.")


@models.command("list")
def list_them(json: Json = False) -> None:
    """List the presets and their helper models."""
    if json:
        return as_json(list_models())
    rows = [
        (m.name, "yes" if m.installed else "no", f"{m.download_bytes / 1e6:,.0f} MB", m.purpose, m.repository)
        for m in list_models()
    ]
    table(("name", "on disk", "download", "for", "from"), rows)


@models.command()
def pull(
    name: Annotated[str, typer.Argument(help="small, medium, standard, or helpers for your own GGUF.")] = "small",
    json: Json = False,
) -> None:
    """Fetch a preset and its helpers, or verify and mend them."""
    with progress_bars() as progress:
        pulled = pull_model(name, progress=progress)
    if json:
        return as_json(pulled)
    for model in pulled:
        say(f"{model.name}: {model.path}")
