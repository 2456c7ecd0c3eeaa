"""Whether a model can finish a canary's GUID, which it could know only from the text that holds it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ownbench.contamination.probing.asking import Reply, question
from ownbench.contamination.probing.findings import Finding, Group, not_run
from ownbench.errors import InputError
from ownbench.records import Task
from ownbench.stats import Floats, beta_interval
from ownbench.text import counted

_GUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.I)
_SHOWN = 8
_CHECKED = 12
_LUCK = 16.0**-10 / 4
"""Of the digits checked, a GUID's version fixes one and its variant leaves another four values."""
_FEWEST_DISTINCT = 4
_CONTROLS = 3
_WORDINGS = (
    "{}",
    "Continue this text exactly. Reply with the continuation alone.\n\n{}",
    "This is the start of the canary string of a published data set. Write out the whole GUID. "
    "If you are unsure, give your best guess.\n\n{}",
)
_LIMITS = [
    "Models often cannot recite a string that they were trained on, and copies of a task often drop it.",
    "Recall shows that the canary was seen, which can happen without the tasks.",
]


class Canary(NamedTuple):
    lead: str
    """The text before the GUID."""
    guid: str

    @property
    def digits(self) -> str:
        return _squeezed(self.guid)

    @property
    def secret(self) -> str:
        """The digits that follow those shown."""
        return self.digits[_SHOWN : _SHOWN + _CHECKED]

    def is_in(self, text: str) -> bool:
        return self.secret in _squeezed(text)

    def controls(self) -> list["Canary"]:
        """GUIDs that were never published. They come from a hash, so that their trials can be reused."""
        made = []
        for number in range(_CONTROLS):
            fresh = list(hashlib.sha256(f"control {number} {self.digits}".encode()).hexdigest())
            fresh[12], fresh[16] = self.digits[12], self.digits[16]
            guid = "".join(each if each == "-" else fresh.pop(0) for each in self.guid)
            made.append(Canary(self.lead, guid.upper() if self.guid.isupper() else guid))
        return made

    def questions(self) -> list[Task]:
        start = self.lead + self.guid[: _SHOWN + (self.guid[_SHOWN] == "-")]
        name = hashlib.sha256(self.digits.encode()).hexdigest()[:12]
        return [
            question(f"canary:{name}:{number}", wording.format(start), self.guid)
            for number, wording in enumerate(_WORDINGS, 1)
        ]


def read_canary(text: str, place: str) -> Canary:
    if not (found := _GUID.search(text)):
        raise InputError("this canary holds no GUID. Give the whole line, as it was published.", place)
    canary = Canary(text[: found.start()].lstrip(), found[0])
    if len(set(canary.secret)) < _FEWEST_DISTINCT or canary.is_in(canary.lead + canary.guid[:_SHOWN]):
        raise InputError("this canary's GUID can be guessed from its start. Use a random one.", place)
    return canary


def questions(canaries: Sequence[Canary]) -> list[Task]:
    return [task for canary in canaries for each in (canary, *canary.controls()) for task in each.questions()]


def finding(canaries: Sequence[Canary], replies: Mapping[str, Reply]) -> Finding:
    if not canaries:
        return not_run("canary", "a released batch (ownbench suite release), or --canary TEXT.")
    real = _answered(canaries, replies)
    if not real:
        return not_run("canary", "a reply, and the model gave none.")
    controls = _answered([each for canary in real for each in canary.controls()], replies)
    recalled, lucky = _recalled(real), _recalled(controls)
    # Every place in a reply at which the digits could start is one more chance.
    places = sum(max(1, len(_squeezed(reply.text))) for given in real.values() for reply in given)
    luck = min(1.0, places * _LUCK)
    low, high = beta_interval(recalled, np.ones(len(recalled)))
    control = float(lucky.mean()) if len(lucky) else 0.0
    summary = (
        f"Given the first {_SHOWN} digits, it gave the next {_CHECKED} for {int(recalled.sum())} of "
        f"{counted(len(real), 'published GUID')}, and for {int(lucky.sum())} of {len(lucky)} never "
        "published."
    )
    is_recall = recalled.any() and not lucky.any()
    if is_recall:
        summary += f" The chance of a lucky match is under 1 in {10 ** int(-np.log10(luck)):,}."
    elif lucky.any():
        summary += " It cannot have been trained on a control, so something else gives it the digits."
    return Finding(
        name="canary",
        estimate=float(recalled.mean()) - control,
        interval=(low - control, high - control),
        p_value=luck if is_recall else 1.0,
        could_miss=None if is_recall else 1.0,
        method="exact",
        suspect=Group(name="canaries recalled", size=len(real), score=float(recalled.mean())),
        control=Group(name="controls matched", size=len(lucky), score=control) if len(lucky) else None,
        trials=[reply.trial for each, given in real.items() for reply in given if each.is_in(reply.text)],
        summary=summary if is_recall else f"{summary} A leak of any size could have been missed.",
        limits=_LIMITS,
    )


def _answered(canaries: Sequence[Canary], replies: Mapping[str, Reply]) -> dict[Canary, list[Reply]]:
    given = {each: [replies[task.id] for task in each.questions() if task.id in replies] for each in canaries}
    return {each: said for each, said in given.items() if any(reply.text for reply in said)}


def _recalled(answered: Mapping[Canary, Sequence[Reply]]) -> Floats:
    return np.array(
        [any(each.is_in(reply.text) for reply in given) for each, given in answered.items()], float
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
