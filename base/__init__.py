"""What every other package shares: errors, settings, paths, times and the reading of text."""
