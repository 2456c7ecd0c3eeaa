import inspect
import unittest

from lending import letters
from lending.money import dollars


class Money(unittest.TestCase):
    def test_dollars(self):
        self.assertEqual([dollars(cents) for cents in (0, 5, 1250)], ["$0.00", "$0.05", "$12.50"])

    def test_letters_no_longer_format_money_themselves(self):
        self.assertNotIn("% 100", inspect.getsource(letters))
