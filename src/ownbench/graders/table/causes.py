"""Why cells are wrong, going by what the sheet says."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cached_property

from ownbench.graders.table.cells import Value
from ownbench.graders.table.layout import Field
from ownbench.graders.table.truth import Cells, Key, Truth, TruthRow
from ownbench.records import Cause

_COMMON = 50  # rows; a value that more of them have points to none
_MOST_SUSPECTS = 3
_LOOKS_ALIKE = 0.6
_COMPARED = 200  # characters


class Causes:
    def __init__(self, truth: Truth) -> None:
        self._truth = truth

    def chances(self, found: Sequence[TruthRow]) -> dict[Cause, int]:
        cells = len(found) * len(self._truth.scored)
        faulty = sum(field.name in row.literals for row in found for field in self._truth.scored)
        return {
            "copied": faulty,
            "changed": cells - faulty,
            "mismatched": cells if len(self._truth.rows) > 1 else 0,
        }

    def of(self, row: TruthRow, given: Cells, wrong: Sequence[Field]) -> dict[str, Cause]:
        """The cause of each wrong cell of a row that was found."""
        causes = {field.name: _in_place(field, row, given.get(field.name, "")) for field in wrong}
        unexplained = [field for field in wrong if field.scored and causes[field.name] != "copied"]
        if unexplained and (other := self._true_owner(row, given, unexplained)):
            causes |= {field.name: "mismatched" for field in wrong if _is_from(other, field, given)}
        return causes

    def _true_owner(self, row: TruthRow, given: Cells, wrong: Sequence[Field]) -> TruthRow | None:
        """Another row that fits better, on more evidence than one value that happens to be the same."""
        rows = self._truth.rows
        votes: Counter[int] = Counter()
        for field in wrong if len(wrong) > 1 else ():
            holders = self._holders.get((field.name, field.rule.value(given.get(field.name, ""))), ())
            votes.update(holders if len(holders) <= _COMMON else ())
        suspects = {at: 2 for at, _ in votes.most_common(_MOST_SUSPECTS)}
        if row.key in self._labelled:
            suspects[self._labelled[row.key]] = 1
        best, owner = len(self._truth.scored) - len(wrong), None
        for at, least in suspects.items():
            fitting = {field.name for field in self._truth.scored if _is_from(rows[at], field, given)}
            explained = sum(field.name in fitting for field in wrong)
            if explained >= max(least, len(wrong) / 2) and len(fitting) > best:
                best, owner = len(fitting), rows[at]
        return owner

    @cached_property
    def _holders(self) -> dict[tuple[str, Value], list[int]]:
        """The rows that have each value, in truth or on the sheet."""
        holders = defaultdict(list)
        for at, row in enumerate(self._truth.rows):
            for field in self._truth.scored:
                for each in filter(None, (row.cells[field.name], row.literals.get(field.name))):
                    if each.wordings[0]:
                        holders[field.name, field.rule.value(each.wordings[0])].append(at)
        return holders

    @cached_property
    def _labelled(self) -> dict[Key, int]:
        """The rows that the sheet puts under another key than their true one, by that key."""
        keys, labelled = self._truth.keys, {}
        for at, row in enumerate(self._truth.rows):
            if any(field.name in row.literals for field in keys):
                written = {field.name: (row.cells | row.literals)[field.name].wordings[0] for field in keys}
                labelled[self._truth.key_of(written, at)] = at
        return labelled


def _is_from(row: TruthRow, field: Field, given: Cells) -> bool:
    value, literal = field.rule.value(given.get(field.name, "")), row.literals.get(field.name)
    return row.cells[field.name].holds(value) or (literal is not None and literal.holds(value))


def _in_place(field: Field, row: TruthRow, cell: str) -> Cause:
    if literal := row.literals.get(field.name):
        return "copied" if field.rule.accepts(literal, cell) else "misread"
    value = field.rule.value(cell)
    written = [field.rule.value(each) for each in row.cells[field.name].wordings]
    is_numeric = field.rule.options.numeric or all(isinstance(each, Decimal) for each in written)
    # Words where a number belongs, such as "illegible", put no other value in its place.
    gave_up = value == "" or (is_numeric and isinstance(value, str))
    return "misread" if gave_up or any(_looks_like(value, each) for each in written) else "changed"


def _looks_like(given: Value, written: Value) -> bool:
    """Whether a slip of the eye could turn one into the other."""
    if written == "":
        return False
    if isinstance(given, Decimal) and isinstance(written, Decimal):
        places = max(0, *(-int(each.as_tuple().exponent) for each in (given, written)))
        aligned = (f"{each:.{places}f}" for each in (given, written))
        digits = ("".join(map(str, each.as_tuple().digits)).rstrip("0") for each in (given, written))
        return _one_slip_apart(*aligned) or len(set(digits)) == 1 or _one_slip_apart(str(given), str(written))
    ours, theirs = str(written)[:_COMPARED], str(given)[:_COMPARED]
    return _one_slip_apart(ours, theirs) or SequenceMatcher(None, ours, theirs).ratio() >= _LOOKS_ALIKE


def _one_slip_apart(one: str, other: str) -> bool:
    """One character is different, added or dropped, or two neighbours have changed places."""
    same = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if same is None:
        return abs(len(one) - len(other)) <= 1
    one, other = one[same:], other[same:]
    return one[1:] in (other[1:], other) or one == other[1:] or one[1::-1] + one[2:] == other
