"""A suite's n-grams, laid out to be found quickly and then checked exactly."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ownbench.contamination.scanning.words import Folded, Hashes, Positions, word_hashes

FEWEST_WORDS = 8
"""A text of under n words is matched whole if it has this many. Fewer would turn up by chance."""
WORD_BYTES = 4

_UNKNOWN_WORD = 0xFFFFFFFF
_GRAMS_AT_ONCE = 4096
_MIXERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64)


class Index:
    """It can be pickled, and scanning does not change it.

    A bitmap and then a sorted list of hashes rule out nearly every place in a text by its first few words.
    What is left is compared word for word.
    """

    def __init__(self, n: int, vocabulary: dict[str, int], parts: Sequence[Sequence[bytes]]) -> None:
        """Words are numbered from 1 in the vocabulary's order, and each part is its packed n-grams."""
        self.n = n
        self._vocabulary = vocabulary
        self._lengths = sorted({size // WORD_BYTES for size in set(map(len, chain(*parts)))})
        self._anchor = min(n, FEWEST_WORDS)

        # Numpy pads a short gram with zeros, which are no word's number.
        every = np.array(list(chain(*parts)), f"S{n * WORD_BYTES}")
        order = np.argsort(every, kind="stable")
        every = every[order]
        is_new = np.ones(len(every), bool)
        is_new[1:] = every[1:] != every[:-1]
        self._grams = every[is_new]
        self._owners_from = np.append(np.flatnonzero(is_new), len(every))
        self._owners = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part) for part in parts])[order]
        self.part_count = len(parts)

        anchors = self._grams.view(np.uint32).reshape(-1, n)[:, : self._anchor]
        by_word = word_hashes(list(vocabulary))
        batches = np.array_split(anchors, len(anchors) // _GRAMS_AT_ONCE + 1)
        hashes = [_run_hashes(by_word[batch.T - 1], self._anchor)[0] for batch in batches]
        self._hashes = np.sort(np.concatenate(hashes))
        bits = min(24, (len(self._hashes) * 16).bit_length() + 1)
        self._shift = np.uint64(64 - bits)
        self._bitmap = np.zeros(1 << bits, bool)
        self._bitmap[self._hashes >> self._shift] = True

    def __len__(self) -> int:
        return len(self._grams)

    def owners(self, gram: int) -> list[int]:
        """The parts that have it."""
        parts: list[int] = self._owners[self._owners_from[gram] : self._owners_from[gram + 1]].tolist()
        return parts

    def counts(self, chosen: NDArray[np.bool_]) -> list[int]:
        """How many of the chosen grams each part has."""
        owners = self._owners[np.repeat(chosen, np.diff(self._owners_from))]
        counts: list[int] = np.bincount(owners, minlength=self.part_count).tolist()
        return counts

    def find(self, text: Folded) -> Iterator[tuple[Positions, Positions, Positions]]:
        """For each length of gram that occurs: the grams, their first words and their last."""
        if len(text) < self._anchor or not len(self):
            return
        hashes = _run_hashes(text.hashes(), self._anchor)
        places = np.flatnonzero(self._bitmap.take((hashes >> self._shift).view(np.int64)))
        places = places[_search(self._hashes, hashes[places])[1]]
        if not len(places):
            return
        windows = self._windows(text, places)
        for length in reversed(self._lengths):
            windows[:, length:] = 0
            grams, found = _search(self._grams, windows.view(self._grams.dtype).ravel())
            if found.any():
                yield grams[found], places[found], places[found] + length - 1

    def _windows(self, text: Folded, places: Positions) -> NDArray[np.uint32]:
        """The numbers of the n words from each place on."""
        numbers = np.full(len(text) + self.n, _UNKNOWN_WORD, np.uint32)
        gaps = np.flatnonzero(np.diff(places) > self.n)
        firsts = places[np.append(0, gaps + 1)]
        lasts = np.minimum(places[np.append(gaps, -1)] + self.n, len(text)) - 1
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            found = map(self._vocabulary.get, text.words(first, last), repeat(_UNKNOWN_WORD))
            numbers[first : last + 1] = list(found)
        return sliding_window_view(numbers, self.n)[places]


def _search(ordered: NDArray[np.generic], wanted: NDArray[np.generic]) -> tuple[Positions, NDArray[np.bool_]]:
    at = ordered.searchsorted(wanted)
    return at, ordered.take(at, mode="clip") == wanted


def _run_hashes(hashes: Hashes, length: int) -> Hashes:
    """Of each `length` words in a row, up to eight. Every step can double the words covered."""
    covered = 1
    for mixer in _MIXERS:
        if step := min(covered, length - covered):
            longer = hashes[:-step] * mixer
            longer += hashes[step:]
            hashes, covered = longer, covered + step
    return hashes
