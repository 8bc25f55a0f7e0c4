"""Slowing those who guess passwords."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

FREE_TRIES = {"account": 5, "address": 20}  # A whole office may share one address.
LONGEST_WAIT = 60
FORGOTTEN_AFTER = 15 * 60


class _Tries(NamedTuple):
    wrong: int = 0
    latest: float = 0.0


class Throttle:
    """After its free tries, an account or an address waits twice as long for each further one."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._tries: dict[tuple[str, str], _Tries] = {}

    def begin(self, account: str, address: str) -> float:
        """The seconds still to wait, or 0. A try counts as wrong from now, so many at once gain nothing."""
        keys = ("account", account), ("address", address)
        with self._lock:
            now = self._clock()
            self._tries = {key: old for key, old in self._tries.items() if now < old.latest + FORGOTTEN_AFTER}
            wait = max(self._wait(key, now) for key in keys)
            if not wait:
                self._tries |= {key: _Tries(self._tries.get(key, _Tries()).wrong + 1, now) for key in keys}
            return wait

    def succeed(self, account: str, address: str) -> None:
        """The address keeps its other tries, or logging in to one account would buy guesses at the rest."""
        with self._lock:
            self._tries.pop(("account", account), None)
            if tries := self._tries.get(("address", address)):
                self._tries["address", address] = tries._replace(wrong=tries.wrong - 1)

    def _wait(self, key: tuple[str, str], now: float) -> float:
        wrong, latest = self._tries.get(key, _Tries())
        excess = wrong - FREE_TRIES[key[0]]
        return 0 if excess < 0 else max(0, latest + min(2 ** (excess + 1), LONGEST_WAIT) - now)
