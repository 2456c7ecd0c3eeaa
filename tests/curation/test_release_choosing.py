import random
from collections import Counter

import pytest
from msgspec.structs import replace

from ownbench.curation.releasing import choose
from ownbench.records import Grading, Task


def task(name, category=None, points=1, **fields):
    return Task(id=name, prompt=name, grading=Grading("exact"), category=category, points=points, **fields)


def suite(**categories):
    return [task(f"{name}{n}", name, p) for name, points in categories.items() for n, p in enumerate(points)]


def months(tasks, count, seed):
    """Each batch, with every task that leaves replaced by one like it."""
    for month in range(count):
        yield (batch := choose(tasks, seed=seed))
        tasks = [replace(each, released="2025-01-01") if each in batch else each for each in tasks]
        tasks += [replace(each, id=f"{each.id}-{month}") for each in batch]


def test_each_category_gives_its_share():
    chosen = choose(suite(a=[1] * 60, b=[1] * 30, c=[2] * 20))
    assert Counter(each.category for each in chosen) == {"a": 6, "b": 3, "c": 2}


def test_the_seed_decides_and_the_order_of_the_files_does_not():
    tasks = suite(a=[1] * 50, b=[1] * 50)
    assert choose(tasks[::-1]) == choose(tasks)[::-1] != choose(tasks, seed=1)[::-1]


def test_only_private_tasks_go_or_count():
    others = [task("r", released="2025-01-01"), task("x", retired="2025-01-01"), task("p", pending=True)]
    tasks = suite(a=[1] * 4) + [replace(each, points=50) for each in others]
    assert len(choose(tasks, 0.5)) == 2
    assert [each.id for each in choose(tasks, 1, held_back={"a1"})] == ["a0", "a2", "a3"]
    assert choose(others) == []


def test_a_suite_too_small_for_the_share_gives_its_lightest_task():
    assert [each.points for each in choose(suite(a=[9, 4], b=[5]))] == [4]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", ["many small", "one heavy", "lumpy"])
def test_over_a_year_every_category_takes_its_turn(shape, seed):
    draw = random.Random(seed)
    categories = {
        "many small": {f"c{n}-": [1] * draw.randint(1, 3) for n in range(30)},
        "one heavy": {"light": [1] * 90, "heavy": [12]},
        "lumpy": {f"c{n}-": draw.choices([1, 2, 5, 8], k=draw.randint(1, 9)) for n in range(12)},
    }[shape]
    total, gone = sum(map(sum, categories.values())), Counter()
    for batch in months(suite(**categories), 12, seed):
        assert 0.07 < sum(each.points for each in batch) / total < 0.13
        for each in batch:
            gone[each.category] += each.points
    heaviest = max(map(max, categories.values()))
    for name, points in categories.items():
        assert gone[name], name
        assert abs(gone[name] - gone.total() * sum(points) / total) <= max(1.5 * max(points), heaviest / 2)


def test_a_new_category_is_not_drained_to_catch_up():
    past = [task(f"r{n}", "old", released="2025-01-01") for n in range(500)]
    chosen = choose(past + suite(old=[1] * 50, new=[1] * 50))
    assert sum(each.category == "new" for each in chosen) <= 6
