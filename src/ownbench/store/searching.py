"""Looking through replies without reading them out of the database."""

import re
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

_BEFORE, _GLANCE = 40, 400
"""In characters."""
_DEEPEST = 100_000
"""How far into a reply a glance looks for the phrase."""
_RARE_TO_COMMON = "zqxjkvbpygfwmucldrhsnioate "
_MAPPED = 1 << 31


class Glance(NamedTuple):
    reply: str
    reason: str | None


class Work(NamedTuple):
    """What a trial handed in, and what its grader made of it."""

    reply: str
    diff: str | None
    """A hash."""
    rest: str | None
    """A hash of an agent's steps, and of whatever else a grader may read."""
    extracted: str | None
    details: str | None
    """The name of a blob."""


def saying(db: sqlite3.Connection, phrase: str) -> set[str]:
    """LIKE is the faster, but knows the cases of ASCII letters only.

    It stops at every match of a pattern's first letter, so the phrase is first tried from its rarest.
    """
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in phrase):
        rarest = min(phrase, key=lambda letter: _RARE_TO_COMMON.find(letter.lower()))
        escaped = (re.sub(r"[%_\\]", r"\\\g<0>", each) for each in (phrase[phrase.index(rarest) :], phrase))
        test, patterns = r"output LIKE ? ESCAPE '\'", [f"%{each}%" for each in escaped]
    else:
        test, patterns = "output GLOB ?", [f"*{''.join(map(_either_case, phrase))}*"]
    db.execute(f"PRAGMA mmap_size = {_MAPPED}")  # it halves the time to read every reply
    query = "SELECT json_group_array(id) FROM transcripts CROSS JOIN trials ON seq = trial WHERE "
    (found,) = db.execute(query + " AND ".join([test] * len(patterns)), patterns).fetchone()
    return msgspec.json.decode(found, type=set[str])


def glances(db: sqlite3.Connection, grade_keys: Mapping[str, str], phrase: str) -> dict[str, Glance]:
    query = f"""
        SELECT t.id,
               max(1, instr(lower(substr(output, 1, {_DEEPEST})), lower(?)) - {_BEFORE}) AS start,
               output,
               (SELECT reason FROM grades g WHERE g.trial = t.seq AND g.key = wanted.value
                ORDER BY score IS NULL, graded DESC LIMIT 1) AS reason
        FROM json_each(?) wanted JOIN trials t ON t.id = wanted.key JOIN transcripts ON trial = t.seq"""
    cut = f"SELECT id, start, substr(output, start, {_GLANCE}), substr(reason, 1, {_GLANCE}) FROM ({query})"
    rows = db.execute(cut, (phrase, msgspec.json.encode(grade_keys).decode()))
    return {trial: Glance("…" * (start > 1) + reply, reason) for trial, start, reply, reason in rows}


def work(db: sqlite3.Connection, grade_keys: Mapping[str, str]) -> dict[str, Work]:
    query = """
        SELECT t.id, x.output, x.diff, x.work, g.extracted, g.details
        FROM json_each(?) wanted CROSS JOIN trials t ON t.id = wanted.key
        JOIN transcripts x ON x.trial = t.seq JOIN grades g ON g.trial = t.seq AND g.key = wanted.value
        WHERE g.score IS NOT NULL ORDER BY g.graded"""
    rows = db.execute(query, (msgspec.json.encode(grade_keys).decode(),))
    return {trial: Work(*rest) for trial, *rest in rows}


def regraded(db: sqlite3.Connection) -> dict[tuple[str, str], list[float]]:
    query = """
        SELECT t.id, g.key, json_group_array(g.score) FROM grades g JOIN trials t ON g.trial = t.seq
        WHERE g.score IS NOT NULL GROUP BY g.trial, g.key HAVING min(g.score) < max(g.score)"""
    return {(trial, key): msgspec.json.decode(scores) for trial, key, scores in db.execute(query)}


def _either_case(letter: str) -> str:
    cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter
