"""Ask for memory ahead of its use. A model's tables are far larger than the processor's cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ner.compiled import intrinsic

AHEAD = 24  # How many steps of a short loop pass while a row arrives.

_READ, _KEEP_NEAR, _DATA = (cgutils.int32_t(flag) for flag in (0, 3, 1))
_PREFETCH = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])


@intrinsic
def prefetch(_: Any, rows: Any, row: Any) -> Any:
    """Start to fetch `rows[row, 0]`. It is only a hint, so no row is out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(rows)(context, builder, arguments[0])
        item = cgutils.get_item_pointer(context, builder, rows, array, [arguments[1], cgutils.intp_t(0)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], _PREFETCH)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), _READ, _KEEP_NEAR, _DATA])

    return types.void(rows, types.intp), generate
