import asyncio

import pytest

from ownbench.providers import Clock


def run(clock, work):
    async def timed():
        async with clock.running():
            await work()

    asyncio.run(timed())


def test_work_is_ended_at_the_limit():
    clock = Clock(0.05)
    with pytest.raises(TimeoutError):
        run(clock, lambda: asyncio.sleep(30))
    assert 0.04 < clock.seconds < 30


def test_time_does_not_count_until_the_last_pause_ends():
    async def wait():
        with clock.paused():
            with clock.paused():
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.4)

    clock = Clock(0.3)
    run(clock, wait)
    assert clock.seconds < 0.3


def test_the_limit_holds_again_after_a_pause():
    async def wait():
        with clock.paused():
            await asyncio.sleep(0.01)
        await asyncio.sleep(30)

    clock = Clock(0.05)
    with pytest.raises(TimeoutError):
        run(clock, wait)


def test_a_halt_ends_even_a_pause_and_is_not_running_out():
    async def wait():
        with clock.paused():
            clock.halt()
            try:
                await asyncio.sleep(30)
            finally:
                assert not clock.ran_out

    clock = Clock(60)
    with pytest.raises(TimeoutError):
        run(clock, wait)
