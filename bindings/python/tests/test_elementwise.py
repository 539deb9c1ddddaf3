"""Element-wise functions and operators agree with NumPy."""

import math
import operator

import numpy as np
import pytest
import weft
from trials import (
    ANY,
    COMPLEX,
    FLOATING,
    INTEGER,
    NUMERIC,
    ORDERED,
    REAL,
    Properties,
    assert_same,
    check,
    copy_of,
    in_double,
    like_numpy,
    limits,
)

properties = Properties()
BITS = ["bool", *INTEGER]
ORDERED_NUMBERS = INTEGER + REAL

# The functions whose results are exact, by the types that they take. Complex products are checked with the others.
EXACT_UNARY = {
    **dict.fromkeys(["negative", "positive", "conj", "round"], NUMERIC),
    **dict.fromkeys(["isnan", "isinf", "isfinite", "logical_not", "real", "imag"], ANY),
    **dict.fromkeys(["floor", "ceil", "trunc"], ORDERED),
    "signbit": ORDERED_NUMBERS,
    "bitwise_invert": BITS,
}
BINARY = {
    **dict.fromkeys(["add", "multiply", "divide", "equal", "not_equal"], ANY),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor"], ANY),
    **dict.fromkeys(["less", "less_equal", "greater", "greater_equal", "minimum", "maximum"], ORDERED),
    **dict.fromkeys(["floor_divide", "remainder"], ORDERED_NUMBERS),
    **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor"], BITS),
    **dict.fromkeys(["bitwise_left_shift", "bitwise_right_shift"], INTEGER),
    **dict.fromkeys(["copysign", "nextafter"], REAL),
    "subtract": NUMERIC,
}
OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide"},
    **{"mod": "remainder", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"},
    **{"lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"},
}
COMPARISONS = {
    **{"eq": "equal", "ne": "not_equal", "lt": "less"},
    **{"le": "less_equal", "gt": "greater", "ge": "greater_equal"},
}


def scalar_function(function):
    return lambda x: np.vectorize(function, otypes=[float])(x).astype(x.dtype)


NOT_IN_NUMPY = {
    "erf": scalar_function(math.erf),
    "erfc": scalar_function(math.erfc),
    "gamma": scalar_function(math.gamma),
    "lgamma": scalar_function(math.lgamma),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


def floor_divide(a, b):
    """With an infinite operand the standard takes the floor of the quotient, where NumPy follows Python."""
    result = np.floor_divide(a, b)
    return (
        np.where(np.isinf(a) | np.isinf(b), np.floor(np.divide(a, b)), result) if result.dtype.kind == "f" else result
    )


def oracle_of(name):
    return floor_divide if name == "floor_divide" else getattr(np, name)


def pair(draw, dtypes):
    """Two operands that broadcast. The second may have another type, or be a Python scalar."""
    shape = draw.shape()
    first = draw.array(dtypes, shape, special=True)
    mixed = [name for name in dtypes if "uint64" not in (name, first.dtype.name)] or ["uint64"]
    second = draw.array(mixed if draw.flag() else [first.dtype.name], draw.broadcastable(shape), special=True)
    if draw.random() < 0.25:
        second = draw.values(first.dtype, ()).item()
    return first, second


def rounding(name, operands):
    is_complex = any(np.iscomplexobj(getattr(operand, "numpy", operand)) for operand in operands)
    return 4 if is_complex and name in ("multiply", "divide") else 0


def finite_pair(draw, dtypes):
    """Libraries differ on which part of a complex result an infinity makes NaN, so complex pairs get none."""
    while True:
        operands = pair(draw, dtypes)
        values = [getattr(operand, "numpy", operand) for operand in operands]
        if not any(map(np.iscomplexobj, values)) or all(np.all(np.isfinite(v) & (v != 0)) for v in values):
            return operands


@properties.of(*EXACT_UNARY)
def exact_unary(draw, name):
    like_numpy(name, draw.array(EXACT_UNARY[name], special=True))


@properties.of("abs", "sign", "square")
def exact_unless_complex(draw, name):
    x = draw.array(NUMERIC, special=True)
    like_numpy(name, x, ulps=4 * (x.dtype.kind == "c"))


@properties.of(*BINARY)
def binary(draw, name):
    operands = (finite_pair if name in ("multiply", "divide") else pair)(draw, BINARY[name])
    check(getattr(weft, name), oracle_of(name), *draw.sample(operands, 2), ulps=rounding(name, operands))


@properties.of(*(f"__{name}__" for name in OPERATORS | COMPARISONS))
def binary_operator(draw, method):
    name = (OPERATORS | COMPARISONS)[method.strip("_")]
    operands = finite_pair(draw, BINARY[name])
    check(getattr(operator, method), oracle_of(name), *draw.sample(operands, 2), ulps=rounding(name, operands))


@properties.of(*(f"__i{name}__" for name in OPERATORS))
def in_place_operator(draw, method):
    name = OPERATORS[method[3:-2]]
    target, other = finite_pair(draw, BINARY[name])
    other_weft, other_numpy = getattr(other, "weft", other), getattr(other, "numpy", other)
    changed, earlier = target.writable(), copy_of(target.weft)
    try:
        with np.errstate(all="ignore"):
            wanted = np.asarray(oracle_of(name)(target.numpy, other_numpy)).astype(target.dtype, casting="same_kind")
    except TypeError:
        with pytest.raises(TypeError, match="in place"):
            getattr(operator, method)(changed, other_weft)
    else:
        assert getattr(operator, method)(changed, other_weft) is changed
        assert_same(changed, wanted, rounding(name, (target, other)))
    assert_same(earlier, target.numpy)


@properties.of("__neg__", "__pos__", "__abs__", "__invert__")
def unary_operator(draw, method):
    function = getattr(operator, method)
    check(function, function, draw.array(BITS if method == "__invert__" else ORDERED_NUMBERS, special=True))


@properties.of(
    *("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
def elementary(draw, name):
    x = draw.array(FLOATING, special=True) if draw.random() < 0.8 else draw.array(BITS)
    check(getattr(weft, name), in_double(getattr(np, name)), x, ulps=16, scale=x.dtype.kind == "c")


@properties.of("reciprocal", "cbrt", "rsqrt", "sigmoid", "erf", "erfc")
def real_function(draw, name):
    oracle = NOT_IN_NUMPY.get(name) or getattr(np, name)
    x = draw.array(FLOATING if name == "reciprocal" else REAL, special=True)
    check(getattr(weft, name), in_double(oracle), x, ulps=16)


@properties.of("gamma", "lgamma")
def gamma(draw, name):
    values = draw.values(draw.dtype(REAL), draw.shape())
    away_from_poles = np.where(values == np.round(values), 0.5, values).astype(values.dtype)
    check(getattr(weft, name), in_double(NOT_IN_NUMPY[name]), draw.operand(away_from_poles), ulps=32, scale=1)


@properties.of("atan2", "hypot", "logaddexp")
def real_binary(draw, name):
    x = draw.array(REAL, special=True)
    y = draw.array(REAL, draw.broadcastable(x.shape), special=True)
    check(getattr(weft, name), in_double(getattr(np, name)), x, y, ulps=16, scale=name == "logaddexp")


@properties.of("pow", "__pow__", "__ipow__")
def power(draw, name):
    x = draw.array(NUMERIC)
    exponents = draw.values(x.dtype, draw.broadcastable(x.shape))
    y = draw.operand(np.abs(exponents) if x.dtype.kind == "i" else exponents)
    function = {"pow": weft.pow, "__pow__": operator.pow, "__ipow__": lambda a, b: operator.ipow(copy_of(a), b)}[name]
    check(function, in_double(np.pow), x, draw.choice([y, y, 2, 3]), ulps=256 if x.dtype.kind == "c" else 16)


@properties.of("fma")
def fused_multiply_add(draw, name):
    a = draw.array(REAL)
    b, c = (draw.array([a.dtype.name], draw.broadcastable(a.shape)) for _ in range(2))
    check(weft.fma, lambda x, y, z: (x.astype(np.longdouble) * y + z).astype(x.dtype), a, b, c, ulps=1, scale=1)


@properties.of("make_complex")
def make_complex(draw, name):
    a = draw.array(["float32", "float64"])
    check(weft.make_complex, lambda x, y: x + 1j * y, a, draw.array([a.dtype.name], draw.broadcastable(a.shape)))


@properties.of("astype")
def conversion(draw, name):
    x = draw.array()
    target = draw.dtype(["bool", *COMPLEX] if x.dtype.kind == "c" else ANY)

    def saturating(values, dtype):
        return np.astype(np.clip(values, *limits(dtype)) if values.dtype.kind + dtype.kind == "fu" else values, dtype)

    check(weft.astype, saturating, x, target)


@properties.of("where")
def selection(draw, name):
    x, y = pair(draw, ANY)
    like_numpy(name, draw.array(["bool"], draw.broadcastable(x.shape)), *draw.sample([x, y], 2))


@properties.of("replace")
def replacement(draw, name):
    def replaced(x, keep, value):
        x = copy_of(x)
        weft.replace(x, keep, value)
        return x

    x = draw.array()
    keep, value = (draw.array(dtypes, draw.broadcastable(x.shape)) for dtypes in (["bool"], [x.dtype.name]))
    check(replaced, lambda a, b, c: np.where(b, a, c), x, keep, value)


@properties.of("clip")
def clipping(draw, name):
    x = draw.array(ORDERED_NUMBERS, special=True)
    low, high = (draw.operand(np.abs(draw.values(x.dtype, draw.broadcastable(x.shape))) + 12 * i) for i in (0, 5))
    like_numpy(name, x, min=draw.choice([low, None, 1]), max=draw.choice([high, None, 50]))


@pytest.mark.parametrize("name", properties.sampled())
def test_agrees_with_numpy(name):
    properties.run(name)


def test_bfloat16_rounds_after_each_operation():
    def rounded(values):
        bits = values.view(np.uint32)
        return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)

    a, b = (rounded(np.random.default_rng(seed).standard_normal(300, np.float32)) for seed in (1, 2))
    x, y = (weft.asarray(values, dtype=weft.bfloat16) for values in (a, b))
    result = x * y + x
    assert result.dtype is weft.bfloat16
    np.testing.assert_array_equal(result, rounded(rounded(a * b) + a))
    assert (x + weft.astype(y, weft.float16)).dtype is weft.float32
