"""Defaults that depend on the machine."""

import os

import psutil

from .catalogue import MEASURED, SMALL, Listed


def default_threads() -> int:
    """Physical cores that this process may use: llama.cpp gains nothing from hyperthreads."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, psutil.cpu_count(logical=False) or allowed, 16))


def suitable_preset() -> Listed:
    """The best measured preset that this machine can run in a night."""
    memory, cores = psutil.virtual_memory().total, default_threads()
    return next((each for each in MEASURED if each.needs_bytes <= memory and each.needs_cores <= cores), SMALL)
