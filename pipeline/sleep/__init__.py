"""The sleep: `run`, and one module a stage."""
