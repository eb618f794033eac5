"""The encoder that answers closed questions."""
