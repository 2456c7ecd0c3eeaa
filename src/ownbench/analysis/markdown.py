"""A report as Markdown."""

import re
from collections.abc import Sequence

from ownbench.analysis.parts import Table
from ownbench.analysis.report import Report
from ownbench.analysis.sweep_tables import sweep_sentences, sweep_table
from ownbench.analysis.tables import footing, heading, tables
from ownbench.text import printable


def as_markdown(report: Report) -> str:
    blocks = [f"## {_escaped(heading(report))}"]
    blocks += map(_table, tables(report))
    for sweep in report.sweeps:
        blocks += [_table(sweep_table(sweep)), *map(_escaped, sweep_sentences(sweep))]
    if notes := [*report.notes, *filter(None, [footing(report)])]:
        blocks.append("\n".join(f"- {_escaped(note)}" for note in notes))
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> str:
    title = [f"### {_escaped(table.title)}", ""] if table.title else []
    rule = "|:--|" + "--:|" * (len(table.header) - 1)
    return "\n".join([*title, _row(table.header), rule, *map(_row, table.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    """Names and providers' messages are text, never markup. A pair of dollar signs would start a formula."""
    return re.sub(r"[\\`*\[\]<|$]|\b_|_\b", r"\\\g<0>", printable(text).replace("\n", " "))
