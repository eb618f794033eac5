import os
import subprocess
import sys

import numpy as np
import pytest

from nightcap.memory.search import index_files
from nightcap.memory.search.chroma import Chroma

SHELF = ("short", "global")
# Each opening of a graph that was never saved writes its files anew.
TWO_OPENINGS = """import pathlib, sys, numpy
from nightcap.memory.search.chroma import Chroma
folder, shelf, vectors = pathlib.Path(sys.argv[1]), ("short", "global"), numpy.eye(3, 384, dtype="f4")
for use in (lambda index: index.put(shelf, "abc", vectors), lambda index: index.nearest(shelf, vectors, 1)):
    index = Chroma(folder)
    use(index)
    print(*(file.name for file in folder.rglob("*.*") if b"\\xaa" * 16 in file.read_bytes()), end="")
    index.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs glibc's malloc")
def test_the_index_keeps_none_of_the_memory_that_chroma_never_cleared(tmp_path):
    marking_new_memory = os.environ | {"MALLOC_PERTURB_": str(0xFF ^ 0xAA)}
    command = [sys.executable, "-c", TWO_OPENINGS, tmp_path / "index"]
    assert subprocess.check_output(command, env=marking_new_memory, text=True) == ""
    assert list(tmp_path.glob("index/*/data_level0.bin"))


def test_a_saved_graph_that_was_cut_short_opens_and_grows(tmp_path):
    vectors, ids = np.eye(40, dtype=np.float32), [f"e{number}" for number in range(40)]
    index = Chroma(tmp_path)
    for _ in range(50):  # Chroma saves its graph after 1,000 changes.
        index.put(SHELF, ids[:20], vectors[:20])
    index.close()
    assert list(tmp_path.glob("*/index_metadata.pickle"))
    index = Chroma(tmp_path)
    index.put(SHELF, ids[20:], vectors[20:])
    assert index.nearest(SHELF, vectors, 1) == [[each] for each in ids]
    index.close()


def test_discarding_leaves_a_users_file_in_a_folder_named_like_chromas(tmp_path):
    folder = tmp_path / "0b1c2d3e-0000-4000-8000-0123456789ab"
    folder.mkdir()
    for name in ("header.bin", "mine.txt"):
        (folder / name).touch()
    index_files.discard(tmp_path)
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]
