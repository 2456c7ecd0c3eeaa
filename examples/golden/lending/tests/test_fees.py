import unittest
from datetime import date

from lending.fees import late_fee


class LateFees(unittest.TestCase):
    def test_two_days_are_free(self):
        self.assertEqual(late_fee(date(2025, 3, 10), date(2025, 3, 12)), 0)

    def test_each_later_day_costs(self):
        self.assertEqual(late_fee(date(2025, 3, 10), date(2025, 3, 15)), 150)
