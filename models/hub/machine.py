"""Defaults that depend on the machine."""

import os

import psutil

from .catalogue import SMALL, STANDARD, Listed

# A machine sold with 12 GB reports a little less.
_STANDARD_NEEDS_BYTES = 11 * 2**30
_STANDARD_NEEDS_CORES = 4


def default_threads() -> int:
    """Physical cores that this process may use: llama.cpp gains nothing from hyperthreads."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, psutil.cpu_count(logical=False) or allowed, 16))


def suitable_preset() -> Listed:
    roomy = psutil.virtual_memory().total >= _STANDARD_NEEDS_BYTES
    return STANDARD if roomy and default_threads() >= _STANDARD_NEEDS_CORES else SMALL
