"""Finding the levels of a sweep whose effect would mislead, before anything is spent."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.harnesses import HARNESSES, prompt_for
from ownbench.providers import provider_for
from ownbench.records import Config, Sweep, Task, Variant, digest
from ownbench.suites.sweeps import FLAG

_IN_THE_PROMPT = ("system", "template", "timeout", "tokens_per_point")
_IN_THE_REQUEST = ("effort", "temperature", "route", "extra_body")
_FOR_A_MODEL = (*_IN_THE_REQUEST, "max_tokens", "base_url", "api")
_CHANGE_THE_PRICE = ("model", "route", "base_url")


def check_sweep(sweep: Sweep, configs: Sequence[Config], tasks: Sequence[Task]) -> Sweep:
    """Refuse levels that cannot differ, and note doubts about those that may not."""
    by_name = {config.name: config for config in configs}
    variants = {variant: by_name[variant.name] for variant in sweep.variants}
    _require_distinct(sweep, {variant: config.fingerprint() for variant, config in variants.items()}, None)
    _require_distinct(
        sweep, {variant: _felt(config, tasks) for variant, config in variants.items()}, variants
    )
    swept = [factor.name for factor in sweep.factors]
    doubts = (doubt for variant, config in variants.items() for doubt in _doubts(swept, variant, config))
    return replace(sweep, doubts=tuple(dict.fromkeys(doubts)))


def _require_distinct(
    sweep: Sweep, hashes: Mapping[Variant, str], configs: Mapping[Variant, Config] | None
) -> None:
    for position, factor in enumerate(sweep.factors):
        seen: dict[object, Variant] = {}
        for variant, hashed in hashes.items():
            if (twin := seen.setdefault((variant.apart_from(position), hashed), variant)) == variant:
                continue
            why = (
                f"the {configs[variant].harness} harness would do the same under both: it ignores "
                f"{factor.name}, or the tasks or another setting override it"
                if configs
                else "they are one setup, and would share their trials"
            )
            raise InputError(
                f"{twin.name} and {variant.name} cannot differ, since {why}. "
                "Drop a level, or leave that configuration out.",
                FLAG,
            )


def _felt(config: Config, tasks: Sequence[Task]) -> str:
    """A hash of what reaches the model or the agent, which can be less than the configuration says."""
    prompts = [prompt_for(task, config) for task in tasks]
    if config.harness == "function":
        return digest((config.version, [(prompt.messages, prompt.timeout) for prompt in prompts]))
    spent, sent = [*_IN_THE_PROMPT], None
    if config.harness in ("chat", "loop"):
        spent, sent = [*spent, *_IN_THE_REQUEST, "max_tokens"], provider_for(config).parameters()
    elif HARNESSES[config.harness].is_agent:  # it asks for its own token limit, which max_tokens can only cap
        prompts = [replace(prompt, max_tokens=0) for prompt in prompts]
        spent += () if config.model else _FOR_A_MODEL
    blank = Config()
    rest = replace(config, **{key: getattr(blank, key) for key in spent})
    return digest((rest.fingerprint(), sent, prompts))


def _doubts(swept: Sequence[str], variant: Variant, config: Config) -> Iterator[str]:
    if "effort" in swept and config.effort and config.model:
        if config.effort not in provider_for(config).efforts:
            yield (
                f"{config.model} is not known to take every effort of this sweep. Each is sent, but if the "
                "server ignores them, their effect is only noise."
            )
        if config.harness == "command":
            yield f"{variant.base} gets the swept effort only in requests where its agent names none."
    if "version" in swept:
        yield "version only keeps trials apart. Unless you change something else, its effect is noise."
    if config.price and not config.price.listed and "price" not in swept:
        for key in filter(swept.__contains__, _CHANGE_THE_PRICE):
            yield f"The price that you gave applies to every {key} of this sweep, so its costs may be off."
