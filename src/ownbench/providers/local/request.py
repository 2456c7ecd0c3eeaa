"""What a local model is asked."""

from typing import Any

from ownbench.records import Amount, Natural, Positive, Record, Share


class Sampling(Record, frozen=True, kw_only=True):
    """What `extra_body` may hold. An option that is unset comes from the model's generation config."""

    do_sample: bool | None = None
    temperature: Amount | None = None
    top_k: Natural | None = None
    top_p: Share | None = None
    min_p: Amount | None = None
    repetition_penalty: Positive | None = None
    no_repeat_ngram_size: Natural | None = None
    min_new_tokens: Natural | None = None
    chat_template_kwargs: dict[str, Any] | None = None


class Request(Record, frozen=True):
    messages: list[dict[str, Any]]
    max_tokens: int
    sampling: Sampling = Sampling()
    tools: list[dict[str, Any]] | None = None
