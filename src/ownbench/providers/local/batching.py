"""Continuous batching: rows join and leave between any two tokens, and keep their attention cache.

`generate()` cannot do this. It carries finished rows along until the longest ends, and starting it
again reads every prompt again, which on a CPU costs more than the replies do.
"""

import inspect
import time
from collections.abc import Iterator
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from ownbench.providers.local.row import Row

_PROMPT_PIECE = 256  # tokens read in one step, which bounds the wait for a cancellation
_MOST_PADDING = 384  # tokens. Rows that differ by more are batched apart.
_GUESS_WORTH_A_STEP = 32  # a shorter guess saves less than staying in the batch does


class Batcher:
    def __init__(self, network: Any) -> None:
        self._network = network
        self._accepted = inspect.signature(network.forward).parameters
        self._cache_name = next(
            (name for name in ("cache", "cache_params") if name in self._accepted), "past_key_values"
        )
        # Recurrent state cannot be padded or wound back, so such models take their rows one at a time.
        self._batches = not getattr(network, "_is_stateful", False) and all(
            type(layer) in (DynamicLayer, DynamicSlidingWindowLayer)
            for layer in DynamicCache(config=network.config).layers
        )

    def next_rows(self, rows: list[Row]) -> list[Row]:
        """New prompts first. Then the batch with the row that has had the least time."""
        started = [row for row in rows if row.written]
        if new := next((row for row in rows if not row.written), None):
            new.seconds = min((row.seconds for row in started), default=0.0)
            return [new]
        return min(self._groups(started), key=lambda group: min(row.seconds for row in group))

    def step(self, rows: list[Row]) -> None:
        began = time.perf_counter()
        with torch.inference_mode():
            if len(rows) == 1:
                self._step_alone(rows[0])
            else:
                logits = self._forward(rows, [row.tokens[-1:] for row in rows], 1)
                for row, scores in zip(rows, logits, strict=True):
                    row.extend(scores, [])
        for row in rows:
            row.seconds += (time.perf_counter() - began) / len(rows)

    def _groups(self, rows: list[Row]) -> Iterator[list[Row]]:
        group: list[Row] = []
        for row in sorted(rows, key=lambda row: row.seen):
            if not self._batches or len(row.guess) >= _GUESS_WORTH_A_STEP:
                yield [row]
            elif group and row.seen - group[0].seen > _MOST_PADDING:
                yield group
                group = [row]
            else:
                group.append(row)
        if group:
            yield group

    def _step_alone(self, row: Row) -> None:
        """A whole guess is checked in one pass, so a reply that loops soon reaches its limit."""
        unread = row.tokens[row.seen :]
        if self._batches and len(unread) > _PROMPT_PIECE:
            self._forward([row], [unread[:_PROMPT_PIECE]], 1)
            return
        guess = row.guess if self._batches else []
        (logits,) = self._forward([row], [unread + guess], len(guess) + 1)
        row.extend(logits, guess)
        if wrong := row.seen - (len(row.tokens) - 1):
            row.cache.crop(-wrong)
            row.seen -= wrong

    def _forward(self, rows: list[Row], fed: list[list[int]], kept: int) -> Any:
        """The logits at the last `kept` positions of each row."""
        device, count = self._network.device, len(fed[0])
        seen = torch.tensor([[row.seen] for row in rows], device=device)
        width = max(row.seen for row in rows)
        optional = {"position_ids": seen + torch.arange(count, device=device), "logits_to_keep": kept}
        output = self._network(
            input_ids=torch.tensor(fed, device=device),
            attention_mask=(torch.arange(width + count, device=device) >= width - seen).long(),
            use_cache=True,
            **{self._cache_name: _joined(rows, width) if self._batches else rows[0].cache},
            **{name: value for name, value in optional.items() if name in self._accepted},
        )
        for slot, row in enumerate(rows):
            row.cache, row.slot, row.seen = output[self._cache_name], slot, row.seen + count
        return output.logits[:, -kept:].float().cpu()


def _joined(rows: list[Row], width: int) -> Any:
    """One cache for these rows. It keeps even what a sliding window has passed, which the mask hides."""
    last = rows[0].cache
    if last is None:
        return DynamicCache()
    same_rows = all(row.cache is last and row.slot == slot for slot, row in enumerate(rows))
    if same_rows and len(last.layers[0].keys) == len(rows):
        return last

    def stacked(layer: int, part: str) -> Any:
        own = (getattr(row.cache.layers[layer], part)[row.slot, :, -row.seen :] for row in rows)
        return torch.stack([torch.nn.functional.pad(each, (0, 0, width - each.shape[1], 0)) for each in own])

    cache = DynamicCache()
    for layer in range(len(last.layers)):
        cache.update(stacked(layer, "keys"), stacked(layer, "values"), layer)
    return cache
