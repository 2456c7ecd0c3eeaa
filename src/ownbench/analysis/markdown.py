"""A result as Markdown."""

import re
from collections.abc import Sequence

from ownbench.analysis.parts import Page, Table
from ownbench.text import printable


def as_markdown(page: Page) -> str:
    blocks = [f"## {_escaped(page.heading)}", *map(_escaped, page.verdict)]
    for table in page.tables:
        if table.rows:
            blocks += [_table(table), *map(_escaped, table.remarks)]
            if lines := printable("\n".join(table.commands)).splitlines():
                blocks.append("\n".join(f"    {line}" for line in lines))
    if notes := [*page.notes, *filter(None, [page.footing])]:
        blocks.append("\n".join(f"- {_escaped(note)}" for note in notes))
    if page.appendix and page.appendix.rows:
        blocks.append(_table(page.appendix))
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> str:
    title = [f"### {_escaped(table.title)}", ""] if table.title else []
    rule = "|" + ":--|" * table.words + "--:|" * (len(table.header) - table.words)
    return "\n".join([*title, _row(table.header), rule, *map(_row, table.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    """Names and providers' messages are text, never markup. A pair of dollar signs would start a formula."""
    return re.sub(r"[\\`*\[\]<|$]|\b_|_\b", r"\\\g<0>", printable(text).replace("\n", " "))
