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
#: How many rows ahead a loop prefetches.
AHEAD = 64

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_ZERO = ir.Constant(_VECTOR, [0.0] * WIDTH)
_INT32 = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="RoughSetVector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_EIGHT = _VectorType()


def _address(context: Any, builder: Any, kind: Any, array: Any, position: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), WIDTH)
    return builder.bitcast(builder.gep(data, [position]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature.args[0], *arguments), align=8)

    return _EIGHT(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, position: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature.args[0], *arguments[:2])
        builder.store(arguments[2], address, align=8)

    return types.void(array, types.intp, _EIGHT), emit


@intrinsic
def add_one_hot(_: Any, words: Any, position: Any, codes: Any, code_position: Any) -> Any:
    """Add 1 to one byte in each of eight 64-bit words: the byte that a code from 0 to 7 names."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.VectorType(ir.IntType(64), WIDTH)
        target = _address(context, builder, signature.args[0], *arguments[:2])
        source = _address(context, builder, signature.args[2], *arguments[2:])
        byte = builder.and_(builder.zext(builder.load(source, align=1), kind), kind([7] * WIDTH))
        ones = builder.shl(kind([1] * WIDTH), builder.shl(byte, kind([3] * WIDTH)))
        builder.store(builder.add(builder.load(target, align=8), ones), target, align=8)

    return types.void(words, types.intp, codes, types.intp), emit


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to fetch a cell from memory."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INT32, _INT32, _INT32])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(
            _address(context, builder, signature.args[0], *arguments), pointer
        )
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.intp), emit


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


def _absolute(builder: Any, vector: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(get_or_insert_function(builder.module, kind, "llvm.fabs.v8f64"), [vector])


def _within(builder: Any, vector: Any, limit: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_unordered("<=", vector, limit), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


_BINARY = _EIGHT(_EIGHT, _EIGHT)

spread = _operation(_EIGHT(types.float64), _spread)
absolute = _operation(_EIGHT(_EIGHT), _absolute)
add = _operation(_BINARY, lambda b, x, y: b.fadd(x, y))
subtract = _operation(_BINARY, lambda b, x, y: b.fsub(x, y))
multiply = _operation(_BINARY, lambda b, x, y: b.fmul(x, y))
#: The greater of two, and the second where either is NaN.
greater = _operation(_BINARY, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
#: A bit for each element that is at most the limit, or NaN.
within = _operation(types.int64(_EIGHT, _EIGHT), _within)
#: The third operand in those elements, and 0 in the others.
if_within = _operation(
    _EIGHT(_EIGHT, _EIGHT, _EIGHT),
    lambda b, x, limit, value: b.select(b.fcmp_unordered("<=", x, limit), value, _ZERO),
)
element = _operation(types.float64(_EIGHT, types.intp), lambda b, x, i: b.extract_element(x, i))
lowest_bit = _operation(types.int64(types.int64), lambda b, bits: b.cttz(bits, ir.IntType(1)(1)))
