"""From matched n-grams to a rate and a status for each task."""

from collections.abc import Sequence

import numpy as np

from ownbench.analysis.formats import listed
from ownbench.contamination.scanning.findings import Findings
from ownbench.contamination.scanning.grams import Sought
from ownbench.contamination.scanning.index import FEWEST_WORDS, Index
from ownbench.contamination.scanning.items import Item
from ownbench.contamination.scanning.result import Overlap, ScannedItem, Status
from ownbench.text import counted


def scored(
    items: Sequence[Item],
    sought: Sequence[Sought],
    index: Index,
    findings: Findings,
    *,
    threshold: float,
    complete: bool,
) -> list[ScannedItem]:
    """A task is flagged by any one part, so that a long patch cannot dilute a leaked prompt."""
    totals, matches = index.counts(np.ones(len(index), bool)), index.counts(findings.grams)
    by_item: list[dict[str, Overlap]] = [{} for _ in items]
    for number, (part, total, matched) in enumerate(zip(sought, totals, matches, strict=True)):
        flagged = matched > 0 and matched / total >= threshold
        by_item[part.item][part.name] = Overlap(
            total_grams=total,
            matched_grams=matched,
            contamination_rate=matched / total if total else None,
            flagged=flagged,
            status=_status(total, matched, part.boilerplate_grams, flagged, complete),
            boilerplate_grams=part.boilerplate_grams,
            match=findings.match(number),
        )
    return [_summed(item, parts, complete) for item, parts in zip(items, by_item, strict=True)]


def _summed(item: Item, parts: dict[str, Overlap], complete: bool) -> ScannedItem:
    total = sum(part.total_grams for part in parts.values())
    matched = sum(part.matched_grams for part in parts.values())
    boilerplate = sum(part.boilerplate_grams for part in parts.values())
    flagged = any(part.flagged for part in parts.values())
    worst = max(parts.values(), key=lambda part: part.contamination_rate or 0, default=None)
    return ScannedItem(
        id=item.id,
        place=item.place,
        total_grams=total,
        matched_grams=matched,
        contamination_rate=matched / total if total else None,
        flagged=flagged,
        status=_status(total, matched, boilerplate, flagged, complete),
        boilerplate_grams=boilerplate,
        match=worst.match if worst else None,
        parts=parts,
    )


def _status(total: int, matched: int, boilerplate: int, flagged: bool, complete: bool) -> Status:
    if matched:
        return "flagged" if flagged else "below_threshold"
    if not total:
        return "boilerplate" if boilerplate else "too_short"
    return "not_found" if complete else "unknown"


def blind_spots(items: Sequence[ScannedItem], n: int) -> list[str]:
    """Notes on what the scan could not look for."""
    fewest = counted(min(n, FEWEST_WORDS), "word")
    groups = {
        f"Too short to scan, at under {fewest}": [item for item in items if item.status == "too_short"],
        "Not scanned, having no words but those that many tasks share": [
            item for item in items if item.status == "boilerplate"
        ],
        "Scanned, but not by the prompt, which is too short or shared": [
            item
            for item in items
            if item.total_grams and "prompt" in item.parts and not item.parts["prompt"].total_grams
        ],
        "Scanned without the passages that many tasks share": [
            item for item in items if item.total_grams and item.boilerplate_grams
        ],
    }
    return [
        f"{what}: {counted(len(group), 'task')} ({listed([item.id for item in group])})."
        for what, group in groups.items()
        if group
    ]
