"""Voters and players, who are known only by the names that they give."""

import unicodedata
from typing import NamedTuple

from ownbench.errors import InputError

LONGEST_NAME = 40

_MARKS = " .'’-_"


class Person(NamedTuple):
    name: str
    key: str
    """The same however the name is capitalised or spaced."""


def person_called(given: str) -> Person:
    """A guest's name goes into the owner's terminal, spreadsheets and Markdown, so it is held to words."""
    name = _tidied(given)
    is_words = all(each in _MARKS or unicodedata.category(each)[0] in "LMN" for each in name)
    if not (is_words and name[:1].isalnum() and len(name) <= LONGEST_NAME):
        raise InputError(f"Give a name of up to {LONGEST_NAME} letters, digits, spaces, dots or hyphens.")
    return Person(name, key_of(name))


def key_of(name: str) -> str:
    return _tidied(name).casefold()


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())
