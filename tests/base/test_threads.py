import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from nightcap.api import Nightcap, loading
from nightcap.base import threads
from nightcap.base.settings import Settings


def blas_threads():
    found = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    return found or pytest.skip("this numpy's BLAS cannot be limited")


def test_a_users_own_way_of_waiting_is_kept_whole(monkeypatch):
    monkeypatch.setattr(os, "environ", {"OMP_WAIT_POLICY": "ACTIVE"})
    threads.sleep_when_idle()
    assert os.environ == {"OMP_WAIT_POLICY": "ACTIVE", "OPENBLAS_THREAD_TIMEOUT": "18"}


def test_the_program_sets_how_threads_wait_before_any_library_loads():
    program = (
        "import os, sys\n"
        "from nightcap.base import threads\n"
        "from nightcap.cli.app import main\n"
        "threads.sleep_when_idle = lambda: sys.exit(bool({'numpy', 'llama_cpp'} & set(sys.modules)))\n"
        "sys.argv[1:] = ['no-such-command']\n"
        "main()\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_setting_holds_blas_for_as_long_as_a_night_lasts(script, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_THREADS", "1")
    with Nightcap() as home, threadpool_limits(2, "blas"):
        with home.workspace.night(None):
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_the_setting_holds_blas_for_a_search():
    with threadpool_limits(2, "blas"):
        loading.embedder(Settings(threads=0))
        assert blas_threads() == {2}
        loading.embedder(Settings(threads=1))
        assert blas_threads() == {1}
