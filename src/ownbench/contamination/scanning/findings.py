"""Merging the shards' results. The order in which they come changes nothing."""

from typing import NamedTuple

import numpy as np

from ownbench.contamination.scanning.index import Index
from ownbench.contamination.scanning.matching import Sighting
from ownbench.contamination.scanning.result import Match, Unread
from ownbench.contamination.scanning.shards import Partial, Problem, Shard


class _Where(NamedTuple):
    shard: int
    file: str | None


class Findings:
    def __init__(self, index: Index) -> None:
        self.grams = np.zeros(len(index), bool)
        self.documents = 0
        self.has_words = False
        self.fields_seen: set[str] = set()
        self._best: dict[int, tuple[_Where, Sighting]] = {}
        self._problems: list[tuple[_Where, Problem]] = []
        self._lines: dict[str | None, dict[int, int]] = {}
        """Of each piece of the files that were cut up."""

    def add(self, number: int, shard: Shard, partial: Partial) -> None:
        """`number` is the shard's place in the corpus."""
        where = _Where(number, shard.name)
        self.grams[partial.grams] = True
        self.documents += partial.documents
        self.has_words |= partial.has_words
        self.fields_seen |= partial.fields_seen
        if shard.format:
            self._lines.setdefault(shard.name, {})[number] = partial.lines
        if partial.problem:
            self._problems.append((where, partial.problem))
        for part, sighting in partial.best.items():
            known = self._best.get(part)
            if known is None or (sighting.grams, -number) > (known[1].grams, -known[0].shard):
                self._best[part] = where, sighting

    def match(self, part: int) -> Match | None:
        if part not in self._best:
            return None
        where, (grams, document, passage) = self._best[part]
        document += self._lines_before(where)
        return Match(file=where.file, document=document, passage=passage, matched_grams=grams)

    def unread(self) -> list[Unread]:
        """The first problem of each file."""
        by_file: dict[str | None, Unread] = {}
        for where, (line, text) in sorted(self._problems, key=lambda each: each[0].shard):
            line = line and line + self._lines_before(where)
            by_file.setdefault(where.file, Unread(file=where.file, line=line, problem=text))
        return list(by_file.values())

    def _lines_before(self, where: _Where) -> int:
        return sum(lines for shard, lines in self._lines.get(where.file, {}).items() if shard < where.shard)
