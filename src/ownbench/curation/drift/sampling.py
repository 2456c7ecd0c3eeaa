"""A random sample of a log's lines, in bounded memory."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ownbench.curation.drift.wording import Words, words_of
from ownbench.suites.secrets import without_secrets

MOST_QUERIES = 3000
_THINNING = 0.9
_LONGEST = 8000


@dataclass(slots=True)
class Query:
    text: str
    is_whole: bool
    count: int = 0


class Sample(NamedTuple):
    queries: dict[Words, Query]
    """Texts that differ only in case, spacing or punctuation are one query."""
    lines: int
    rate: float
    """The chance that a line was kept."""


def sample_of(texts: Iterable[str], seed: int, most: int = MOST_QUERIES) -> Sample:
    """Gibbons and Matias's concise sample: repeats share a place, so a bot crowds nothing out."""
    chance, thinner = random.Random(seed), np.random.default_rng(seed)
    queries: dict[Words, Query] = {}
    lines, rate = 0, 1.0
    for text in texts:
        lines += 1
        if chance.random() >= rate:
            continue
        # Before anything is cut or split into words, which would leave a secret unrecognisable.
        text = without_secrets(text)
        is_whole = len(text) <= _LONGEST
        kept = text if is_whole else f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
        queries.setdefault(words_of(kept), Query(kept, is_whole)).count += 1
        while len(queries) > most:
            rate *= _THINNING
            counts = thinner.binomial([each.count for each in queries.values()], _THINNING)
            for query, count in zip(queries.values(), counts, strict=True):
                query.count = int(count)
            queries = {words: query for words, query in queries.items() if query.count}
    # In a fixed order, so that the order of a short log's lines changes nothing.
    return Sample(dict(sorted(queries.items(), key=lambda each: each[0])), lines, rate)
