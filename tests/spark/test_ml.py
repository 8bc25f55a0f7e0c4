import re
from pathlib import Path

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import SQLTransformer

import ner
from ner.errors import TroubletagError
from ner.spark.ml import EntityTagger
from ner.tagger import read_bundle

TEXT = "Firefox crashes on Ubuntu 22.04."


def test_the_manuals_example_runs(spark, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "cluster.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    names = {"spark": spark}
    exec(example.replace('"pipeline"', repr(str(tmp_path / "pipeline"))), names)
    assert names["tagged"].first().entities[0].text == "Firefox"


def test_a_saved_pipeline_carries_its_bundle(spark, tmp_path):
    bundle = tmp_path / "own.bundle"
    bundle.write_bytes(read_bundle(None))
    posts = spark.createDataFrame([(TEXT,)], "body string")
    tagger = EntityTagger(inputCol="body", model=str(bundle)).setOutputCol("found").setMinConfidence(0.25)
    mentions = SQLTransformer(statement="SELECT inline(found) FROM __THIS__")
    Pipeline(stages=[tagger, mentions]).fit(posts).save(str(tmp_path / "pipeline"))
    bundle.unlink()

    loaded = PipelineModel.load(str(tmp_path / "pipeline"))
    expected = [entity.text for entity in ner.load().tag([TEXT])[0]]
    assert [row.text for row in loaded.transform(posts).collect()] == expected != []
    stage = loaded.stages[0]
    assert (stage.uid, stage.getOrDefault("minConfidence")) == (tagger.uid, 0.25)
    with pytest.raises(TroubletagError, match="no file at absent"):
        stage.transform(posts, {stage.model: "absent"})
    assert stage.copy().transform(posts).columns == ["body", "found"]
