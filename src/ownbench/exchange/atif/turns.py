"""From a flat list of steps to the model's turns, with each result beside its call."""

from dataclasses import dataclass, field

from ownbench.exchange.atif import wire
from ownbench.records import Inline, Outcome, Step, Transcript


@dataclass
class Call:
    step: Step
    seen: wire.Sighting | None
    result: Step | None = None


@dataclass
class Turn:
    reasoning: str = ""
    texts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    strays: list[Step] = field(default_factory=list)
    """Results whose call is not known."""
    loose_images: tuple[Inline, ...] = ()


def turns_of(transcript: Transcript, outcome: Outcome) -> list[Turn]:
    turns: list[Turn] = []
    previous = "result"
    for step, seen in zip(transcript.steps, wire.sightings(transcript), strict=True):
        opens = seen.opens_turn if seen else step.kind == "said"
        if not turns or (step.kind != "result" and (opens or previous == "result")):
            turns.append(Turn(seen.reasoning, loose_images=seen.loose_images) if seen and opens else Turn())
        if step.kind == "said":
            turns[-1].texts.append(step.text)
        elif step.kind == "call":
            turns[-1].calls.append(Call(step, seen))
        elif call := _answered_by(step, turns):
            call.result = step
        else:
            turns[-1].strays.append(step)
        previous = step.kind
    output = transcript.output
    if not turns and (output or outcome.counts):
        turns.append(Turn(wire.last_reasoning(transcript), [output]))
    elif output.strip() and not any(_says(turn, output) for turn in turns):
        turns.append(Turn(texts=[output]))
    return turns


def _answered_by(result: Step, turns: list[Turn]) -> Call | None:
    """The latest turn comes first, since a call that was cut off is never answered."""
    waiting = [
        call
        for turn in reversed(turns)
        for call in turn.calls
        if call.result is None and result.tool in (None, call.step.tool)
    ]
    # Parallel calls of one tool may be answered in any order.
    certain = (call for call in waiting if call.seen and wire.is_same(result.text, call.seen.result))
    return next(certain, waiting[0] if waiting else None)


def _says(turn: Turn, output: str) -> bool:
    wholes = ("".join(turn.texts), "\n".join(turn.texts), *turn.texts)
    return any(wire.is_same(text.strip(), output.strip()) for text in wholes)
