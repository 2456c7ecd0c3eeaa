import pytest

from ownbench.suites import select


@pytest.fixture
def tasks(load):
    rows = [f"q{n},Q{n},1,{'abc'[n] if n < 3 else 'big'},{n % 2 + 1},t{n}|all,{2000 + n}" for n in range(20)]
    return load("s.csv", "\n".join(["id,prompt,answer,category,points,tags,Year Made", *rows])).tasks


@pytest.mark.parametrize(
    ("filters", "limit", "ids"),
    [
        (["category=A,c"], None, "q0 q2"),
        (["category!=big", "points=1"], None, "q0 q2"),
        (["tag=t7"], None, "q7"),
        (["year made=2003"], None, "q3"),
        (["id=q1?"], 2, "q10 q11"),
    ],
)
def test_filters_narrow_the_suite_before_the_limit(tasks, filters, limit, ids):
    assert [task.id for task in select(tasks, filters, limit)] == ids.split()


def test_smoke_is_the_same_five_over_all_categories_in_any_order(tasks):
    chosen = select(tasks, smoke=True)
    assert sorted(task.category for task in chosen) == ["a", "b", "big", "big", "c"]
    assert select(tasks[::-1], smoke=True) == chosen[::-1]
