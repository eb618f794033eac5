"""Putting questions to the models, and weighing their answers."""
