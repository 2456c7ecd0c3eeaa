"""Made-up results, imported as a table."""

import csv


def passing(count, of=40):
    """The scores of a configuration that passes the first `count` tasks."""
    return [1] * count + [0] * (of - count)


def import_scores(project, scores, costs=None, **by_task):
    """`scores` has a list for each configuration, where `None` is a task that it did not run.

    `costs` has each one's cost for a trial, and `by_task` a list for each further column.
    """
    with (project.root / "results.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["config", "task", "score", "cost_usd", *by_task])
        for name, listed in scores.items():
            cost = (costs or {}).get(name)
            for n, score in enumerate(listed):
                if score is not None:
                    paid = cost[n] if isinstance(cost, list) else cost
                    rows.writerow([name, f"t{n}", score, paid, *(column[n] for column in by_task.values())])
    project.cli("import", "results.csv")
