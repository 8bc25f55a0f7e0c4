import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.attributes.signature import signature


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Cannot open /home/jo/.config/a.ini: Permission denied", "cannot open ~/b.txt - permission denied."),
        (r"Failed to load C:\Program Files\Game\a.dll", r"Failed to load D:\b.dll"),
        ("Login to server imap.example.org failed", "Login to server 10.0.0.2:993 failed"),
        ("Login with username jo@example.org failed", "Login with username [email] failed"),
        ("Login with username jo failed", "Login with username sam.k failed"),
        (
            "app[4312]: segfault at 7f3a12bc90e0 ip 0x0040a1f2",
            "app[77]: segfault at 0x10 ip 00007f11aa02c3d4",
        ),
        ("2024-01-02 10:11:12 timed out after 30s", "2019-11-30T01:02:03Z Timed out after 5s"),
        (
            "UUID=0a1b2c3d-1111-2222-3333-444455556666 is gone",
            "UUID=ffffffff-aaaa-bbbb-cccc-000000000000 is gone",
        ),
        ("Can’t fetch https://example.org/a?b=1", "can't  fetch\nhttp://example.net"),
        ("Error code: 0x80070005", "error code 0x80070005"),
    ],
)
def test_one_error_on_two_machines_has_one_signature(one, other):
    assert signature(one) == signature(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Error 0x80070005", "Error 0x80070002"),
        ("Update failed (0xc000007b)", "Update failed (0xc0000005)"),
        ("Error 1603", "Error 1618"),
        ("Error code: 1603", "Error code: 1618"),
        ("exit status 1", "exit status 127"),
        ("[Errno 13] failed", "[Errno 2] failed"),
        ("mount failed with error -22", "mount failed with error -5"),
        ("HTTP/1.1 502", "HTTP/1.1 503"),
        ("The server said 550 5.1.1 rejected", "The server said 550 5.7.1 rejected"),
        ("ORA-00942", "ORA-01017"),
        ("404", "403"),
        ("80070005", "80070002"),
        ("SEC_ERROR_UNKNOWN_ISSUER", "SEC_ERROR_EXPIRED_CERTIFICATE"),
        ("d3dx9_43.dll is missing", "msvcp140.dll is missing"),
        ("libssl.so.3 not found", "libcurl.so.4 not found"),
    ],
)
def test_codes_and_names_keep_errors_apart(one, other):
    assert signature(one) != signature(other)


def test_a_signature_is_readable():
    assert (
        signature("Login to server pop.example.org failed (error 5)")
        == "login to server <host> failed error 5"
    )


@given(st.text())
def test_spacing_around_any_message_does_not_count(message):
    assert signature(f"{message} \n") == signature(f"  {message}")
