import asyncio
import time

from ownbench.web.latest import Latest


def test_during_a_run_a_slow_page_is_given_as_it_last_stood():
    async def ask():
        latest, builds = Latest(), []

        def build():
            time.sleep(0.11)
            builds.append(len(builds) + 1)
            return builds[-1]

        async def get(stamp, may_lag):
            return (await latest.get("page", stamp, build, may_lag=may_lag)).value

        assert await asyncio.gather(get("old", True), get("old", True)) == [1, 1]
        assert await get("new", True) == 1
        while await get("new", True) == 1:  # noqa: ASYNC110 - it polls, as a page does
            await asyncio.sleep(0.02)
        assert await get("new", False) == 2
        assert await get("last", False) == 3

    asyncio.run(ask())
