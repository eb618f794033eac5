"""Instruction files that people wrote, kept true in place."""

IN_A_FILE = (
    "cores.id IN (SELECT json_extract(mark.value, '$.core_id') FROM links JOIN linked_files ON link_id = links.id, "
    "json_each(marks) AS mark WHERE target = 'adopted' AND active AND NOT json_extract(mark.value, '$.away'))"
)
"""SQL: an adopted file stated the core at its last refresh."""
