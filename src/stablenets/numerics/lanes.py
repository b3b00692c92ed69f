"""Short vectors as values in Numba code.

`Lanes` take the usual operators, and scalars broadcast. LLVM maps them to whatever the processor
has (AVX-512, AVX2, NEON), so a kernel is vectorised by construction and not by the optimiser's
luck, and its random stream is the same everywhere. These names work only inside compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(vector, vector, mask)


def _broadcast(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    scalar = context.cast(builder, value, given, lanes.dtype)
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return _shuffled(builder, first, [0] * lanes.count)


def _common(operands: Any) -> Lanes | None:
    vectors = {operand for operand in operands if isinstance(operand, Lanes)}
    return vectors.pop() if len(vectors) == 1 else None


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """The code generator that calls `emit(builder, *vectors)` on broadcast operands."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        lanes = signature.return_type
        return emit(builder, *(_broadcast(context, builder, *pair, lanes) for pair in operands))

    return generate


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
        shape = ir.FunctionType(kind, [kind] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, shape, full_name)
        return builder.call(function, vectors)

    return emit


def _define_operator(operation: Any, for_floats: str | None, for_integers: str | None) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        name = for_integers if isinstance(left.type.element, ir.IntType) else for_floats
        return getattr(builder, str(name))(left, right)

    type_callable(operation)(lambda context: lambda left, right: _common((left, right)))
    for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(operation, *operands)(_lanewise(emit))


for _operator in (
    (operator.add, "fadd", "add"),
    (operator.sub, "fsub", "sub"),
    (operator.mul, "fmul", "mul"),
    (operator.truediv, "fdiv", None),
    (operator.and_, None, "and_"),
    (operator.or_, None, "or_"),
    (operator.xor, None, "xor"),
    (operator.lshift, None, "shl"),
    (operator.rshift, None, "lshr"),
):
    _define_operator(*_operator)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, fused where the processor can."""
    return _common((a, b, c))(a, b, c), _lanewise(_llvm("fmuladd"))  # type: ignore[misc]


@intrinsic
def magnitude(_: Any, x: Any) -> Any:
    return x(x), _lanewise(_llvm("fabs"))


@intrinsic
def with_sign(_: Any, x: Any, sign: Any) -> Any:
    return x(x, sign), _lanewise(_llvm("copysign"))


@intrinsic
def where_less(_: Any, x: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where x < bound, and `otherwise` in the others."""

    def emit(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), *choices)

    return x(x, bound, then, otherwise), _lanewise(emit)


@intrinsic(prefer_literal=True)
def repeated(_: Any, scalar: Any, count: Any) -> Any:
    lanes = Lanes(types.unliteral(scalar), count.literal_value)
    return lanes(scalar, count), _lanewise(lambda builder, vector, count: vector)


@intrinsic
def lane_numbers(_: Any, like: Any) -> Any:
    """0, 1, 2, … in the type of `like`."""
    return like(like), _lanewise(lambda builder, x: ir.Constant(x.type, list(range(like.count))))


@intrinsic
def lane(_: Any, x: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return x.dtype(x, place), generate


def _cast(instruction: str, x: Any, dtype: Any, result: Lanes) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], context.get_value_type(result))

    return result(x, dtype), generate


@intrinsic
def converted(_: Any, x: Any, dtype: Any) -> Any:
    """Signed integers, or floats of another width, as floats of `dtype`."""
    resizing = "fpext" if x.dtype.bitwidth < dtype.instance_type.bitwidth else "fptrunc"
    instruction = "sitofp" if isinstance(x.dtype, types.Integer) else resizing
    return _cast(instruction, x, dtype, Lanes(dtype.instance_type, x.count))


@intrinsic
def viewed(_: Any, x: Any, dtype: Any) -> Any:
    """The same bits as lanes of `dtype`."""
    count = x.count * x.dtype.bitwidth // dtype.instance_type.bitwidth
    return _cast("bitcast", x, dtype, Lanes(dtype.instance_type, count))


def _address(context: Any, builder: Any, array: Any, value: Any, offset: Any, lanes: Lanes) -> Any:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """`count` values from a flat offset of a contiguous array. Bounds are not checked."""
    lanes = Lanes(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes)
        return builder.load(address, align=1, typ=context.get_value_type(lanes))

    return lanes(array, types.intp, count), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, x: Any) -> Any:
    """Write `x` at a flat offset of a contiguous array. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], x)
        builder.store(values[2], address, align=1)

    return types.void(array, types.intp, x), generate


@intrinsic
def peek(_: Any, array: Any, offset: Any) -> Any:
    """The value at a flat offset of a contiguous array. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]]))

    return array.dtype(array, types.intp), generate
