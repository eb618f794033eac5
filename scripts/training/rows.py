"""The model-written, model-labelled rows in data/. Its README describes their fields."""

import json
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")

Row = dict[str, Any]


def read(folder: str, parts: range = range(1000)) -> list[Row]:
    """A file's name ends in the number of its part."""
    rows = []
    for file in sorted((DATA / folder).glob("*.jsonl")):
        if int(file.stem.rpartition("-")[2]) in parts:
            rows += [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    return rows
