import sqlite3
import unittest

from lending.database import MIGRATIONS, migrate


class UniqueEmails(unittest.TestCase):
    def setUp(self):
        self.db = sqlite3.connect(":memory:")
        self.addCleanup(self.db.close)
        self.db.executescript((MIGRATIONS / "001_start.sql").read_text())
        self.db.execute("pragma user_version = 1")
        rows = [(1, "One@example.org"), (2, "two@example.org"), (3, "one@example.org")]
        self.db.executemany("insert into members values (?, ?)", rows)
        migrate(self.db)

    def test_the_oldest_of_each_address_is_kept_in_lower_case(self):
        rows = self.db.execute("select id, email from members order by id").fetchall()
        self.assertEqual(rows, [(1, "one@example.org"), (2, "two@example.org")])

    def test_an_address_cannot_be_added_again_in_any_case(self):
        with self.assertRaises(sqlite3.IntegrityError):
            self.db.execute("insert into members (email) values ('TWO@example.org')")
