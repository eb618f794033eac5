"""How the models' native threads wait for each other.

Left alone, they spin for up to a fifth of a second. On a busy machine that takes the core from the very thread that
they wait for. They still spin briefly here, because llama.cpp's threads meet hundreds of times for each token, and
waking one costs more than most of those waits.
"""

import os

_OPENMP = {
    "OMP_WAIT_POLICY": "PASSIVE",
    # GCC's runtime, in turns of a loop; its default is 300,000.
    "GOMP_SPINCOUNT": "2000",
    # LLVM's and Intel's, in milliseconds; llama.cpp would set 200.
    "KMP_BLOCKTIME": "1",
}
# As a power of two of clock ticks; its default is 28.
_OPENBLAS = {"OPENBLAS_THREAD_TIMEOUT": "18"}


def one_for_blas() -> None:
    """For a process that embeds only a few short texts. On a busy machine, two threads take ten times as long."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")


def sleep_when_idle() -> None:
    """Each library reads its variables once, as it loads. One for which the user has set any is left alone."""
    for defaults in (_OPENMP, _OPENBLAS):
        if not any(name in os.environ for name in defaults):
            os.environ.update(defaults)
