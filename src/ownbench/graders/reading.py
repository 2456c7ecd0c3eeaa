"""Finding the answer in a reply."""

import re
import unicodedata

_TAGS = "think|thinking|reasoning|thought"
_REASONING = re.compile(rf"<({_TAGS})>.*?(?:</\1>|\Z)", re.S | re.I)
_REASONING_END = re.compile(rf"</(?:{_TAGS})>", re.I)
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚ʼ′", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("\u00ad\u200b\ufeff", "")
)
_STATED = re.compile(
    r"(?<!if the )(?<!whether the )(?<!suppose the )"
    r"\b(?:answer|(?:correct|best|my|final) (?:choice|option))[*_\"]*"
    r"(?:[ \t]*[:=]|[ \t]+(?:is|would be|should be|must be)\b[*_]*:?|[ \t]*(?=\n))"
    r"[*_]*\s*(?=(?P<said>.{1,400}))"
    r"|<answer>\s*(?P<tagged>[^<]{1,400}?)\s*</answer>"
    r"|\\(?:boxed|fbox)\{(?P<boxed>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
    r"|^####[ \t]*(?P<hashed>\S*\d\S*)[ \t]*$",
    re.I | re.M,
)
_LATEX_TEXT = re.compile(r"\\(?:text|math)(?:bf|rm|it)?\{([^{}]*)\}")

_TELLS = (
    "say|said|state|specif|mention|provid|give|list|includ|contain|indicat|disclos|cover|address|appear|name"
)
_SOURCE = "document|text|passage|context|excerpt|information|material|notes?|above"
_ABSTENTION = re.compile(
    r"\b(?:i|we) (?:\w+ly )?(?:do not|don'?t) (?:\w+ly )?"
    r"(?:know|have (?:\w+ ){0,2}(?:information|access|data|details))"
    r"|^\W*(?:(?:do not|don'?t) know|not sure|no idea|unknown|unclear|n/a|idk)\W*$"
    r"|\bi(?:'m| am) (?:not (?:sure|certain|able to)|unsure|unable to)|\bi have no (?:idea|way)"
    r"|\bi (?:cannot|can'?t|could not|couldn't) (?:\w+ly )?(?:say|tell|know|find|help|assist|provide|predict)"
    r"|\b(?:cannot|can not|can'?t|unable to|impossible to|not possible to|no way to) "
    r"(?:be )?(?:determin|answer|know)"
    r"|(?:\bnot enough|n't enough|\binsufficient|\bno) (?:\w+ )?information"
    rf"|(?:\b(?:does|do|did|is|are|was|were)(?: not|n't)|^\W*not|\bnever) (?:\w+ly )?(?:{_TELLS})"
    rf"|(?:\bnot|n't) (?:found |available |present )?in (?:the|this|that) (?:\w+ )?(?:{_SOURCE})\b"
    r"|\bno \w+(?: \w+){0,2} (?:is|are|was) (?:mentioned|stated|specified|given|listed|provided)"
    r"|\bno mention\b|\bsays nothing\b|\bis silent\b|\bunanswerable\b|\bis (?:unknown|not known)\b"
)
_GUESS = re.compile(
    r"\b(?:my (?:best )?(?:guess|estimate)|i(?:'d| would| will|'ll)? (?:guess|estimate|assume))\b"
    r"|\b(?:but|however|though|so)\b[^.!?]{0,60}"
    r"\b(?:probably|likely|typically|usually|presumably|i think|i believe|i'd say"
    r"|(?:it's|it is|must be) \W?\d)"
)


def without_reasoning(output: str) -> str:
    """Reasoning is not an answer, even if its tag never closes or the chat template opened it."""
    if "<" in output:
        output = _REASONING_END.split(_REASONING.sub("", output))[-1]
    return output.strip()


def plain(text: str) -> str:
    """Text with one form of each quote, dash and accent."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def comparable(text: str, *, case_sensitive: bool = False) -> str:
    """Text without the differences that a reader would not count."""
    flat = " ".join(unicodedata.normalize("NFKC", plain(text)).split())
    return flat if case_sensitive else flat.casefold()


def undecorated(text: str) -> str:
    """Text without the Markdown, LaTeX, quotes and full stop around it."""
    return text.strip(" \t\n*_`$\"'").removesuffix(".").strip(" *_`$\"'")


def stated_answers(reply: str) -> list[str]:
    """What follows each "Answer:" or the like, the last one first."""
    found = [match[match.lastindex or 0] for match in _STATED.finditer(reply)]
    return [_LATEX_TEXT.sub(r"\1", each).strip() for each in reversed(found)]


def has_words(text: str, phrase: str) -> bool:
    """Whether `phrase` stands in `text` on its own: "5" is not in "25", "5.5" or "-5"."""
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        before, after = text[max(0, start - 2) : start][::-1], text[end : end + 2]
        negated = phrase[0].isdigit() and before[:1] == "-" and not before[1:].isalnum()
        if not (_runs_on(phrase[0], before) or _runs_on(phrase[-1], after) or negated):
            return True
        start = text.find(phrase, start + 1)
    return False


def _runs_on(edge: str, beyond: str) -> bool:
    if edge.isdigit() and beyond[:1] in (".", ",") and beyond[1:].isdigit():
        return True
    return _is_spaced_letter(edge) and _is_spaced_letter(beyond[:1])


def _is_spaced_letter(character: str) -> bool:
    """Chinese, Japanese and Thai put no spaces between words, and Korean none before its particles."""
    if not character.isalnum():
        return False
    return unicodedata.east_asian_width(character) != "W" and not "\u0e00" <= character <= "\u0eff"


def abstains(reply: str) -> bool:
    """Whether a reply in English declines to answer, and does not go on to guess."""
    stated = stated_answers(reply)
    text = comparable(stated[0] if stated else reply).replace("*", "")
    return bool(_ABSTENTION.search(text)) and not _GUESS.search(text)
