"""The routes and shapes of the Seren protocol."""
