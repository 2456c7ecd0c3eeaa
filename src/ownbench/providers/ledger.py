"""The one spend ledger."""

import asyncio
import math
from collections import deque

from ownbench.records import Spend

_ROUNDING = 1e-12


class Ledger:
    """Every request reserves its worst case first, so requests in flight cannot overshoot the budget.

    Reservations are granted in order, so a run that is cut short has a whole prefix of its plan. Judges
    and retries finish what is begun, so they go first and may use what is left after that.
    """

    def __init__(self, budget: float | None) -> None:
        self.budget = budget
        self.refused: float | None = None
        """The first reservation that the budget could not cover."""
        self.kept_back = 0.0
        """What new work must leave, so that what is begun can be finished."""
        self._models = self._judge = self._unconfirmed = self._reserved = 0.0
        self._unpriced = self._open = 0
        self._waiting: deque[tuple[float, bool, asyncio.Future[bool]]] = deque()

    @property
    def left(self) -> float:
        """What has not been spent, whatever is reserved."""
        return (
            math.inf if self.budget is None else self.budget - self._models - self._judge - self._unconfirmed
        )

    def spend(self) -> Spend:
        return Spend(
            models_usd=self._models,
            judge_usd=self._judge,
            unconfirmed_usd=self._unconfirmed,
            unpriced_requests=self._unpriced,
        )

    async def reserve(self, amount: float, *, finishing: bool) -> bool:
        """Wait until `amount` fits, and say whether it does. A granted reservation must be settled."""
        if self.budget is None:
            self._open += 1
            self._reserved += amount
            return True
        granted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if finishing else self._waiting.append)((amount, finishing, granted))
        self._grant()
        try:
            return await granted
        except asyncio.CancelledError:
            if granted.done() and not granted.cancelled() and granted.result():
                self.release(amount)
            raise

    def release(self, reserved: float) -> None:
        """Settle a request that was not billed."""
        self._open -= 1
        self._reserved = self._reserved - reserved if self._open else 0.0
        if self._waiting:
            # Not at once: a request that is tried again must be able to take back what it gave up.
            asyncio.get_running_loop().call_soon(self._grant)

    def charge(self, reserved: float, cost: float | None, *, judging: bool) -> None:
        """Settle a request that was billed. With no `cost`, it is charged its whole reservation."""
        if cost is None and reserved:
            self._unconfirmed += reserved
        elif cost is None:
            self._unpriced += 1
        elif judging:
            self._judge += cost
        else:
            self._models += cost
        self.release(reserved)

    def _grant(self) -> None:
        while self._waiting and self.budget is not None:
            amount, finishing, granted = self._waiting[0]
            left = self.left + _ROUNDING
            needed = amount if finishing else amount + self.kept_back
            if granted.cancelled():
                pass
            elif needed > left or (self.refused is not None and not finishing):
                self.refused = needed if self.refused is None else self.refused
                granted.set_result(False)
            elif needed <= left - self._reserved:
                self._open += 1
                self._reserved += amount
                granted.set_result(True)
            else:
                return
            self._waiting.popleft()
