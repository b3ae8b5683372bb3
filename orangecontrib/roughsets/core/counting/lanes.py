"""Eight doubles at a time.

The loops that matter here are short or reach their rows through an index, and the compiler does
not vectorize those by itself. These operations become the vector instructions of any processor.
Positions are offsets into a C-ordered array and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

WIDTH = 8
ALL = (1 << WIDTH) - 1

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_ZERO = ir.Constant(_VECTOR, [0.0] * WIDTH)
_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="RoughSetLanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    return _LANES(array, types.intp), lambda c, b, s, a: b.load(_address(c, b, s, a), align=8)


@intrinsic
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _LANES), emit


def _operation(signature: Any, emit: Callable[..., Any]) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    typers: list[Callable[..., Any]] = [
        lambda _, a: (signature, generate),
        lambda _, a, b: (signature, generate),
        lambda _, a, b, c: (signature, generate),
    ]
    return intrinsic(typers[len(signature.args) - 1])


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_ZERO, value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT32, WIDTH), None))


def _absolute(builder: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(get_or_insert_function(builder.module, kind, "llvm.fabs.v8f64"), [lanes])


def _within(builder: Any, lanes: Any, limit: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_unordered("<=", lanes, limit), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


_BINARY = _LANES(_LANES, _LANES)

spread = _operation(_LANES(types.float64), _spread)
absolute = _operation(_LANES(_LANES), _absolute)
add = _operation(_BINARY, lambda b, x, y: b.fadd(x, y))
subtract = _operation(_BINARY, lambda b, x, y: b.fsub(x, y))
multiply = _operation(_BINARY, lambda b, x, y: b.fmul(x, y))
#: The greater of two, and the second where either is NaN.
greater = _operation(_BINARY, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
#: A bit for each lane that is at most the limit, or NaN.
within = _operation(types.int64(_LANES, _LANES), _within)
#: The third operand in those lanes, and 0 in the others.
if_within = _operation(
    _LANES(_LANES, _LANES, _LANES),
    lambda b, x, limit, value: b.select(b.fcmp_unordered("<=", x, limit), value, _ZERO),
)
lane = _operation(types.float64(_LANES, types.intp), lambda b, x, i: b.extract_element(x, i))
lowest_bit = _operation(types.int64(types.int64), lambda b, bits: b.cttz(bits, ir.IntType(1)(1)))
