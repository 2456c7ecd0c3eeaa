import unittest
from datetime import date

from lending.loans import Loan, overdue

LOAN = Loan("M-001", "drill", date(2025, 3, 25))


class Overdue(unittest.TestCase):
    def test_not_on_the_due_date(self):
        self.assertEqual(overdue([LOAN], date(2025, 3, 25)), [])

    def test_the_day_after(self):
        self.assertEqual(overdue([LOAN], date(2025, 3, 26)), [LOAN])
