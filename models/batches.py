"""Texts of like length, for a model that pads each batch to its longest."""

from collections.abc import Sequence, Sized


def batches_by_length(rows: Sequence[Sized], tokens: int) -> list[list[int]]:
    """The rows' positions, grouped so that little work goes on padding."""
    batches: list[list[int]] = []
    for position in sorted(range(len(rows)), key=lambda i: -len(rows[i])):
        longest = len(rows[batches[-1][0]]) if batches else tokens + 1
        if batches and (len(batches[-1]) + 1) * longest <= tokens and longest <= 1.25 * len(rows[position]):
            batches[-1].append(position)
        else:
            batches.append([position])
    return batches
