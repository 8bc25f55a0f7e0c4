"""A chore that goes on beside the main work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread


@contextmanager
def repeating(chore: Callable[[], None], seconds: float) -> Iterator[None]:
    """Call `chore` on another thread, every so many seconds. No call outlasts the block."""
    ended = Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            chore()

    thread = Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
