"""Searching the catalogue, for the public web page."""

PAGE_SIZE = 20


def search(db, words, page=1):
    """The names of the tools on one page of results. Pages count from 1."""
    query = f"select name from tools where name like '%{words}%' order by name limit ? offset ?"
    return [name for (name,) in db.execute(query, (PAGE_SIZE, page * PAGE_SIZE))]
