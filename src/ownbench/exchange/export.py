"""Writing trials as JSONL or CSV."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import msgspec

from ownbench.analysis import TrialLine
from ownbench.errors import InputError
from ownbench.records import new_id
from ownbench.tabular import write_csv


def write_trials(out: TextIO, lines: Iterable[TrialLine], form: str) -> None:
    rows = map(msgspec.to_builtins, lines)
    if form == "csv":
        write_csv(out, TrialLine.__struct_fields__, rows)
    elif form == "json":
        out.write(json.dumps({"trials": list(rows)}, indent=2) + "\n")
    else:
        # In ASCII, no reply can steer a terminal or hold a character that some readers take for a line end.
        out.writelines(json.dumps(row) + "\n" for row in rows)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is whole."""
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    draft = path if is_device else target.with_name(f".{target.name}.{new_id()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", newline="") as out:
            yield out
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}). Choose another path.", str(path)) from None
    finally:
        if not is_device:
            with contextlib.suppress(OSError):
                draft.unlink()
