import pytest

from ner.errors import TroubletagError

CLEAN = 'id,text,created\n1,"café, ""wifi""\ndrops",2024-02-01\n2,Dell; HP,2024-02-13\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n2,", "\n2.0,"),
        CLEAN.replace("id,text,created", " ID ,Text,CREATED,,"),
        "Tickets,,\nText\n\n" + CLEAN + ",,\n\nid,text,created\n",
        'sep=;\nid;text;created\n1;"café, ""wifi""\ndrops";01.02.2024\n2;"Dell; HP";13.02.2024',
        'id\ttext\tcreated\n1\t"café, ""wifi""\ndrops"\t01/02/2024\n2\tDell; HP\t13/02/2024',
        'id, text, created\n1, "café, ""wifi""\ndrops", 2/1/2024\n2, Dell; HP, 2/13/2024',
    ],
)
def test_a_table_as_people_save_it(read, saved):
    clean = read(CLEAN, "tickets.csv")
    assert clean.column("text") == ['café, "wifi"\ndrops', "Dell; HP"]
    assert read(saved, "tickets.CSV") == clean


def test_a_code_page_must_be_named(read):
    [reject] = read(CLEAN.encode("cp1252"), "tickets.csv").rejects
    assert "--encoding cp1252" in reject.reason
    assert read(CLEAN.encode("cp1252"), "tickets.csv", encoding="cp1252") == read(CLEAN, "tickets.csv")


def test_ambiguous_dates_stop_the_run(read, check):
    table = "text,created\na,01/02/2024\n"
    with pytest.raises(TroubletagError, match=r"line 2: '01/02/2024'.*--date-order"):
        check(table, "tickets.csv")
    assert not read(table, "tickets.csv").posts
    assert read(table, "tickets.csv", date_order="dmy").posts[0]["created"].month == 2


def test_a_missing_column_lists_the_header(check):
    with pytest.raises(TroubletagError, match="no column 'text' among 'Nr', 'Body'"):
        check("Export\nNr;Body\n1;a\n", "tickets.csv")


def test_broken_rows_cost_only_themselves(read):
    result = read('id,text\n1,"never closed\n2,b\n3,"c"\n4,too,many\n5\n6,"open\n7,d', "tickets.csv")
    assert result.column("text") == ["b", "c", "d"]
    assert [reject.position for reject in result.rejects] == ["line 2", "line 5", "line 6", "line 7"]


def test_tsv_without_quoting(read):
    result = read('id\ttext\n1\t"Word" says no\n2\t"open\n3\ta 15" screen, dark\n', "tickets.tsv")
    assert result.column("text") == ['"Word" says no', '"open', 'a 15" screen, dark']
