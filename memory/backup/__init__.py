"""Whole copies of a ledger, and restoring from them."""
