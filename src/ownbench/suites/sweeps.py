"""Crossing configurations with every level of each factor of a sweep."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.records import BASELINES, Config, Factor, Quantization, Sweep, Variant
from ownbench.suites.documents import parse_yaml
from ownbench.suites.secrets import keys_hidden
from ownbench.text import excerpt
from ownbench.validation import as_text, require_mapping

FLAG = "--sweep"
ATTEMPTS = 5
"""Enough to measure the noise between repeats."""

UNSET = "unset"
_MOST_COMBINATIONS = 256
_LONGEST_NAME = 60

Levels = Mapping[str, Any]
"""A factor's values, by their names."""
Resolve = Callable[[Mapping[str, Any]], tuple[Sequence[Config], Sequence[str]]]
"""The chosen configurations with these keys set on them, and any warnings."""


class Crossed(NamedTuple):
    sweep: Sweep
    configs: list[Config]
    """The variants, and then the baselines, which have no settings to vary."""
    warnings: list[str]


@keys_hidden()
def read_factors(given: Any, fixed: Iterable[str]) -> dict[str, Levels]:
    """Each key's levels are a list, or text as the command takes it. `fixed` are the keys under --set."""
    factors = {key: _levels(key, each) for key, each in require_mapping(given, "sweep", FLAG).items()}
    for key in factors.keys() & set(fixed):
        raise InputError(f"{key} is both swept and set. Remove it from --set.", FLAG)
    if (count := math.prod(map(len, factors.values()))) > _MOST_COMBINATIONS:
        problem = f"these levels make {count:,} combinations, and the most is {_MOST_COMBINATIONS}."
        raise InputError(f"{problem} Sweep fewer at a time.", FLAG)
    return factors


@keys_hidden()
def cross(factors: Mapping[str, Levels], resolve: Resolve) -> Crossed:
    families: dict[str, dict[Variant, Config]] = {}
    baselines: dict[str, Config] = {}
    warnings: list[str] = []
    for names in itertools.product(*factors.values()):
        chosen = dict(zip(factors, names, strict=True))
        label = ",".join(f"{key}={name}" for key, name in chosen.items())
        try:
            configs, heard = resolve({key: factors[key][name] for key, name in chosen.items()})
        except InputError as error:
            place = "" if error.place == "--set" else error.place
            raise InputError(error.problem, ": ".join(filter(None, [f"{FLAG} {label}", place]))) from None
        # These are about a model, so they must say which.
        warnings += (
            [f"With model={chosen['model']}, {each}" for each in heard] if "model" in chosen else heard
        )
        for config in configs:
            if config.is_baseline:
                baselines[config.name] = config
                continue
            variant = Variant(f"{config.name}:{label}" if config.name else label, config.name, names)
            families.setdefault(config.name, {})[variant] = replace(config, name=variant.name)
    if not families:
        raise InputError("a baseline has no settings to vary. Name a configuration with -c or -m.", FLAG)
    variants = _without_twins(families, warnings)
    sweep = Sweep(tuple(Factor(key, tuple(levels)) for key, levels in factors.items()), tuple(variants))
    return Crossed(sweep, [*variants.values(), *baselines.values()], warnings)


def _without_twins(
    families: Mapping[str, Mapping[Variant, Config]], warnings: list[str]
) -> dict[Variant, Config]:
    """Configurations that differ only in what is swept have the same variants, which must count once."""
    first: dict[tuple[str, ...], str] = {}
    kept: dict[Variant, Config] = {}
    for base, family in families.items():
        twin = first.setdefault(tuple(config.fingerprint() for config in family.values()), base)
        if twin == base:
            kept |= family
        else:
            warnings.append(f"{base} is left out, since under this sweep it is the same setup as {twin}.")
    return kept


def _levels(key: str, given: Any) -> Levels:
    values = _parsed(key, given) if isinstance(given, str) else given
    if not isinstance(values, list | tuple | range) or len(values) < 2:
        raise InputError(f"{key} needs two levels or more, as in effort=low,high. For one, use --set.", FLAG)
    written = [_written(value) for value in values]
    for number, text in enumerate(written):
        if text in written[:number]:
            raise InputError(f'{key} has the level "{excerpt(text)}" twice. Remove one.', FLAG)
        if key == "harness" and text in BASELINES:
            raise InputError(f'"{text}" is a baseline, not a level. Add it with: -c {text}', FLAG)
    names = [excerpt(text, _LONGEST_NAME) or '""' for text in written]
    if len(set(names)) < len(names):  # long texts that start alike
        names = [f"({number}) {name}" for number, name in enumerate(names, 1)]
    return {name: _value(key, value) for name, value in zip(names, values, strict=True)}


def _parsed(key: str, text: str) -> Any:
    try:
        return parse_yaml(f"[{text}]", FLAG)[0]
    except InputError:
        raise InputError(
            f"the levels of {key} cannot be read. Part them with commas, and put quotes around text that "
            f"holds a comma, a colon or a brace, as in: {FLAG} 'system=\"Be brief, please.\",{UNSET}'",
            FLAG,
        ) from None


def _written(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    return UNSET if value is None else as_text(value)


def _value(key: str, value: Any) -> Any:
    if value == UNSET:
        return None
    if key == "route" and isinstance(value, str):
        return {"min_quantization": value} if value in get_args(Quantization) else {"only": [value]}
    return value
