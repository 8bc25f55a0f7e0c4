from types import SimpleNamespace

import pytest

from ner.web.throttle import FORGOTTEN_AFTER, Throttle


@pytest.fixture
def clock():
    return SimpleNamespace(now=1000.0)


@pytest.fixture
def throttle(clock):
    return Throttle(lambda: clock.now)


def test_the_wait_doubles_up_to_a_minute_from_whatever_address(throttle, clock):
    waits = []
    for attempt in range(12):
        waits.append(throttle.begin("ada", f"address {attempt}"))
        if waits[-1]:
            clock.now += waits[-1]
            assert throttle.begin("ada", f"address {attempt}") == 0

    assert waits == [0, 0, 0, 0, 0, 2, 4, 8, 16, 32, 60, 60]
    assert throttle.begin("bob", "elsewhere") == 0
    clock.now += FORGOTTEN_AFTER
    assert [throttle.begin("ada", "home") for _ in range(5)] == [0] * 5


def test_an_address_that_tries_many_names_waits_even_if_it_logs_in_between(throttle):
    for attempt in range(20):
        assert throttle.begin("ada", "office") == 0
        throttle.succeed("ada", "office")
        assert throttle.begin(f"name {attempt}", "office") == 0

    assert throttle.begin("another", "office") == 2
