"""Reading which of a task's choices a reply picks."""

import re
from string import ascii_uppercase

from ownbench.graders.abstention import abstains_at_once, declines
from ownbench.graders.reading import (
    abridged,
    clauses,
    comparable,
    drafts,
    has_words,
    is_denied,
    places,
    plain,
    sentences,
    stated_answers,
    undecorated,
)
from ownbench.records import Task

_LETTERS_WITHOUT_CHOICES = ascii_uppercase[:10]
_LEADING = re.compile(
    r"(?:[\s*_`$\"'(\[{#<>]|\\[(\[]|(?i:option|choice|letter|therefore|clearly|probably|most likely)\b,?)*+"
    r"(?P<letter>[A-Za-z])(?![A-Za-z\dÀ-ɏ+]|['.-]\w)(?P<rest>.*)"
)
_ANOTHER = re.compile(
    r"[\s*_$)\]]*+(?:[,(] ?)?(?:[,/&]|or\b|and\b|but it \w+ (?:also )?be)"
    r"(?: maybe| possibly| perhaps)?(?i: option)?[\s*_$(\[]*+"
    r"([A-Z])\b(?! (?:is|are|was|think|believe|am)\b|')"
)
_NEXT_WORD = re.compile(r" +(\w+)")
_AFTER_A_LETTER = {"because", "since", "as", "is", "which", "or", "and", "given"}
_NONE = re.compile(r"\W*+(?:none|neither)\b", re.I)
_LABEL = re.compile(r"^[ \t*_(\[#-]*+(?:Option )?([A-Z])[*_]*+[.):\]][*_]*+(?:\s|$)", re.M)
_MARKED = re.compile(
    rf"{_LABEL.pattern}|\*\*\(?([A-Z])(?:[.):][^*\n]*+)?\*\*|\(([A-Z])\)|\b([A-Z])\) "
    r"|\b([A-Z])(?= or [A-Z]\b)|[选是]([A-Z])(?![A-Za-z])"
    r"|\b(?i:option|choice) ([A-Z])\b"
    r"|\b(?i:is|be|it's|but|so|think|say|guess|or) ([A-Z])\b(?!['-]\w| (?!because|since)\w)",
    re.M,
)
_CHOSEN = re.compile(
    r"\b(?i:choose|pick|select|go(?:ing)? with|leav(?:es|ing)|correct:) (?:option )?"
    r"[*(]*+([A-Z])\b(?!'| or\b)"
    r"|\b([A-Z])[*)]*+(?: \([^()]*+\))? is (?:the )?(?:correct|right|answer|best)\b"
)
_TICKED = re.compile(rf"{_LABEL.pattern}.*(?:[✓✔✅]|[-—:(] ?\*{{0,2}}[Cc]orrect\b)", re.M)
_WRONG = re.compile(r"[✗❌]|\b(?:incorrect|wrong|not (?:correct|right|it)|eliminat\w+|ruled? out)\b", re.I)
_REJECTION = re.compile(rf"{_WRONG.pattern}|n't\b|\b(?:not|cannot|neither|tempting|too)\b", re.I)
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


def letters(task: Task) -> str:
    return ascii_uppercase[: len(task.choices)] or _LETTERS_WITHOUT_CHOICES


def letter_of(answer: str, task: Task) -> str | None:
    letter = answer.strip("(). ").upper()
    if len(letter) == 1 and letter in letters(task):
        return letter
    return _spelled_out(answer, task)


def _spelled_out(text: str, task: Task) -> str | None:
    """The letter of the choice that `text` is, word for word."""
    wanted = undecorated(comparable(text))
    labelled = zip(ascii_uppercase, task.choices, strict=False)
    return next((letter for letter, choice in labelled if undecorated(comparable(choice)) == wanted), None)


def picked_letters(reply: str, task: Task) -> set[str]:
    """A reply that hedges picks several."""
    for draft in drafts(plain(abridged(reply))):
        for stated in stated_answers(draft):
            if found := _opening(stated, task) or _mentioned(sentences(stated)[:1], task):
                return found
            if declines(stated) or _NONE.match(stated):
                return set()
        if found := _unstated(draft, task):
            return found
    return set()


def _unstated(text: str, task: Task) -> set[str]:
    """From the firmest sign to the weakest."""
    parts = sentences(text)
    for part in parts[-1:] + [each.partition(" because ")[0] for each in parts[:1]]:
        if letter := letter_of(undecorated(part).strip("[],"), task):
            return {letter}
    chosen = {_group(match) for part in _unrejected(parts) for match in _CHOSEN.finditer(part)}
    chosen |= set(_TICKED.findall(text))
    if chosen or abstains_at_once(text, task):
        return chosen
    labels = _LABEL.findall(text)
    if len(labels) == 1 and _LABEL.match(text) and not _WRONG.search(text.partition("\n")[0]):
        return _opening(parts[0], task)
    # In a list of the options, a letter marks nothing: go by what the reply says around the list.
    around = [line for line in text.splitlines() if not _LABEL.match(line)]
    return _mentioned(sentences("\n".join(around)) if len(labels) > 1 else parts, task)


def _mentioned(parts: list[str], task: Task) -> set[str]:
    """The choices that are marked by letter, or else in bold, or else named, and are not ruled out."""
    text = "\n".join(_unrejected(parts))
    marked = {_group(match) for match in _MARKED.finditer(text)} & set(letters(task))
    return marked or _named(" ; ".join(_BOLD.findall(text)), task) or _named(text, task)


def _unrejected(parts: list[str]) -> list[str]:
    return [clause for part in parts for clause in clauses(part) if not _REJECTION.search(clause)]


def _group(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _opening(stated: str, task: Task) -> set[str]:
    """The letters that a stated answer opens with. "A dog" and "I think" open with words."""
    if whole := letter_of(undecorated(stated), task):
        return {whole}
    if not (match := _LEADING.match(stated)):
        return set()
    letter, rest = match["letter"].upper(), match["rest"]
    spelled = _spelled_out(rest.strip(" *.:()-"), task)
    word = _NEXT_WORD.match(rest)
    could_be_word = match["letter"].islower() or letter in "AI"
    if word and could_be_word and word[1] not in _AFTER_A_LETTER and spelled != letter:
        return set()
    if rest.startswith(" is ") and _WRONG.match(rest, len(" is ")):
        return set()
    another = _ANOTHER.match(rest)
    return {letter, another[1] if another else spelled or letter}


def _named(text: str, task: Task) -> set[str]:
    """The choices whose words appear, leaving out any that is denied or is only part of a longer one."""
    flat = comparable(text)
    labelled = zip(ascii_uppercase, map(comparable, task.choices), strict=False)
    found = {
        letter: words
        for letter, words in labelled
        if any(not is_denied(flat, at) for at in places(flat, words))
    }
    return {
        letter
        for letter, words in found.items()
        if not any(words != other and has_words(other, words) for other in found.values())
    }
