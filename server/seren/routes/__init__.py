"""The HTTP routes of SerenMemory 5.4 that its editor extension and a consolidator use."""
