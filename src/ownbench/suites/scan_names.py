"""Which task a scan is named after. Where a name is in doubt it is better refused than guessed."""

import re
from collections.abc import Sequence

from ownbench.errors import InputError

_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d([-_.])\d\d\1\d\d(?!\d)")
_COUNTER = re.compile(r"\(\d+\)|(?<![^\W_])(?:(?:page|side|copy)[\W_]*\d+|(?:img|dsc[fn]?)_?\d{4,})")
_JOINED = re.compile(r"[&+]|(?<![^\W_])(?:and|to)(?![^\W_])")


class ScanNames:
    def __init__(self, ids: Sequence[str], column: str) -> None:
        folded = {name.casefold(): name for name in ids}
        if len(folded) < len(ids):
            twin = next(name for name in ids if folded[name.casefold()] != name)
            raise InputError(
                f'"{twin}" and "{folded[twin.casefold()]}" differ only in case. Spell them alike.'
            )
        unpadded = {_PADDING.sub("", spelt): name for spelt, name in folded.items()}
        self._zeros_count = len(unpadded) < len(folded)
        self._ids = folded if self._zeros_count else unpadded
        # Ids may themselves be dates, pages or a camera's numbers.
        examples = [*folded, f"{column} 1"]
        self._not_ids = [each for each in (_DATE, _COUNTER) if not any(map(each.search, examples))]
        longest_first = "|".join(map(re.escape, sorted(self._ids, key=len, reverse=True)))
        # An id stands apart from letters and digits, except that a number may follow a word, as in tree12.
        self._id = re.compile(rf"(?:(?<![^\W_])|(?<=[^\W\d_])(?=\d))({longest_first})(?![^\W_])")
        word = re.escape(re.split(r"[\W_]", column)[0] or column)
        self._label = re.compile(rf"(?<![^\W_]){word}[\W_]*(?=\d)")

    def owners(self, parts: Sequence[str]) -> list[str]:
        """The ids in a path, without its ending. The outermost name that has one decides."""
        for part in map(self._plain, parts):
            label = None if _JOINED.search(part) else self._label.search(part)
            starts = (*label.span(), 0) if label else (0,)
            if first := next(filter(None, (self._id.match(part, at) for at in starts)), None):
                return [self._ids[first[1]]]
            # In "plot 50, sheet 2", 2 is not the plot even if there is no plot 50.
            if not label and (found := self._id.findall(part)):
                return [self._ids[each] for each in dict.fromkeys(found)]
        return []

    def _plain(self, name: str) -> str:
        name = name.casefold()
        for pattern in self._not_ids:
            name = pattern.sub("/", name)
        return name if self._zeros_count else _PADDING.sub("", name)
