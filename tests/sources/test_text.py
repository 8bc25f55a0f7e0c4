def test_a_file_is_one_post(read):
    assert read("café\r\nDell\r\n".encode("utf-16"), "note.TXT").column("text") == ["café\nDell"]


def test_or_each_line_is(read):
    result = read(b"one\n\ncaf\xe9\ntwo", "notes.txt", format="lines")
    assert result.column("text") == ["one", "two"]
    assert [reject.position for reject in result.rejects] == ["byte 5"]
    assert read(b"caf\xe9", "notes.txt", format="lines", encoding="cp1252").column("text") == ["café"]
