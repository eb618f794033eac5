"""Notes from files as people save them. docs/importing.md has the formats."""
