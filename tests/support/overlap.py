"""N-gram overlap worked out plainly, as an oracle for the scan. It knows nothing of shared instructions."""

import functools
import re
import unicodedata


@functools.cache
def _spelt(char):
    if char in "'’-._\N{SOFT HYPHEN}" or unicodedata.combining(char):
        return ""
    if unicodedata.name(char, "").startswith(("CJK", "HIRAGANA", "KATAKANA")):
        return f" {char} "
    return char if char.isalnum() else " "


def plain_words(text):
    text = re.sub(r"(?<=[0-9]),(?=[0-9][0-9])", "", text)
    return "".join(map(_spelt, unicodedata.normalize("NFKD", text).casefold())).split()


def _grams(words, n):
    return zip(*(words[at:] for at in range(n)), strict=False)


def overlaps(texts, documents, n):
    """For each text: its n-grams, how many of them occur, and the most that one document has."""
    sought = []
    for words in map(plain_words, texts):
        sought.append(set(_grams(words, len(words) if 8 <= len(words) < n else n)))
    every = set().union(*sought)
    lengths = set(map(len, every))
    found = []
    for words in map(plain_words, documents):
        if shared := every.intersection(gram for length in lengths for gram in _grams(words, length)):
            found.append(shared)
    anywhere = set().union(*found)
    return [
        (len(grams), len(grams & anywhere), max((len(grams & each) for each in found), default=0))
        for grams in sought
    ]


def counts(parts):
    """The same three numbers from a scan."""
    return [
        (part.total_grams, part.matched_grams, part.match.matched_grams if part.match else 0)
        for part in parts
    ]
