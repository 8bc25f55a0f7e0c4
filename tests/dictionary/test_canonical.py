from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner.bundle import Bundle
from ner.dictionary import canonical
from ner.dictionary.canonical import Catalog
from ner.dictionary.lists import shipped_names
from ner.errors import TroubletagError

APP, PLATFORM, HARDWARE, VENDOR = "APPLICATION", "PLATFORM", "HARDWARE", "VENDOR"
seeded = settings(derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def catalog():
    known = defaultdict(list, {APP: ["libfoo", "libfoo1"]})
    for name in shipped_names():
        known[name.label].append(name.text)
    return Catalog.build(known)


def resolve(catalog, mention, label=APP, after=""):
    (name,), (version,) = catalog.resolve([mention], [label], mention + after, [len(mention)])
    return name, version


@pytest.mark.parametrize(
    ("mention", "name", "version"),
    [
        ("FF 115", "Firefox", "115"),
        ("ff1.5", "Firefox", "1.5"),
        ("fire fox v.70", "Firefox", "70"),
        ("Thunderbird\n128.4.3esr", "Thunderbird", "128.4.3"),
        ("Thunderbird Beta 122.0b1", "Thunderbird", "122.0b1"),
        ("Firefox 64-bit", "Firefox 64-bit", None),
        ("Proton-5.6-GE-2", "Proton", "5.6-GE-2"),
        ("python3", "Python", "3"),
        ("photoshop CS6", "Photoshop", "CS6"),
        ("libreofice 7", "LibreOffice", "7"),
        ("posftix", "Postfix", None),
        ("7zip", "7-Zip", None),
        ("doom 4", "Doom 4", None),
        ("GTA 5", "Grand Theft Auto V", None),
        ("Fallout 4 1.10", "Fallout 4", "1.10"),
        ("zorbLax 2.1", "zorbLax", "2.1"),
        ("Zorblax v2", "Zorblax", "2"),
    ],
)
def test_applications(catalog, mention, name, version):
    assert resolve(catalog, mention) == (name, version)


@pytest.mark.parametrize(
    ("mention", "name", "version"),
    [
        ("win10", "Windows", "10"),
        ("Windows 10 Pro 22H2", "Windows", "10"),
        ("XP", "Windows", "XP"),
        ("Windows XP SP3", "Windows", "XP"),
        ("windows server 2008 R2", "Windows Server", "2008 R2"),
        ("jammy", "Ubuntu", "22.04"),
        ("Ubuntu 22.04 LTS", "Ubuntu", "22.04"),
        ("ubunut", "Ubuntu", None),
        ("ubuntu hardy lts", "Ubuntu", "8.04"),
        ("Kubuntu fiesty", "Kubuntu", "7.04"),
        ("Debian sarge", "Debian", "3.1"),
        ("Mac OS X 10.6", "macOS", "10.6"),
        ("macOS Catalina 10.15.7", "macOS", "10.15.7"),
        ("mint 21 Cinnamon", "Linux Mint", "21"),
        ("ZorbOS 9", "ZorbOS", "9"),
    ],
)
def test_platforms(catalog, mention, name, version):
    assert resolve(catalog, mention, PLATFORM) == (name, version)


@pytest.mark.parametrize(
    ("mention", "label", "name"),
    [
        ("gtx1060", HARDWARE, "GeForce GTX 1060"),
        ("GeForce GTX 1060", HARDWARE, "GeForce GTX 1060"),
        ("gtx 745m", HARDWARE, "GeForce GTX 745M"),
        ("t480", HARDWARE, "ThinkPad T480"),
        ("Core(TM) i7 7700k", HARDWARE, "Core i7-7700K"),
        ("Intel Corporation", VENDOR, "Intel"),
        ("Realtek Semiconductor Co., Ltd.", VENDOR, "Realtek"),
    ],
)
def test_hardware_and_vendors_have_no_version(catalog, mention, label, name):
    assert resolve(catalog, mention, label, " version 2") == (name, None)


@pytest.mark.parametrize(
    "mention",
    ["ext2fsd", "i3", "mp3blaster", "gedit", "libfoo1", "libfoo2", "php8.2-xml", "obs-server", "Zorblax 2"],
)
def test_a_name_of_its_own_is_left_alone(catalog, mention):
    assert resolve(catalog, mention) == (mention, None)


def test_neighbours_are_not_merged(catalog):
    for label, mentions in {
        PLATFORM: ["Ubuntu", "Kubuntu", "Xubuntu", "Zubuntu"],
        APP: ["gedit", "kedit", "medit", "useradd", "usreadd"],
        HARDWARE: ["GTX 1060", "GTX 1070", "GTX 1070 Ti", "GTX 1061"],
    }.items():
        assert len({resolve(catalog, mention, label)[0] for mention in mentions}) == len(mentions)


@pytest.mark.parametrize(
    ("after", "version"),
    [
        (" version 68.", "68"),
        (" (68.0)", "68.0"),
        (" browser (version 64.0.2)", "64.0.2"),
        (" Version: 60.7.0esr (64-bit)", "60.7.0"),
        (" - 115.3.2", "115.3.2"),
        (" (64-bit)", None),
        (" (64)", None),
        (" (1.5 GB)", None),
        (" 99.5% of the time", None),
        (" 3 times", None),
        (" version " + "1." * 50, None),
        (" 192.168.0.1", None),
        ("\nversion 68", None),
        (" version\n68", None),
    ],
)
def test_a_version_after_the_mention(catalog, after, version):
    assert resolve(catalog, "Firefox", after=after) == ("Firefox", version)


def test_an_argument_is_no_version(catalog):
    assert resolve(catalog, "sleep", after=" 1.5") == ("sleep", None)


def test_one_mention_takes_the_version_of_each_place(catalog):
    found = catalog.resolve(["FF"] * 3, [APP, APP, HARDWARE], "FF (68.0), FF, FF", [2, 13, 17])
    assert found == (["Firefox", "Firefox", "FF"], ["68.0", None, None])


def test_any_label(catalog):
    assert resolve(catalog, "Lenny", "PERSON") == ("Lenny", None)
    assert resolve(catalog.extended({"Library": ["NumPy"]}), "numpy 2", "Library") == ("NumPy", "2")


def test_extending_leaves_the_original(catalog):
    extended = catalog.extended({APP: ["ZorbLax"]}, ["alias,name,version\nzl2,zorblax,2"])
    assert resolve(extended, "ZL2") == ("ZorbLax", "2")
    assert resolve(catalog, "ZL2") == ("ZL2", None)


def test_a_users_alias_renames_and_parts(catalog):
    extended = catalog.extended({}, ["alias,name,label\nmacOS,OS X,platform\nTB,TB,application"])
    assert resolve(extended, "Mojave", PLATFORM) == ("OS X", "10.14")
    assert resolve(extended, "TB") == ("TB", None)
    assert resolve(extended, "Tbird") == ("Thunderbird", None)


def test_a_misspelt_label_is_refused(catalog):
    with pytest.raises(TroubletagError, match="APLICATION"):
        catalog.extended({}, ["alias,name,label\nzl,Zorblax,APLICATION"])


def test_survives_a_bundle(catalog):
    data = Bundle().with_sections("catalog", {"names": catalog.to_section()}).to_bytes()
    opened = Catalog.from_section(Bundle.from_bytes(data).sections("catalog")["names"])
    for mention in ["FF 115", "doom 4", "posftix"]:
        assert resolve(opened, mention) == resolve(catalog, mention)


def test_a_full_cache_changes_nothing(catalog, monkeypatch):
    monkeypatch.setattr(canonical, "_CACHE_SIZE", 2)
    versions = [str(number % 5) for number in range(20)]
    mentions = [f"FF {version}" for version in versions]
    assert catalog.resolve(mentions, [APP] * 20, "", [0] * 20) == (["Firefox"] * 20, versions)


@seeded
@given(st.text(min_size=1) | st.text("win FF10.-v(,", min_size=1), st.sampled_from([APP, PLATFORM, VENDOR]))
def test_every_mention_gets_a_name(catalog, mention, label):
    name, version = resolve(catalog, mention, label)
    assert name
    assert version != ""


@seeded
@given(st.lists(st.tuples(st.sampled_from("abcdAB"), st.sampled_from("abcdAB")), min_size=1))
def test_chains_and_circles_of_aliases_end_in_a_name(rows):
    content = "\n".join(map(",".join, [("alias", "name"), *rows]))
    catalog = Catalog([]).extended({APP: []}, [content])
    alias, name = rows[-1]
    final = resolve(catalog, alias)
    assert final == resolve(catalog, name) == resolve(catalog, final[0])
