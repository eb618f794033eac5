"""Finds the packages. pyproject.toml cannot both find them and install them under another name."""

from setuptools import find_packages, setup

setup(packages=[f"nightcap.{name}" for name in find_packages(exclude=["tests*", "scripts*", "benchmarks*"])])
