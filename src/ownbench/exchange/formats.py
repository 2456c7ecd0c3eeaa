"""The formats that can be exported."""

from functools import partial
from pathlib import Path

from ownbench.errors import InputError, suggestion
from ownbench.exchange import lines
from ownbench.exchange.atif import write_trajectories
from ownbench.exchange.harbor import write_tasks
from ownbench.exchange.protocol import Export, Format, Source
from ownbench.exchange.writing import filling

FORMATS = {
    "jsonl": Format(partial(lines.write_lines, lines.as_jsonl), ending=".jsonl"),
    "csv": Format(partial(lines.write_lines, lines.as_csv), ending=".csv"),
    "json": Format(partial(lines.write_lines, lines.as_json)),
    "atif": Format(
        write_trajectories,
        is_folder=True,
        caution="It holds your prompts, with replies and grades that give answers away. Keep it private.",
    ),
    "harbor": Format(
        write_tasks,
        holds="task",
        is_folder=True,
        caution="It holds your answers, hidden tests and any repository's code. Keep it private.",
    ),
}


def format_named(name: str | None, out: Path | None) -> str:
    """With no name, the one that `out` ends in, or else JSONL."""
    if name is None:
        ending = out.suffix.lower() if out else ""
        return next((name for name, each in FORMATS.items() if each.ending == ending), "jsonl")
    if name not in FORMATS:
        raise InputError(f'unknown format "{name}". {suggestion(name, FORMATS)}', "--format")
    return name


def write(name: str, source: Source, out: Path | None) -> Export:
    form = FORMATS[name]
    if not form.is_folder:
        if out and out.is_dir():
            raise InputError(f"is a folder, and {name} is one file. Name a file.", str(out))
        written = form.write(source, out)
    elif out is None:
        raise InputError(f"{name} is a folder of files. Name a new one, as in --out {name}", "--out")
    else:
        with filling(out) as draft:
            written = form.write(source, draft)
    return Export(
        format=name,
        out=str(out) if out else None,
        written=written.total,
        skipped=list(written.skipped),
        caution=form.caution,
    )
