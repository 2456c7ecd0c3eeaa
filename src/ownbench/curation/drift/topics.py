"""Grouping texts by wording, naming the groups, and choosing texts to stand for them."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ownbench.curation.drift.wording import FILLERS, Words, is_unspaced, terms_of
from ownbench.stats import Floats
from ownbench.stats.two_sample import Indices, Similarities

_ABOVE_USUAL = 1.5
_LOOSEST, _TIGHTEST = 0.03, 0.15
_WORDS = 5


def clusters(similar: Similarities, members: Indices) -> list[Indices]:
    """Average linkage, for as long as groups are clearly more alike than the usual pair of texts."""
    if len(members) < 2:
        return [members] if len(members) else []
    least = np.clip(_ABOVE_USUAL * np.median(similar[::7]), _LOOSEST, _TIGHTEST)
    pairs = np.concatenate([similar[each, members[at + 1 :]] for at, each in enumerate(members)])
    labels = fcluster(linkage(np.maximum(1 - pairs, 0), "average"), 1 - least, "distance")
    return [members[labels == label] for label in np.unique(labels)]


def representatives(similar: Similarities, weights: Floats, members: Indices, most: int) -> list[int]:
    """The most typical text, then each time the one that adds most (greedy facility location)."""
    within, weight = similar[members[:, None], members], weights[members].astype(np.float32)
    reached = np.zeros(len(members), np.float32)
    chosen: list[int] = []
    for _ in range(min(most, len(members))):
        # One that nearly repeats an earlier choice adds nothing.
        gains = np.where(reached < 0.9, np.maximum(within - reached, 0) @ weight, 0)
        if gains[best := int(gains.argmax())] <= 0:
            break
        chosen.append(int(members[best]))
        reached = np.maximum(reached, within[best])
    return chosen


class Vocabulary:
    def __init__(self, texts: Sequence[Words]) -> None:
        self._texts = texts
        self._counts = Counter(term for text in texts for term in set(terms_of(text)))

    def telling(self, members: Indices) -> list[str]:
        """Words that many of these texts have and few others do."""
        inside = Counter(term for at in members for term in set(terms_of(self._texts[at])))
        others = len(self._texts) - len(members)

        def score(term: str) -> float:
            here, elsewhere = (
                inside[term] / len(members),
                (self._counts[term] - inside[term] + 1) / (others + 2),
            )
            return here * math.log(here / elsewhere)

        fit = [term for term in inside if _is_telling(term) and score(term) > 0]
        return sorted(fit, key=lambda term: (-score(term), term))[:_WORDS]


def _is_telling(term: str) -> bool:
    """Not an id or a piece of a key, nor one of Japanese's endings."""
    if is_unspaced(term):
        return len(term) == 2 and not any("ぁ" <= each <= "ゖ" for each in term)
    return 1 < len(term) < 20 and term not in FILLERS and not any(map(str.isdigit, term))
