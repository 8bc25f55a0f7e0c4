"""Tagging as a stage of a `pyspark.ml` Pipeline."""

from typing import Self

from pyspark.ml import Transformer
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import DataFrame

from ner.bundle import Bundle
from ner.spark.dataframe import tag_with
from ner.storage import join
from ner.tagger import read_bundle


class EntityTagger(Transformer, HasInputCol, HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """`ner.spark.tag` as a Transformer. It is saved with its bundle, so a loaded one needs no other file."""

    model: "Param[str | None]" = Param(
        Params._dummy(), "model", "a bundle's path or s3:// URI, or None for the default one"
    )
    minConfidence = Param(
        Params._dummy(), "minConfidence", "leave out entities that are less sure", TypeConverters.toFloat
    )

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "entities",
        model: str | None = None,
        minConfidence: float = 0.0,
    ) -> None:
        super().__init__()
        self._set(inputCol=inputCol, outputCol=outputCol, model=model, minConfidence=minConfidence)
        self._bundles: dict[str | None, bytes] = {}

    def setInputCol(self, value: str) -> Self:
        return self._set(inputCol=value)

    def setOutputCol(self, value: str) -> Self:
        return self._set(outputCol=value)

    def setModel(self, value: str | None) -> Self:
        self._bundles = {}
        return self._set(model=value)

    def setMinConfidence(self, value: float) -> Self:
        return self._set(minConfidence=value)

    def write(self) -> "_Writer":
        return _Writer(self)

    @classmethod
    def read(cls) -> "_Reader":
        return _Reader(cls)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        threshold = self.getOrDefault(self.minConfidence)
        return tag_with(self._bundle(), dataset, self.getInputCol(), self.getOutputCol(), threshold)

    def _bundle(self) -> bytes:
        """Read once, so that the bundle that is saved is the one that has been tagging."""
        model = self.getOrDefault(self.model)
        if model not in self._bundles:
            data = read_bundle(model)
            Bundle.from_bytes(data)  # Refuses a damaged one.
            self._bundles = {model: data}
        return self._bundles[model]


class _Writer(DefaultParamsWriter):
    """The bundle goes through Spark, like the rest of the Pipeline, so any of its file systems will do."""

    instance: EntityTagger

    def saveImpl(self, path: str) -> None:
        bundle = self.sparkSession.createDataFrame([(self.instance._bundle(),)], "bundle binary")
        super().saveImpl(path)
        bundle.coalesce(1).write.parquet(join(path, "data"))


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> EntityTagger:
        tagger = super().load(path)
        [(data,)] = self.sparkSession.read.parquet(join(path, "data")).select("bundle").collect()
        tagger._bundles = {tagger.getOrDefault(tagger.model): bytes(data)}
        return tagger
