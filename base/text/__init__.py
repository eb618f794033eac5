"""Text as code can read it, with no model."""
