import pytest

from ner.annotation.accounts import Accounts
from ner.errors import TroubletagError


def test_an_account_from_start_to_end(tmp_path):
    accounts = Accounts.at(tmp_path)
    accounts.add("first", "correct horse")
    assert accounts.check("first", "correct horse")
    assert not accounts.check("first", "correct horsE")
    assert not accounts.check("\ud800", "correct horse")
    assert all(b"correct horse" not in file.read_bytes() for file in tmp_path.iterdir())
    assert (tmp_path / "labels.sqlite").stat().st_mode & 0o077 == 0

    stamp = accounts.stamp("first")
    accounts.set_password("first", "correct horse")
    assert accounts.stamp("first") != stamp  # The salt is new too.

    accounts.remove("first")
    assert (accounts.names(), accounts.stamp("first")) == ([], None)
    assert not accounts.check("first", "correct horse")


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [
        ("first", "another one", "exists"),
        ("second", "short", "too short"),
        ("a b", "long enough", "cannot name"),
    ],
)
def test_refusals(tmp_path, name, password, message):
    accounts = Accounts.at(tmp_path)
    accounts.add("first", "correct horse")
    with pytest.raises(TroubletagError, match=message):
        accounts.add(name, password)
    assert accounts.names() == ["first"]
