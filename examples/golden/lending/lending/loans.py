"""Loans, and when they fall due."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Loan:
    member: str
    tool: str
    due: date


def overdue(loans, today):
    """A tool may be kept until the end of the day that it is due."""
    return [loan for loan in loans if loan.due <= today]
