"""The training commands, as a user runs them one after another."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import ner
from ner import storage
from ner.cli import app
from ner.dictionary.matching import listed_keys
from ner.tagger import open_bundle

LABELLED = [
    "{APPLICATION:Firefox 115} crashes on {PLATFORM:Ubuntu}.",
    "My {VENDOR:Dell} {HARDWARE:XPS 13} will not boot.",
    "It is on an {FILE_SYSTEM:ext4} disk.",
    "Nothing else is wrong.",
]
TREEBANK = [("It", "it", "PRP"), ("hangs", "hang", "VBZ"), (".", ".", ".")]
SHARE = {
    "dict/american-english": "audio\nhangs\nmice\nFirefox\nAlice\n",
    "misc/pci.ids": "# Comment\n10de  Zorbia Corporation\n\t0008  ZV1 [Quuxforce 970]\nC 00  Unclassified\n",
    "misc/usb.ids": "046d  Blantech, Inc.\n",
    "osinfo/os/z/z.xml": "<libosinfo><os><name>Zorbix</name><name xml:lang='de'>Nein</name></os></libosinfo>",
    "distro-info/z.csv": "version,codename,series\n9,Quirky Quokka,quokka\n",
    "wordnet/data.noun": "  1 Licence\n1 15 n 01 Kyoto 0\n",
    **{f"wordnet/index.{kind}": "hang\nmouse\n" for kind in ("noun", "verb", "adj", "adv")},
    **{f"wordnet/{kind}.exc": "mice mouse\n" for kind in ("noun", "verb", "adj", "adv")},
    "Packages": "Package: audio-frobber\n\nPackage: audio\n",
}


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(folder):
    parts = [file for file in storage.walk(folder) if file.uri.endswith(".parquet")]
    return [row for part in parts for row in pq.read_table(pa.BufferReader(storage.read(part))).to_pylist()]


def found(bundle, text):
    return [(each.text, each.label, each.name) for each in ner.load(bundle).tag([text])[0]]


@pytest.fixture
def posts(pytestconfig):
    return pytestconfig.rootpath / "examples/posts.jsonl"


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "labelled.txt").write_text("\n".join(LABELLED * 10))
    return tmp_path / "labelled.txt"


def test_preprocess_autolabel_and_train_from_s3_to_s3(spark, bucket, posts, labelled):
    storage.upload(posts, f"{bucket}/corpus/posts.jsonl")
    storage.upload(labelled, f"{bucket}/labelled.txt")
    storage.write(f"{bucket}/held_out.txt", b"2\r\n")
    work, model = f"{bucket}/work", f"{bucket}/model.bundle"

    assert "excluded: 1," in run(
        "preprocess", f"{bucket}/corpus", "-o", work, "--exclude", f"{bucket}/held_out.txt"
    )
    texts = {post["id"]: post["text"] for post in map(json.loads, posts.read_text().splitlines())}
    sentences = rows(f"{work}/sentences")
    assert {row["id"] for row in sentences} == texts.keys() - {"2"}
    for row in sentences:
        assert texts[row["id"]].startswith(row["text"], row["start"])
        assert all(row["text"].startswith(*pair) for pair in zip(row["tokens"], row["offsets"], strict=True))
    columns = [sentences[0][name][:3] for name in ("tokens", "pos", "lemmas")]
    assert columns == [["Since", "upgrading", "to"], ["IN", "VBG", "IN"], ["since", "upgrade", "to"]]

    run("autolabel", work, "-o", work, "--count", 30)
    autolabelled = rows(f"{work}/autolabelled")
    assert len(autolabelled) == 30
    assert "B-PLATFORM" in {tag for row in autolabelled for tag in row["tags"]}

    run("train", f"{bucket}/labelled.txt", "--autolabelled", work, "-o", model)
    assert open_bundle(model).meta["made"]["context"]["sentences"] == 30
    assert run("evaluate", labelled, "--model", model).splitlines()[-1].split() == [
        "all",
        *["100.0"] * 3,
        "50",
    ]


@pytest.mark.parametrize(("features", "crfs"), [("base", 1), ("dictionaries", 1), ("context", 2)])
def test_the_thesis_s_feature_sets(spark, tmp_path, labelled, features, crfs):
    run("train", labelled, "--features", features, "-o", tmp_path / "model")
    assert len(open_bundle(tmp_path / "model").sections("crf")) == crfs
    assert found(tmp_path / "model", "It is on an ext4 disk.") == [("ext4", "FILE_SYSTEM", "ext4")]


def test_a_bundle_from_nothing(spark, tmp_path, posts, labelled):
    for name, content in SHARE.items():
        storage.write(f"{tmp_path}/share/{name}", content.encode())
    lines = (
        f"{n}\t{word}\t{lemma}\t_\t{tag}\t_\t_\t_\t_\t_\n" for n, (word, lemma, tag) in enumerate(TREEBANK, 1)
    )
    (tmp_path / "a.conllu").write_text("".join(lines))
    (tmp_path / "own.txt").write_text("Frobulator 9000\n")
    model, share = tmp_path / "model", tmp_path / "share"
    in_place = ["--model", model, "-o", model]

    run("train-pos", tmp_path / "a.conllu", "--share", share, "-o", model)
    run(
        "dictionary",
        "build",
        f"HARDWARE={tmp_path}/own.txt",
        "--share",
        share,
        "--packages",
        share / "Packages",
        *in_place,
    )
    run("preprocess", posts, "--model", model, "-o", tmp_path)
    run("cluster", tmp_path, *in_place)
    run("autolabel", tmp_path, "--model", model, "-o", tmp_path)
    run("train", labelled, "--autolabelled", tmp_path, *in_place)

    assert found(model, "My Dell will not boot.") == [("Dell", "VENDOR", "Dell")]
    listed = listed_keys(open_bundle(model).sections("dictionary")["names"])
    assert listed >= {
        (name,)
        for name in ["zorbia", "quuxforce", "blantech", "zorbix", "quokka", "audio-frobber", "frobulator"]
    }
    assert listed.isdisjoint({("audio",), ("nein",), ("unclassified",)})


def test_suggested_names_are_added_without_retraining(spark, tmp_path):
    texts = [
        "=1+1 I ran sudo apt install Zorblax on Ubuntu",
        "I opened the file in Zorblax and in Firefox",
    ]
    records = [{"id": day, "text": text, "created": f"2024-01-0{day}"} for day, text in enumerate(texts, 1)]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("tag", tmp_path / "posts.jsonl", "-o", tmp_path / "out")
    run("dictionary", "suggest", tmp_path / "out", "-o", tmp_path / "new.csv")

    [row] = csv.DictReader(io.StringIO((tmp_path / "new.csv").read_text("utf-8-sig")))
    assert (row["name"], row["posts"], row["first_seen"]) == ("Zorblax", "2", "2024-01-01")
    assert "'" + texts[0] in row.values()

    (tmp_path / "aliases.csv").write_text("alias,name\nzorblax,Zorblax Studio\n")
    run(
        "dictionary",
        "add",
        tmp_path / "new.csv",
        "--aliases",
        tmp_path / "aliases.csv",
        "-o",
        tmp_path / "model",
    )
    assert found(None, "thanks zorblax") == []
    assert found(tmp_path / "model", "thanks zorblax") == [("zorblax", row["label"], "Zorblax Studio")]


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["autolabel", "{folder}", "-o", "{folder}"], "no complete output of `troubletag preprocess`"),
        (["train", "{folder}/plain.txt", "-o", "{folder}/model"], "nothing to train on"),
        (["train", "{folder}/plain.txt", "-o", "{folder}"], "is a folder"),
        (["train", "{folder}/plain.txt", "-o", "{folder}/model", "--features", "best"], "cannot be 'best'"),
        (["dictionary", "build", "-o", "{folder}/model", "--share", "{folder}"], "package wamerican"),
        (["evaluate", "{folder}/plain.txt", "--model", "{folder}/plain.txt"], "not a bundle"),
    ],
)
def test_faults_are_named_before_any_work(tmp_path, arguments, fault):
    (tmp_path / "plain.txt").write_text("No entity here.")
    with pytest.raises(ner.TroubletagError, match=fault):
        run(*(each.format(folder=tmp_path) for each in arguments))
