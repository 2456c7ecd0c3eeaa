import unittest
from datetime import date

from lending import loans

LOAN = loans.Loan("M-001", "drill", date(2025, 3, 25))


class Renewal(unittest.TestCase):
    def test_adds_two_weeks_to_the_due_date(self):
        renewed = loans.renew(LOAN, date(2025, 3, 20))
        self.assertEqual((renewed.member, renewed.tool, renewed.due), ("M-001", "drill", date(2025, 4, 8)))

    def test_is_allowed_on_the_due_date(self):
        self.assertEqual(loans.renew(LOAN, LOAN.due).due, date(2025, 4, 8))

    def test_is_refused_after_it(self):
        with self.assertRaises(ValueError):
            loans.renew(LOAN, date(2025, 3, 26))
