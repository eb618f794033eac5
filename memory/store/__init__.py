"""The ledger: its file, schema, rows and ids."""
