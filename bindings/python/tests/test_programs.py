"""Random programs of many steps give what NumPy gives step by step: with live views of views, writes through any of
them that overlap what they read, and evaluations and reads in between.

They compute in wrapping integers, so that no order of addition can excuse a difference.
"""

import operator

import numpy as np
import pytest
import weft
from trials import FRACTION, SEED, Draw, assert_same, in_form

LARGEST = 20_000


class Program:
    """Values that exist twice: as (NumPy array, Weft array)."""

    def __init__(self, number):
        self.draw = Draw().start("program", "stored", number)
        self.draw.shape_class = self.draw.choice(["low rank", "low rank", "high rank", 256])
        self.shape = self.draw.shape(min_rank=2)
        self.values, self.log = [], []
        for _ in range(3):
            self.fresh(self.draw.broadcastable(self.shape))

    def fresh(self, shape):
        operand = self.draw.array(["int64", "int64", "int32", "uint8"], shape)
        self.values.append((in_form(operand.numpy, operand.form, np), operand.weft))
        self.log.append(f"v{len(self.values) - 1} = {operand}")
        return self.values[-1]

    def pick(self):
        return self.draw.choice(self.values[-3:] if self.draw.random() < 0.7 else self.values)

    def partner(self, shape, within=False):
        """An earlier value that broadcasts with the shape, or to it, if there is one."""
        fitting = [value for value in self.values if fits(value[0].shape, shape, within)]
        return self.draw.choice(fitting) if fitting else self.fresh(self.draw.broadcastable(shape))

    def note(self, what, *operands):
        names = [f"v{i}" for operand in operands for i, value in enumerate(self.values) if value is operand]
        self.log.append(f"{what} of {', '.join(names)}")

    def add(self, what, function, *operands):
        """`function` takes a namespace and that library's operands. Weft's new arrays are always row-major."""
        wanted = function(np, *(operand[0] for operand in operands))
        if isinstance(wanted, np.ndarray) and not np.may_share_memory(wanted, operands[0][0]):
            wanted = np.array(wanted, order="C")
        if 0 < wanted.size <= LARGEST and wanted.ndim <= 6:
            self.note(f"v{len(self.values)} = {what}", *operands)
            self.values.append((wanted, function(weft, *(operand[1] for operand in operands))))


def fits(shape, other, within):
    try:
        common = np.broadcast_shapes(shape, other)
    except ValueError:
        return False
    return common == other if within else np.prod(common) <= LARGEST


def slices(draw, shape):
    choices = [slice(None), slice(None), slice(1, None), slice(None, -1), slice(None, None, -1), slice(None, None, 2)]
    return tuple(draw.choice([*choices, draw.randrange(extent)]) for extent in shape)


def combine(program, draw, x):
    name = draw.choice(["add", "subtract", "multiply", "maximum", "bitwise_xor"])
    y = program.partner(x[0].shape)
    program.add(name, lambda xp, a, b: getattr(xp, name)(a, b), x, y)


def select(program, draw, x):
    program.add("where", lambda xp, a, b: xp.where(a % 3 == 1, a + 1, b), x, program.partner(x[0].shape))


def reduce(program, draw, x):
    name = draw.choice(["sum", "sum", "max", "min", "argmax", "count_nonzero"])
    axis = draw.axis(x[0].ndim) if name == "argmax" else draw.axes(x[0].ndim)
    keepdims = draw.random() < 0.7
    program.add(
        f"{name} {axis} {keepdims}",
        lambda xp, a: xp.astype(xp.asarray(getattr(xp, name)(a, axis=axis, keepdims=keepdims)), xp.int64),
        x,
    )


def view(program, draw, x):
    shape = x[0].shape
    key, order = slices(draw, shape), draw.sample(range(len(shape)), len(shape))
    place = draw.randint(0, len(shape))
    ways = {
        f"slice {key}": lambda xp, a: a[key],
        f"permute {order}": lambda xp, a: xp.permute_dims(a, order),
        f"reshape by {order}": lambda xp, a: xp.reshape(a, [shape[axis] for axis in order]),
        f"merge before {place}": lambda xp, a: xp.reshape(a, (-1, *shape[place:])),
        f"new axis {place}": lambda xp, a: xp.expand_dims(a, axis=place),
        f"flip {order[:place]}": lambda xp, a: xp.flip(a, axis=tuple(order[:place])) if place else a.T,
        f"slice {key}, ...": lambda xp, a: a[(*key[:place], ..., None)],
        "last row": lambda xp, a: list(a[-2:])[-1],
        "squeeze": lambda xp, a: xp.squeeze(a),
        "broadcast": lambda xp, a: xp.broadcast_to(a, (2, *shape)),
    }
    program.add(*draw.choice(list(ways.items())), x)


def rearrange(program, draw, x):
    axis, shift = draw.axis(x[0].ndim), draw.randint(-3, 3)
    mode = draw.choice(["constant", "edge", "wrap"])
    ways = {
        f"roll {shift} {axis}": lambda xp, a: xp.roll(a, shift, axis=axis),
        f"pad {mode}": lambda xp, a: xp.pad(a, (1, 0), mode),
        "tile": lambda xp, a: xp.tile(a, (2,)),
        f"repeat {axis}": lambda xp, a: xp.repeat(a, 2, axis=axis),
        f"diff {axis}": lambda xp, a: xp.diff(a, axis=axis),
        "copy": lambda xp, a: xp.asarray(a, copy=True),
        f"concat {axis}": lambda xp, a: xp.concat([a, a + 1], axis=axis),
        f"scan {axis}": lambda xp, a: xp.cumulative_sum(a, axis=axis, dtype=xp.int64),
        f"sort {axis}": lambda xp, a: xp.sort(a, axis=axis),
        f"gather {axis}": lambda xp, a: xp.take_along_axis(a, xp.astype(a, xp.int64) % a.shape[axis], axis=axis),
        "mask": lambda xp, a: a[a % 2 == 0],
    }
    program.add(*draw.choice(list(ways.items())), x)


def write(x, function):
    """`function` takes a namespace and its number in each pair. Where NumPy refuses to write, Weft must too."""
    if x[0].flags.writeable or isinstance(x[0], np.generic):
        return function(np, 0), function(weft, 1)
    with pytest.raises(ValueError, match="read-only"):
        function(weft, 1)
    return x


def operand_for(x, y, xp, side):
    """NumPy gets a copy, since in an assignment it does not notice every overlap."""
    return xp.astype(xp.asarray(y[side]), x[side].dtype, copy=xp is np)


def assign(program, draw, x):
    key = slices(draw, x[0].shape)
    if draw.random() < 0.3:
        axis = draw.randrange(x[0].ndim)
        positions = [draw.randrange(x[0].shape[axis]) for _ in range(3)]
        key = draw.choice([(*key[:axis], positions, *key[axis + 1 :]), np.asarray(x[0] % 3 == 0)])
    y = program.partner(np.shape(x[0][key]), within=True)
    program.note(f"assignment at {key}", x, y)
    write(x, lambda xp, side: operator.setitem(x[side], key, operand_for(x, y, xp, side)))


def update_part(program, draw, x):
    key = slices(draw, x[0].shape)
    y = program.partner(np.shape(x[0][key]), within=True)
    program.note(f"addition at {key}", x, y)

    def add(xp, side):
        x[side][key] += operand_for(x, y, xp, side)

    write(x, add)


def update(program, draw, x):
    """A scalar is replaced, so both it and the result stay among the values."""
    y = program.partner(x[0].shape, within=True)
    function = draw.choice([operator.iadd, operator.imul])
    program.note(function.__name__, x, y)
    result = write(x, lambda xp, side: function(x[side], operand_for(x, y, xp, side)))
    assert (result[1] is x[1]) == (result[0] is x[0])
    program.values.append(result)


def read(program, draw, x):
    program.note("read", x)
    assert_same(x[1], x[0])


def evaluate(program, draw, x):
    chosen = [x, *draw.sample(program.values, draw.randint(0, 2))]
    program.note("eval", *chosen)
    weft.eval(*(value[1] for value in chosen))


def drop(program, draw, x):
    """The number stays taken, by a second name for the newest value."""
    program.note("del", x)
    program.values = [program.values[-1] if value is x else value for value in program.values]


WRITES = [*[assign] * 3, update_part, *[update] * 2]
STEPS = [*[combine] * 4, select, *[reduce] * 2, *[view] * 7, *[rearrange] * 2, *WRITES, evaluate, read, *[drop] * 2]


def run(program):
    draw = program.draw
    for _ in range(draw.randint(5, 40)):
        step, x = draw.choice(STEPS), program.pick()
        if (x[0].ndim and x[0].size) or step in (combine, update, read, drop):
            step(program, draw, x)
    chosen = draw.sample(program.values[-4:], 2)
    program.note("reading", *chosen)
    if draw.flag():
        weft.eval(*(got for _, got in chosen))
    for wanted, got in [*chosen, *program.values]:
        assert_same(got, wanted)


@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning")
def test_programs_agree_with_numpy():
    for number in range(max(1, round(600 * FRACTION))):
        program = Program(number)
        try:
            run(program)
        except Exception as error:
            error.add_note("\n".join([f"program {number} of seed {SEED}:", *program.log]))
            raise
