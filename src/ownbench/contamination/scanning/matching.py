"""Running documents past the index, in batches that fit the processor's cache."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ownbench.contamination.scanning.index import Index
from ownbench.contamination.scanning.words import Folded, ungrouped, words
from ownbench.text import excerpt, well_formed

BATCH = 1 << 16
"""Characters."""
_LONGEST_PASSAGE = 400
_UNSURE = 2
"""The words at the end of a chunk that the next can change, as "00" does "1,0"."""


class Sighting(NamedTuple):
    grams: int
    """How many of the part's are in this one document."""
    document: int
    passage: str


class _Hit(NamedTuple):
    word: int
    gram: int
    start: int
    end: int


class Matcher:
    def __init__(self, index: Index) -> None:
        self.grams: set[int] = set()
        self.best: dict[int, Sighting] = {}
        """For each part, the first document with the most of it."""
        self.documents = 0
        self.has_words = False
        self._index = index
        self._texts: list[str] = []
        self._numbers: list[int] = []
        self._waiting = 0

    def add(self, number: int, text: str) -> None:
        if len(text) > 2 * BATCH:
            return self.add_stream(number, (text[at : at + BATCH] for at in range(0, len(text), BATCH)))
        self.documents += 1
        return self._queue(number, text)

    def add_stream(self, number: int, chunks: Iterable[str], *, by_line: bool = False) -> None:
        """One document of any size, cut anywhere. With `by_line`, its number rises with each line."""
        self.documents += 1
        text, fresh = "", 0
        for chunk in chunks:
            if fresh >= BATCH:
                end, again = self._cut(text)
                self._piece(number, text[:end], by_line)
                carried = _shrunk(text[again:])
                number += by_line and text.count("\n") - carried.count("\n")
                text, fresh = carried, 0
            text += chunk
            fresh += len(chunk)
        self._piece(number, text, by_line)

    def flush(self, *, by_line: bool = False) -> None:
        texts, numbers = self._texts, self._numbers
        self._texts, self._numbers, self._waiting = [], [], 0
        joined = "\n".join(texts)
        folded = Folded(joined)
        self.has_words |= len(folded) > 0
        hits: defaultdict[tuple[int, int], list[_Hit]] = defaultdict(list)
        for grams, firsts, lasts in self._index.find(folded):
            limits = np.cumsum([len(text) + 1 for text in texts])
            starts, ends = folded.starts_of(firsts), folded.ends_of(lasts)
            documents = limits.searchsorted(starts, "right")
            rows = np.column_stack([documents, firsts, grams, starts, ends])[ends < limits[documents]]
            for document, *rest in rows.tolist():
                hit = _Hit(*rest)
                self.grams.add(hit.gram)
                for part in self._index.owners(hit.gram):
                    hits[document, part].append(hit)
        for (document, part), found in sorted(hits.items()):
            count = len({hit.gram for hit in found})
            if part not in self.best or count > self.best[part].grams:
                start, end = _longest_run(found)
                number = numbers[document] + (joined.count("\n", 0, start) if by_line else 0)
                passage = excerpt(well_formed(joined[start:end]), _LONGEST_PASSAGE)
                self.best[part] = Sighting(count, number, passage)

    def _queue(self, number: int, text: str) -> None:
        self._texts.append(text)
        self._numbers.append(number)
        self._waiting += len(text) + 1
        if self._waiting >= BATCH:
            self.flush()

    def _piece(self, number: int, text: str, by_line: bool) -> None:
        if not by_line:
            return self._queue(number, text)
        self._texts, self._numbers = [text], [number]
        return self.flush(by_line=True)

    def _cut(self, text: str) -> tuple[int, int]:
        """Where the words that are surely whole end, and where the n-grams that are still open start."""
        needed = self._index.n + _UNSURE
        size = needed * 16
        while len(tail := Folded(text[-size:])) <= needed + _UNSURE and size < len(text):
            size *= 8
        if len(tail) <= needed:
            return 0, 0
        end, again = tail.starts_of(np.array([-_UNSURE, -needed])) + max(0, len(text) - size)
        return int(end), int(again)


def _shrunk(carried: str) -> str:
    """A few words can be any size, as in a file of blanks or of one letter. This keeps memory bounded."""
    if len(carried) <= BATCH:
        return carried
    plain = ungrouped(carried)
    *closed, still_open = words(plain[:-2] + "x")
    # The last two characters may hold a comma that the next chunk shows to be inside a number.
    return " ".join([*(word[:BATCH] for word in closed), still_open[:-1][:BATCH]]) + plain[-2:]


def _longest_run(hits: list[_Hit]) -> tuple[int, int]:
    runs: list[tuple[int, int]] = []
    for hit in sorted(hits):
        if runs and hit.start < runs[-1][1]:
            runs[-1] = runs[-1][0], max(runs[-1][1], hit.end)
        else:
            runs.append((hit.start, hit.end))
    return max(runs, key=lambda run: run[1] - run[0])
