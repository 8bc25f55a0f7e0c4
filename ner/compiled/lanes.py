"""Sixteen float32 values as one machine vector, for use inside kernels.

A row of label scores is too short for LLVM to vectorise a loop over it, so the decoder says outright
what it wants. LLVM splits the vector to fit whichever processor it compiles for.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from ner.compiled import Floats, intrinsic

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def score_rows(count: int, labels: int) -> Floats:
    """Zeroed rows, padded to whole vectors. Each starts on a cache line, so that one read fetches it."""
    width = -(-labels // LANES) * LANES
    memory = np.zeros(count * width + LANES, np.float32)
    first = -memory.__array_interface__["data"][0] // 4 % LANES
    return memory[first : first + count * width].reshape(count, width)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    item = cgutils.get_item_pointer(
        context, builder, signature.args[0], rows, arguments[1:3], boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(item, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    """`rows[row, column : column + LANES]`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(rows, types.intp, types.intp), generate


@intrinsic
def store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`rows[row, column : column + LANES] = lanes`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(rows, types.intp, types.intp, _LANES), generate


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """`value` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.float32), generate


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, signature, pair: operation(builder, *pair)

    return intrinsic(typed)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


add = _lane_by_lane(ir.IRBuilder.fadd)
multiply = _lane_by_lane(ir.IRBuilder.fmul)
maximum = _lane_by_lane(_larger)
minimum = _lane_by_lane(_smaller)


@intrinsic
def peak(_: Any, lanes: Any) -> Any:
    """The greatest value, and the first lane that holds it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        top = arguments[0]
        for distance in (8, 4, 2, 1):
            partners = ir.VectorType(ir.IntType(32), LANES)([lane ^ distance for lane in range(LANES)])
            top = _larger(builder, top, builder.shuffle_vector(top, top, partners))
        holders = builder.bitcast(builder.fcmp_unordered("==", arguments[0], top), ir.IntType(LANES))
        lane = builder.zext(builder.cttz(holders, cgutils.false_bit), cgutils.intp_t)
        value = builder.extract_element(top, ir.IntType(32)(0))
        return context.make_tuple(builder, signature.return_type, (value, lane))

    return types.Tuple((types.float32, types.intp))(_LANES), generate
