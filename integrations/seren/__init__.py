"""Working for someone's SerenMemory server, over its HTTP routes."""
