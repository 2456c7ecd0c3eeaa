import unittest

from lending.letters import receipt, reminder


class Letters(unittest.TestCase):
    def test_receipt(self):
        self.assertEqual(receipt("M-001", 1205), "M-001 paid $12.05.")

    def test_reminder(self):
        self.assertEqual(reminder("M-001", 50), "M-001, you owe $0.50.")
