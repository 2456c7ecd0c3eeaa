"""What an agent's CLI prints around its reply: colours, a banner of its settings, and what it spent."""

import re

from ownbench.text import without_colour

_BANNER = re.compile(r"\A(?:.*\n){0,3}?-{4,}\n(?P<settings>(?:[\w ]{1,30}: .*\n){2,20})-{4,}$", re.M)
_SETTING = re.compile(r"^(?:approval|provider|reasoning effort|session id|workdir):", re.M)
_LABEL = (
    r"(?:(?:total|session|api|input|output) )?(?:cost|duration|time(?: taken)?|elapsed|code changes|usage"
    r"|tokens?(?: used| usage)?)(?: \((?:API|wall)\))?"
)
_WORD = (
    r"tokens?|sent|received|input|output|in|out|cached?|read|write|hit|reasoning|total|cost|time|duration|took"
    r"|message|session|turns?|lines?|added|removed|usd|sec(?:onds?)?|min(?:utes?)?|ms|[hkms]"
)
_FIGURES = (
    rf"(?:\[[\dT:.Z-]{{10,30}}\] )?(?:{_LABEL}: *|tokens used\n)(?=(?:total=)?[~$]{{0,2}}\d)"
    rf"(?:[^a-z\n]|(?:{_WORD})(?![a-z])){{0,200}}+(?:\n|\Z)"
)
_SPENDING = re.compile(rf"(?:^|(?<=\.) )(?:{_FIGURES})++", re.I | re.M)
_ONLY_A_CLIS = re.compile(r"token|\((?:API|wall)\)", re.I)


def without_printout(output: str, *, has_diff: bool) -> str:
    """A bare "Total cost: $4" may be the answer to a question, so it goes only beside a change to code."""

    def spending(found: re.Match[str]) -> str:
        if has_diff or _ONLY_A_CLIS.search(found[0]):
            return "\n" if found[0].startswith(" ") else ""
        return found[0]

    output = without_colour(output)
    if (banner := _BANNER.match(output)) and _SETTING.search(banner["settings"]):
        output = output[banner.end() :]
    return _SPENDING.sub(spending, output)
