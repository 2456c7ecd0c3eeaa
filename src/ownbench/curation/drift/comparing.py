"""From tasks and a sample of the log to the verdict, the gaps and what would fill them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ownbench.analysis.formats import percent
from ownbench.curation.drift.outcome import Cluster, Drift, Proposal, StaleTopic
from ownbench.curation.drift.pool import MOST_TASKS, Pool
from ownbench.curation.drift.proposals import command_for
from ownbench.curation.drift.sampling import Sample
from ownbench.curation.drift.topics import Vocabulary, clusters, representatives
from ownbench.records import Task
from ownbench.stats import ALPHA
from ownbench.stats.two_sample import SURELY_ALIKE, Indices, coverage, permutation_p
from ownbench.text import counted, excerpt, printable

_FEWEST_TO_TEST = 5
_ENOUGH_TASKS, _ENOUGH_QUERIES = 20, 30
"""With fewer, finding no difference says next to nothing."""
_MOST_CLUSTERS = 8
_LEAST_SHARE = 0.005
_EXAMPLES = 3


class Comparer:
    def __init__(self, tasks: Sequence[Task], sample: Sample, seed: int) -> None:
        self._pool = Pool(tasks, sample, seed)
        self._tasks, self._sample, self._seed = len(tasks), sample, seed

    def drift(
        self, suite: str, *, examples: int, add_to: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> Drift:
        """`add_to` has the options by which the proposed commands name the suite."""
        pool = self._pool
        tasks, queries = len(pool.suite), len(pool.queries)
        found = coverage(pool.similar, pool.traffic, pool.suite, pool.covering, self._seed)
        p_value = drifted = None
        if tested := min(tasks, queries) >= _FEWEST_TO_TEST:
            p_value = permutation_p(pool.similar, pool.weights, pool.suite, pool.covering, self._seed)
            if p_value <= ALPHA or (tasks >= _ENOUGH_TASKS and queries >= _ENOUGH_QUERIES):
                drifted = p_value <= ALPHA
        notes = [*notes, *self._notes()]
        if drifted is None:
            notes.append(
                f"Tasks: {tasks:,} different. Queries: {queries:,} different. "
                f"It takes {_ENOUGH_TASKS} and {_ENOUGH_QUERIES} for no difference to mean anything."
            )
        has_baseline = tested and found.drawn == tasks
        if tested and not has_baseline:
            notes.append(
                "The log is too short for a sample as large as the suite, so the excess is not known."
            )
        return Drift(
            suite=suite,
            tasks=self._tasks,
            queries=self._sample.lines,
            compared=queries,
            sampled=self._sample.rate < 1,
            drifted=drifted,
            p_value=p_value,
            uncovered=found.missed,
            uncovered_interval=found.missed_interval,
            uncovered_by_chance=found.by_chance if has_baseline else None,
            excess=found.missed - found.by_chance if has_baseline else None,
            excess_interval=found.excess_interval if has_baseline else None,
            covering_similarity=pool.covering,
            clusters=list(map(self._cluster, self._gaps)),
            stale=self._stale() if queries >= _ENOUGH_QUERIES else [],
            proposals=self._proposals(examples, add_to),
            notes=notes,
        )

    @cached_property
    def _uncovered(self) -> Indices:
        return np.flatnonzero(self._pool.similar[self._pool.suite].max(axis=0) < self._pool.covering)

    @cached_property
    def _gaps(self) -> list[Indices]:
        """The largest clusters of uncovered queries."""
        least = max(3, _LEAST_SHARE * self._pool.traffic.sum())
        found = [
            each for each in clusters(self._pool.similar, self._uncovered) if self._weight(each) >= least
        ]
        return sorted(found, key=self._weight, reverse=True)[:_MOST_CLUSTERS]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._pool.texts)

    def _weight(self, members: Indices) -> float:
        return float(self._pool.traffic[members].sum())

    def _shown(self, at: int) -> str:
        return printable(self._pool.queries[at].text)

    def _cluster(self, members: Indices) -> Cluster:
        pool = self._pool
        typical = representatives(pool.similar, pool.traffic, members, _EXAMPLES)
        return Cluster(
            share=self._weight(members) / float(pool.traffic.sum()),
            queries=round(pool.counts[members].sum() / self._sample.rate),
            words=self._vocabulary.telling(members),
            examples=[excerpt(self._shown(at), 300) for at in typical],
        )

    def _stale(self) -> list[StaleTopic]:
        """Tasks further from every query than all but 2% of the queries are from another."""
        pool, queries = self._pool, len(self._pool.queries)
        to_another = [np.partition(row, -2)[-2] for row in pool.similar[:queries, :queries]]
        least = np.clip(np.quantile(to_another, 0.02), pool.covering, SURELY_ALIKE)
        lonely = pool.suite[pool.similar[pool.suite, :queries].max(axis=1) < least]
        topics = [
            StaleTopic(
                tasks=sorted(task for at in members for task in pool.task_ids[at]),
                words=self._vocabulary.telling(members),
            )
            for members in clusters(pool.similar, lonely)
        ]
        return sorted(topics, key=lambda topic: (-len(topic.tasks), topic.tasks))

    def _proposals(self, most: int, add_to: Sequence[str]) -> list[Proposal]:
        """Clusters take turns by their shares, as parties take seats by Sainte-Laguë's rule."""
        pool = self._pool
        groups: dict[int | None, Indices] = dict(enumerate(self._gaps)) or {None: self._uncovered}
        claims = []
        for number, members in groups.items():
            whole = members[[pool.queries[at].is_whole for at in members]] if len(members) else members
            for turn, at in enumerate(representatives(pool.similar, pool.traffic, whole, most)):
                claims.append((self._weight(members) / (2 * turn + 1), number, self._shown(at)))
        claims.sort(key=lambda claim: -claim[0])
        return [
            Proposal(prompt=prompt, cluster=number, command=command_for(prompt, add_to))
            for _, number, prompt in claims[:most]
        ]

    def _notes(self) -> Iterator[str]:
        pool, sample = self._pool, self._sample
        if sample.rate < 1:
            yield (
                f"Compared a random sample of {pool.counts.sum():,.0f} of the {sample.lines:,} queries "
                f"(--seed {self._seed}), so counts are estimates."
            )
        if self._tasks > MOST_TASKS:
            yield f"Compared a random {MOST_TASKS:,} of the tasks. The others may cover more."
        if heavy := int((pool.counts > pool.traffic).sum()):
            top, lines = int(pool.counts.argmax()), pool.counts.sum()
            yield (
                f"Capped the repeats of {counted(heavy, 'text')}, so that a bot cannot decide the result. "
                f'The commonest, "{excerpt(self._shown(top), 50)}", is {percent(pool.counts[top] / lines)} '
                f"of the log and counts as {percent(pool.traffic[top] / pool.traffic.sum())}."
            )
        if pool.templated:
            yield f"Left out of {counted(pool.templated, 'task')} shared wording that the log lacks."
