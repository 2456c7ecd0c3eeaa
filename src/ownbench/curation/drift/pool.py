"""Tasks and queries side by side, each different text once."""

import random
from collections.abc import Sequence

import numpy as np

from ownbench.curation.drift.sampling import Sample
from ownbench.curation.drift.templates import without_templates
from ownbench.curation.drift.wording import Words, similarities, words_of
from ownbench.records import Task
from ownbench.stats.two_sample import capped, covering_similarity

MOST_TASKS = 2000


class Pool:
    """The queries come first. A task that is in the log word for word shares that query's index."""

    def __init__(self, tasks: Sequence[Task], sample: Sample, seed: int) -> None:
        tasks = sorted(tasks, key=lambda task: task.id)
        if len(tasks) > MOST_TASKS:
            tasks = random.Random(seed).sample(tasks, MOST_TASKS)
        self.queries = list(sample.queries.values())
        written = [words_of(task.prompt) or ("",) for task in tasks]
        bare = without_templates(written, list(sample.queries))
        self.templated = sum(before != after for before, after in zip(written, bare, strict=True))
        index: dict[Words, int] = {words: at for at, words in enumerate(sample.queries)}
        self.task_ids: dict[int, list[str]] = {}
        for task, words in zip(tasks, bare, strict=True):
            self.task_ids.setdefault(index.setdefault(words, len(index)), []).append(task.id)
        self.texts = list(index)
        self.suite = np.array(sorted(self.task_ids), np.intp)
        self.similar = similarities(self.texts)

        counts = np.array([each.count for each in self.queries], float)
        padding = (0, len(index) - len(counts))
        self.counts = np.pad(counts, padding)
        self.traffic = np.pad(capped(counts, len(self.suite)), padding)
        self.weights = np.maximum(self.traffic, 1)
        """As if each task that the log lacks were one more line of it."""
        self.covering = covering_similarity(self.similar, self.weights, len(self.suite), seed)
