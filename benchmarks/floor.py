"""The least that any harness must do: one aiohttp request and one committed SQLite row for each question."""

import asyncio
import json
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

import aiohttp


async def ask_each(
    questions: Iterator[dict[str, str]], session: aiohttp.ClientSession, url: str, db: sqlite3.Connection
) -> None:
    for question in questions:
        request = {"model": "mock", "messages": [{"role": "user", "content": question["prompt"]}]}
        async with session.post(url, json=request) as response:
            reply = await response.json()
        right = reply["choices"][0]["message"]["content"] == question["answer"]
        db.execute("INSERT INTO answers VALUES (?, ?, ?)", (json.dumps(request), json.dumps(reply), right))


async def ask_all(questions: list[dict[str, str]], base_url: str, connections: int) -> int:
    db = sqlite3.connect("floor.db", isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("CREATE TABLE answers (request, reply, right)")
    waiting, url = iter(questions), f"{base_url}/chat/completions"
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=connections)) as session:
        await asyncio.gather(*(ask_each(waiting, session, url, db) for _ in range(connections)))
    return int(db.execute('SELECT sum("right") FROM answers').fetchone()[0])


if __name__ == "__main__":
    suite, base_url, connections = sys.argv[1:]
    rows = [json.loads(line) for line in Path(suite).read_text().splitlines()]
    print(asyncio.run(ask_all(rows, base_url, int(connections))))
