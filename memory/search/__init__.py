"""Finding records by meaning and by term."""
