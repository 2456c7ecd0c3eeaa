"""Our ranking beside a public one: how far they agree, and where they part."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import combinations

import numpy as np

from ownbench import stats
from ownbench.analysis.formats import hundredths, listed, percent
from ownbench.analysis.model_names import ModelNames
from ownbench.analysis.parts import Table
from ownbench.analysis.public_board import Entry, PublicBoard
from ownbench.analysis.report import Against, Matched, Reversal, Standing
from ownbench.analysis.results import Column
from ownbench.errors import InputError, suggestion
from ownbench.text import counted

_MOST_LISTED = 15
# With four, even the same order turns up by chance once in twelve times, counting its reverse.
_FEWEST_TO_SHOW = 5


def against(
    board: PublicBoard, standings: Sequence[Standing], columns: Mapping[str, Column], told: Mapping[str, str]
) -> Against:
    """`told` has the public name of any configuration that the user matched."""
    ranked = {each.name: each for each in standings if each.rank}
    entries, unmatched = _matched(board, ranked, columns, told)
    ours = np.array([ranked[name].score for name in entries], dtype=float)
    theirs = np.array([entry.merit for entry in entries.values()], dtype=float)
    configs = [
        Matched(name=name, public_name=entry.name, score=score, public=entry.shown, rank=a, public_rank=b)
        for (name, entry), score, a, b in zip(
            entries.items(), ours.tolist(), stats.places(ours), stats.places(theirs), strict=True
        )
    ]
    reversals = [
        Reversal(
            ahead=a.name,
            behind=b.name,
            difference=a.score - b.score,
            more_than_noise=b.name in ranked[a.name].beats,
        )
        for a, b in combinations(configs, 2)
        if a.rank < b.rank and a.public_rank > b.public_rank
    ]
    found = stats.rank_correlation(ours, theirs)
    return Against(
        file=board.file,
        column=board.column,
        configs=configs,
        unmatched=unmatched,
        unmatched_public=list(dict.fromkeys(e.name for e in board.entries if e not in entries.values())),
        kendall_tau=found.kendall_tau if found else None,
        spearman=found.spearman if found else None,
        p_value=found.p_value if found else None,
        reversals=sorted(reversals, key=lambda each: (not each.more_than_noise, -each.difference)),
    )


def _matched(
    board: PublicBoard, ranked: Mapping[str, Standing], columns: Mapping[str, Column], told: Mapping[str, str]
) -> tuple[dict[str, Entry], dict[str, str]]:
    """The entry of each configuration that has one, and why each of the others has none."""
    rows = list(dict.fromkeys(board.entries))
    public = [entry.name for entry in rows]
    names = ModelNames(public)
    for name, written in told.items():
        if name not in ranked:
            raise InputError(f'"{name}" is not ranked here. {suggestion(name, ranked)}', "--match")
        if not names.spelt(written):
            raise InputError(f'{board.file} has no "{written}".{_nearest(written, public)}', "--match")
    entries, unmatched = {}, {}
    for name, standing in ranked.items():
        config, served = columns[name].config, [each.model or "" for each in standing.served]
        found = [rows[at] for at in (names.spelt(told[name]) if name in told else names.of(config, served))]
        if not found:
            unmatched[name] = f"No row has its name or model.{_nearest(config.model_id or name, public)}"
        elif len(found) > 1:
            spelt = listed(list(dict.fromkeys(entry.name for entry in found)))
            unmatched[name] = f"It could be any of {len(found)} rows: {spelt}."
        elif found[0].merit is None:
            unmatched[name] = f"Its row has no {board.column}."
        else:
            entries[name] = found[0]
    return entries, unmatched


def _nearest(wanted: str, public: Sequence[str]) -> str:
    spelt = {name.casefold(): name for name in public}
    close = get_close_matches(wanted.casefold(), spelt, n=1)
    return f' The nearest is "{spelt[close[0]]}".' if close else ""


def against_tables(found: Against) -> tuple[Table, Table]:
    rows = [
        [e.name, e.public_name, str(e.rank), str(e.public_rank), percent(e.score), e.public]
        for e in found.configs
    ]
    header = [
        "configuration",
        "public name",
        "our rank",
        "public rank",
        "our score",
        f"public {found.column}",
    ]
    rows += [[name, "(not matched)", *[""] * 4] for name in found.unmatched]
    beside = Table(f"Against {found.file}", header, rows, 2, [*_agreement(found), *_left_out(found)])
    rows = [
        [each.ahead, each.behind, hundredths(each.difference), "yes" if each.more_than_noise else "no"]
        for each in found.reversals[:_MOST_LISTED]
    ]
    total = len(found.reversals)
    more = f": {len(rows)} of {total:,} (--json has all)" if total > len(rows) else ""
    header = ["ahead here", "ahead there", "our gap", "more than noise here"]
    return beside, Table(f"Where the two part{more}", header, rows, 2)


def _agreement(found: Against) -> Iterator[str]:
    size = counted(len(found.configs), "configuration")
    if found.kendall_tau is None or found.p_value is None:
        why = "one side has them all level" if len(found.configs) > 1 else "that takes two or more"
        yield f"With {size} matched, there is no agreement to measure: {why}."
        return
    if len(found.configs) < _FEWEST_TO_SHOW:
        chance = "With so few, any order could be chance."
    elif found.p_value < stats.ALPHA:
        chance = f"They {'agree' if found.kendall_tau > 0 else 'disagree'} by more than chance."
    else:
        chance = f"That could be chance (p = {found.p_value:.2f})."
    yield (
        f"On {size}, Kendall's tau-b is {found.kendall_tau:.2f} and Spearman's rho is {found.spearman:.2f} "
        f"(1 is the same order, -1 its reverse). {chance}"
    )
    if found.reversals:
        clear = sum(each.more_than_noise for each in found.reversals)
        yield (
            f"The two reverse {counted(len(found.reversals), 'pair')}, of which {clear or 'none'} "
            f"{'are' if clear > 1 else 'is'} more than noise on our side. The public side's noise is unknown."
        )


def _left_out(found: Against) -> Iterator[str]:
    rows = [each.public_name for each in found.configs]
    for row in dict.fromkeys(row for row in rows if rows.count(row) > 1):
        yield f"{listed([each.name for each in found.configs if each.public_name == row])} share one row."
    for name, why in found.unmatched.items():
        yield f"{name} is not matched. {why}"
    if found.unmatched:
        yield 'To match one yourself: --match "CONFIGURATION=PUBLIC NAME"'
    if found.unmatched_public:
        yield f"Only in {found.file}: {listed(found.unmatched_public)}."
