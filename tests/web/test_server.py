import pytest

from ner.errors import TroubletagError
from ner.web.app import create_app
from ner.web.server import Address, url_of

REACHABLE = [Address(host) for host in ("0.0.0.0", "::", "", "192.0.2.1", "localhost.example.org")]


@pytest.mark.parametrize("address", [*REACHABLE, Address(proxy_name="help.example.org")])
def test_an_address_that_others_can_reach_needs_a_login(address):
    with pytest.raises(TroubletagError, match=r"needs a login.*account add"):
        create_app(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "LocalHost"])
def test_loopback_is_private(host):
    assert Address(host).is_private


def test_a_proxy_adds_only_its_own_name():
    address = Address(proxy_name="Help.example.org")

    assert address.answers_to("help.example.org")
    assert not address.answers_to("other.example.org")


def test_a_port_in_use_gets_one_line():
    with Address(port=0).listen() as first:
        port = first.getsockname()[1]
        assert url_of(first) == f"http://127.0.0.1:{port}"
        with pytest.raises(TroubletagError, match=f"port {port}: Address already in use; try another"):
            Address(port=port).listen()
