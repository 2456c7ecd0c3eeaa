"""Tables with too many rows to hold at once."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from ownbench.tabular import grid
from ownbench.tabular.decoding import LARGEST_FILE, format_of, read_text
from ownbench.tabular.reading import read_table
from ownbench.tabular.row import Row

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_LINE = re.compile(r".*\n|.+")
_AT_ONCE = 4096


def stream_table(
    path: Path, name: str, *, expected: Collection[str], numeric: Collection[str]
) -> Iterator[Row]:
    """The rows of `read_table`. A CSV or TSV file that starts with its header is split a part at a time."""
    done = 0
    if separator := _SEPARATORS.get(format_of(path)):
        lines = _lines(read_text(path, name), separator)
        try:
            header = next(lines, (0, []))
            if grid.likeness(header[1], expected)[0] > 1:
                while part := list(islice(lines, _AT_ONCE)):
                    for row in grid.rows([header, *grid.filled(part)], name, expected):
                        done += 1
                        yield row
                return
        except csv.Error:
            pass  # `read_table` reads on, or says what is wrong
        del lines
    yield from islice(read_table(path, name, expected=expected, numeric=numeric), done, None)


def _lines(text: str, separator: str) -> Iterator[grid.Line]:
    csv.field_size_limit(LARGEST_FILE)
    pieces = (found[0] for found in _LINE.finditer(text))
    reader, number = csv.reader(pieces, delimiter=separator, skipinitialspace=True, strict=True), 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1
