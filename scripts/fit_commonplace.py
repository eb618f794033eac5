"""Make the file that memory/search/commonplace.py reads, for the English embedder.

    python scripts/fit_commonplace.py

The notes and general_prompts.txt are model-written, and neither is taken from benchmarks/recall.jsonl.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from nightcap.memory.search import commonplace
from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER
from nightcap.pipeline.tuning import labelled

DIRECTIONS = 64
# Added to each direction's variance. With none, the directions would be evened out in full, noise and all.
SHRINKAGE = 0.01


def notes() -> list[str]:
    projects = [*labelled.rows("projects", "train"), *labelled.rows("projects", "calibrate")]
    english = [project for project in projects if project["language"] == "en"]
    return sorted({note["content"] for project in english for note in labelled.notes_of(project) if note["fact"]})


if __name__ == "__main__":
    embedder = MiniLM(EMBEDDER.folder, threads=1)
    vectors = embedder.embed(notes())
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    variances, axes = variances[-DIRECTIONS:] + SHRINKAGE, axes[:, -DIRECTIONS:]
    taken_off = 1 - np.sqrt(variances[0] / variances)
    prompts = Path(__file__).with_name("general_prompts.txt").read_text("utf-8").splitlines()
    made = {"centre": vectors.mean(axis=0), "directions": axes * np.sqrt(taken_off), "prompts": embedder.embed(prompts)}
    halved = {name: np.ascontiguousarray(array, np.float16) for name, array in made.items()}
    save_file(halved, commonplace.file_for(embedder.name))
