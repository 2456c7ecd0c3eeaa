"""The estimate and the audit."""

from ownbench.analysis import Audit
from ownbench.analysis.formats import UNKNOWN, dollars
from ownbench.analysis.parts import Table
from ownbench.running import Estimate
from ownbench.terminal.screen import Screen
from ownbench.text import counted


def print_estimate(estimate: Estimate) -> None:
    screen = Screen()
    screen.line(
        f"{estimate.suite}: {counted(estimate.tasks, 'task')}, {counted(estimate.attempts, 'attempt')}",
        "bold",
    )
    rows = [
        [
            line.name,
            f"{line.trials:,}",
            f"{line.reused:,}",
            dollars(line.estimated_cost_usd),
            dollars(line.worst_cost_usd),
            f"{line.output_tokens:,} ({'measured' if line.measured else 'a guess'})"
            if line.worst_cost_usd
            else UNKNOWN,
        ]
        for line in estimate.configs
    ]
    if estimate.judge_calls:
        rows.append(
            [
                "(judge)",
                f"{estimate.judge_calls:,}",
                UNKNOWN,
                dollars(estimate.judge_cost_usd),
                UNKNOWN,
                UNKNOWN,
            ]
        )
    screen.table(
        Table("", ["configuration", "to run", "reused", "likely cost", "at worst", "tokens a reply"], rows)
    )
    screen.notes(estimate.notes)
    total = estimate.estimated_cost_usd
    cost = "at a cost that is not wholly known" if total is None else f"for about {dollars(total)}"
    screen.line()
    screen.line(f"This would run {counted(estimate.trials, 'trial')} {cost}. Nothing was sent.")


def print_audit(audit: Audit) -> None:
    screen = Screen()
    screen.line(
        f"The judge read {counted(audit.audited, 'passing trial')} and flagged {len(audit.flagged):,}.",
        "bold",
    )
    for each in audit.flagged:
        screen.section(f"{each.config} at {each.task} (ownbench show {each.trial})", "\n".join(each.flags))
    unread = (
        [f"{counted(audit.missing, 'trial')} could not be audited. Run this again."] if audit.missing else []
    )
    screen.notes([*unread, *audit.notes, f"These audits cost {dollars(audit.judge_cost_usd)}."])
