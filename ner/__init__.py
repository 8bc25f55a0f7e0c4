"""Find applications, platforms, hardware and vendors in troubleshooting posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.attributes.value import Value
    from ner.entity import Entity
    from ner.tagger import Tagger, load

__all__ = ["Entity", "Tagger", "TroubletagError", "Value", "load"]

_MODULE_OF = {
    "Entity": "ner.entity",
    "Tagger": "ner.tagger",
    "Value": "ner.attributes.value",
    "load": "ner.tagger",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` never waits for Numba or Spark.
    if name == "spark":
        return import_module("ner.spark")
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'ner' has no attribute {name!r}")
