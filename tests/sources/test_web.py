import gzip
import pickle

from ner.sources import Reader, ReadOptions

PAGE = "<html><body><h1>Wifi</h1><p>It drops. Write to jo@example.org.</p><i>Aside</i></body></html>"
PROFILE = 'version = 1\nname = "mine"\npost = "//i"\n'


def warc_record(html):
    response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
    return gzip.compress(
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://forum.example/t/1\r\n"
        f"WARC-Date: 2024-05-01T00:00:00Z\r\nContent-Length: {len(response)}\r\n\r\n"
        f"{response}\r\n\r\n".encode()
    )


def test_a_saved_page_needs_no_suffix(read):
    [text] = read(PAGE, "viewtopic.php?t=1").column("text")
    assert "Write to [email]." in text


def test_a_page_without_posts_is_counted(read):
    result = read('<html><body><div id="app"></div></body></html>', "shell.html")
    assert (result.posts, [reject.kind for reject in result.rejects]) == ([], ["skipped"])


def test_a_warc_is_read_past_a_damaged_member(read):
    record = warc_record(PAGE)
    result = read(record + record[:20] + b"\xff" * 20 + record, "crawl.warc.gz")
    assert [(post["source"], post["updated"].month) for post in result.posts] == [("forum.example", 5)] * 2
    assert [reject.kind for reject in result.rejects] == ["record"]


def test_a_users_profile_is_used_unless_profiles_are_off(read, tmp_path):
    (path := tmp_path / "mine.toml").write_text(PROFILE)
    assert read(PAGE, "a.html", profiles=[str(path)]).column("text") == ["Aside"]
    assert read(PAGE, "a.html", profiles=[str(path)], use_profiles=False).column("text") != ["Aside"]


def test_a_profile_travels_with_the_reader_and_counts_by_its_content(tmp_path):
    def reader(name, profile):
        return Reader(ReadOptions(profiles=[name]), read_file=lambda _: profile.encode())

    first = pickle.loads(pickle.dumps(reader("a.toml", PROFILE)))
    (page := tmp_path / "a.html").write_text(PAGE)
    with page.open("rb") as stream:
        assert next(first.read(stream, str(page))).posts["text"].to_pylist() == ["Aside"]
    assert first.fingerprint == reader("b.toml", PROFILE).fingerprint
    assert first.fingerprint != reader("a.toml", PROFILE.replace("//i", "//b")).fingerprint
