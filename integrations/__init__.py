"""Other programs: assistants, schedulers, installers and a Seren server."""
