"""Loading a chat model, and going from messages to tokens and back."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import huggingface_hub.utils as hub
import msgspec
import torch
import transformers

from ownbench.providers.local.request import Request, Sampling
from ownbench.providers.local.row import Row
from ownbench.providers.protocol import Fault, ProviderError, Reply
from ownbench.records import Outcome, Usage
from ownbench.text import excerpt

_USUAL_TOP_K = 50  # what transformers samples from when a model names none


class ChatModel:
    def __init__(self, source: str) -> None:
        name, revision = _name_and_revision(source)
        with _quietly():
            commit = _commit(name, revision)
            origin = {"revision": commit or revision, "trust_remote_code": False}
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **origin)
            if not self._tokenizer.chat_template:
                mend = "Name a chat or instruct version of it."
                raise ProviderError(f"{name} has no chat template. {mend}", Fault.FATAL)
            self.network = _network(name, origin)
        self._name = f"{name}@{commit}" if commit else Path(name).name
        self._context = getattr(self.network.config.get_text_config(), "max_position_embeddings", None)
        endings = self.network.generation_config.eos_token_id
        listed = endings if isinstance(endings, list) else [endings]
        self._endings = sorted({*listed, self._tokenizer.eos_token_id} - {None})

    def begin(self, request: Request) -> Row:
        text = self._tokenizer.apply_chat_template(
            request.messages,
            tools=request.tools,
            add_generation_prompt=True,
            tokenize=False,
            **request.sampling.chat_template_kwargs or {},
        )
        tokens = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        room = self._context - len(tokens) if self._context else request.max_tokens
        if room < 1:
            raise ProviderError(
                f"the prompt has {len(tokens):,} tokens, and this model's context holds {self._context:,}. "
                "Shorten it, or name another model.",
                Fault.REQUEST,
                excess="context",
            )
        pick = self._picker(request.sampling, len(tokens))
        return Row(tokens, len(tokens), min(room, request.max_tokens), self._endings, pick)

    def reply(self, row: Row, outcome: Outcome) -> Reply:
        written = row.tokens[row.prompt_length : -1 if outcome is Outcome.OK else None]
        # Special tokens stay, since some models mark their reasoning with them.
        text = self._tokenizer.decode(written, clean_up_tokenization_spaces=False)
        usage, host = Usage(row.prompt_length, row.written), self.network.device.type
        document = {"model": self._name, "text": text, "usage": usage, "max_tokens": row.limit}
        return Reply(
            outcome=outcome,
            text=text,
            usage=usage,
            model=self._name,
            host=host,
            document=msgspec.json.encode(document | {"dtype": str(self.network.dtype)}),
        )

    def _picker(self, given: Sampling, prompt_length: int) -> Callable[[list[int], Any], int]:
        """The choice that `generate()` would make, for one row with options of its own."""

        def option(name: str, usual: Any = None) -> Any:
            values = (getattr(given, name), getattr(self.network.generation_config, name, None), usual)
            return next((value for value in values if value is not None), None)

        asked_to_sample = bool(given.temperature) and given.do_sample is None
        samples = (asked_to_sample or option("do_sample")) and option("temperature", 1.0) > 0
        steps = transformers.LogitsProcessorList()
        if (penalty := option("repetition_penalty", 1.0)) != 1:
            steps.append(transformers.RepetitionPenaltyLogitsProcessor(float(penalty)))
        if size := option("no_repeat_ngram_size"):
            steps.append(transformers.NoRepeatNGramLogitsProcessor(size))
        if fewest := option("min_new_tokens"):
            steps.append(transformers.MinNewTokensLengthLogitsProcessor(prompt_length, fewest, self._endings))
        if samples:
            steps.append(transformers.TemperatureLogitsWarper(float(option("temperature", 1.0))))
            warpers = (
                (transformers.TopKLogitsWarper, option("top_k", _USUAL_TOP_K)),
                (transformers.TopPLogitsWarper, option("top_p")),
                (transformers.MinPLogitsWarper, option("min_p")),
            )
            steps.extend(warper(value) for warper, value in warpers if value)

        def pick(tokens: list[int], scores: Any) -> int:
            if steps:
                scores = steps(torch.tensor([tokens]), scores[None])[0]
            return int(torch.multinomial(scores.softmax(-1), 1) if samples else scores.argmax())

        return pick


def load_tokenizer(source: str) -> Any:
    name, revision = _name_and_revision(source)
    with _quietly():
        origin = {"revision": _commit(name, revision) or revision, "trust_remote_code": False}
        return transformers.AutoTokenizer.from_pretrained(name, **origin)


def _name_and_revision(source: str) -> tuple[str, str | None]:
    name, _, revision = (source, "", "") if Path(source).is_dir() else source.partition("@")
    return name, revision or None


def _commit(name: str, revision: str | None) -> str | None:
    """The hub's revision, which names the folder that it is cached in. A user's own folder has none."""
    try:
        file = transformers.utils.cached_file(name, "config.json", revision=revision)
    except (OSError, ValueError) as error:
        raise ProviderError(
            f'no model "{name}" could be fetched. Check the name, the network and, for a gated model, '
            f"HF_TOKEN. ({excerpt(str(error), 160)})",
            Fault.FATAL,
        ) from error
    if file is None:
        raise ProviderError(f"{name} has no config.json. Name a model in transformers' format.", Fault.FATAL)
    return None if Path(name).is_dir() else Path(file).parent.name


def _network(name: str, origin: dict[str, Any]) -> Any:
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    # Most CPUs emulate 16-bit arithmetic, several times slower.
    dtype = "auto" if device else torch.float32
    network, loading = transformers.AutoModelForCausalLM.from_pretrained(
        name, dtype=dtype, output_loading_info=True, **origin
    )
    if missing := loading["missing_keys"]:  # transformers would fill them with noise
        raise ProviderError(f"{name} lacks weights such as {min(missing)}. Save it again.", Fault.FATAL)
    return network.to(device or "cpu")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """No advice and no bar for reading weights. The hub's download bars stay."""
    log = transformers.utils.logging
    with contextlib.ExitStack() as undo:
        for library in ("transformers", "huggingface_hub"):
            logger = logging.getLogger(library)
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        if log.is_progress_bar_enabled() and not hub.are_progress_bars_disabled():
            log.disable_progress_bar()
            hub.enable_progress_bars()
            undo.callback(log.enable_progress_bar)
        yield
