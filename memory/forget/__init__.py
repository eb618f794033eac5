"""Flagging records, and erasing every trace of them."""
