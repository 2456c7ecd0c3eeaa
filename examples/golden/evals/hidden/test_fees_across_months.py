import unittest
from datetime import date

from lending.fees import late_fee


class AcrossMonths(unittest.TestCase):
    def test_late_into_the_next_month(self):
        self.assertEqual(late_fee(date(2025, 1, 30), date(2025, 2, 4)), 150)

    def test_late_into_the_next_year(self):
        self.assertEqual(late_fee(date(2024, 12, 31), date(2025, 1, 3)), 50)

    def test_early_in_the_month_before(self):
        self.assertEqual(late_fee(date(2025, 2, 1), date(2025, 1, 28)), 0)
