"""einsum against NumPy's. Values are small whole numbers, so that the order of a sum does not matter."""

import itertools
import string

import numpy as np
import pytest
import weft
from trials import ANY, COMPILES_SLOWLY, Composed, assert_same, check

properties = Composed()


def small(draw, dtypes, shape):
    return draw.array(dtypes, tuple(shape), ties=True)


def exact(*arguments):
    """NumPy's result, but with 16-bit floats rounded only once."""
    dtype = np.result_type(*[x for x in arguments if isinstance(x, np.ndarray)])
    wide = np.float64 if dtype == np.float16 else dtype
    return np.einsum(*[x.astype(wide) if isinstance(x, np.ndarray) else x for x in arguments]).astype(dtype)


def expression(draw):
    """The labels and shape of each operand, and the result's labels or None. Labels are numbers or an ellipsis."""
    extents = {label: draw.choice([1, 2, 3, 3, 4, 5]) for label in draw.sample(range(52), draw.randint(1, 5))}
    if draw.shape_class == "empty" and draw.flag():
        extents[draw.choice(list(extents))] = 0
    batch = draw.choices([1, 2, 3], k=draw.choice([0, 0, 1, 2]))
    terms, shapes = [], []
    for _ in range(draw.randint(1, 4)):
        own = {label: 1 if draw.random() < 0.1 else extent for label, extent in extents.items()}
        term = draw.choices(list(own), k=draw.randint(0, 4))
        shape = [own[label] for label in term]
        if draw.random() < 0.4:
            place = draw.randint(0, len(term))
            term.insert(place, ...)
            shape[place:place] = draw.broadcastable(batch)
        terms.append(term)
        shapes.append(shape)
    used = list(dict.fromkeys(label for term in terms for label in term))
    result = [label for label in used if label is ... or draw.flag()]
    draw.shuffle(result)
    return terms, shapes, result if draw.random() < 0.7 else None


def text_of(draw, labels):
    letters = string.ascii_uppercase + string.ascii_lowercase
    return "".join(" " * (draw.random() < 0.1) + ("..." if label is ... else letters[label]) for label in labels)


@properties.of("subscripts", "sublists")
def random_expressions(draw, name):
    for _ in range(12):
        terms, shapes, result = expression(draw)
        dtypes = draw.choice([ANY, [draw.dtype(ANY).name]])
        operands = [small(draw, dtypes, shape) for shape in shapes]
        if name == "sublists":
            arguments = [*itertools.chain(*zip(operands, terms, strict=True)), *([] if result is None else [result])]
        else:
            text = ",".join(text_of(draw, term) for term in terms)
            arguments = [text if result is None else f"{text}->{text_of(draw, result)}", *operands]
        check(weft.einsum, exact, *arguments)


@properties.of("many operands")
def networks(draw, _):
    """More operands than the exhaustive search takes. Integers wrap, so any order is exact."""
    extents = {letter: draw.randint(2, 3) for letter in "abcdefgh"}
    terms = ["".join(draw.sample(list(extents), draw.randint(0, 3))) for _ in range(draw.randint(9, 20))]
    result = "".join(draw.sample(sorted(set("".join(terms))), 2))
    odd = [2 * draw.values(np.dtype("int32"), [extents[letter] for letter in term]) + 1 for term in terms]
    check(weft.einsum, np.einsum, f"{','.join(terms)}->{result}", *map(draw.operand, odd))


@properties.of("large products")
def products(draw, _):
    text = draw.choice(["bhqd,bhkd->bhqk", "qbhd,dkhb->khqb", "qhd,dhk", "qd,dk,kh->hq", "bqd,d", "bd,qdk,bk->bq"])
    extents = {"b": 2, "h": 3, "q": 37, "k": 18, "d": 33}
    dtypes = [draw.dtype(ANY).name]
    terms = text.split("->")[0].split(",")
    check(weft.einsum, exact, text, *[small(draw, dtypes, [extents[letter] for letter in term]) for term in terms])


@pytest.mark.parametrize("name", properties.by_name)
def test_against_numpy(name):
    if name not in properties.sampled():
        pytest.skip("this device compiles slowly: set WEFT_TEST_FRACTION")
    properties.run(name)


def bytes_to_compute(function):
    """The peak of memory on a new queue."""
    device = weft.Device(weft.current_device().backend, weft.current_device().index, new_queue=True)
    with weft.using(device):
        function()
    return weft.stats(device)["bytes_peak"]


@pytest.mark.parametrize("count", [3, 7, 21])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_chain_of_thin_matrices_forms_no_square(count, shuffled):
    """Each order that multiplies n x 2 by 2 x n stores a square."""
    n = 2048
    extents = [(n, 2)[i % 2] for i in range(count + 1)]
    matrices = [np.full(extents[i : i + 2], 1 / extents[i + 1], np.float32) for i in range(count)]
    order = np.random.default_rng(0).permutation(count) if shuffled else range(count)

    def chain():
        arguments = itertools.chain(*[(weft.asarray(matrices[i]), [i, i + 1]) for i in order])
        assert_same(weft.einsum(*arguments, [0, count]), np.ones((n, 2), np.float32) / 2)

    assert bytes_to_compute(chain) < n * n


def test_a_formula_needs_no_product_and_fuses():
    a = np.arange(600, dtype=np.float32).reshape(20, 30) % 5
    x = weft.asarray(a)
    weft.eval(x)
    launches = weft.stats()["launches"]
    result = weft.einsum("ij,ij,ji->i", x + 1, x, x.T) * 2
    assert weft.stats()["launches"] == launches
    weft.eval(result)
    assert weft.stats()["launches"] == launches + 1
    assert_same(result, ((a + 1) * a * a).sum(1) * 2)


@pytest.mark.skipif(COMPILES_SLOWLY, reason="this device compiles slowly")
def test_the_most_operands():
    x = weft.asarray([[1, 1], [1, 0]], dtype=weft.int64)
    text = ",".join(a + b for a, b in itertools.pairwise(string.ascii_letters)) + "," * 13
    assert_same(weft.einsum(text, *[x] * 51, *[2] * 13), np.linalg.matrix_power(x, 51).T * 2**13)


@pytest.mark.parametrize("dtype", [weft.float16, weft.bfloat16])
def test_half_floats_are_rounded_only_at_the_end(dtype):
    """The first product is 257 * 256, which overflows f16 and is no bf16."""
    a, b = weft.full((2, 257), 16, dtype=dtype), weft.full((257, 2), 16, dtype=dtype)
    c = weft.asarray(np.full((2, 400), 3 / 512), dtype=dtype)
    result = weft.einsum("ij,jk,kl", a, b, c)
    assert result.dtype == dtype
    assert weft.all(result == weft.asarray(257 * 3, dtype=dtype))


def test_one_operand_without_a_sum_gives_a_view():
    a = weft.zeros((3, 4), dtype=weft.int32)
    weft.einsum("ii->i", a[:, :0:-1])[:] = 1
    weft.einsum("ji", a)[0] += 2
    total = weft.einsum("ij->j", a)
    total[:] = 9
    assert a.tolist() == [[2, 0, 0, 1], [2, 0, 1, 0], [2, 1, 0, 0]]


@pytest.mark.parametrize("optimize", [False, True, "greedy", ("optimal", 100), ["einsum_path", (0, 1)]])
def test_numpy_arguments_are_taken(optimize):
    got = weft.einsum("ij,j", np.int32([[1, 2], [3, 4]]), [1, 1], optimize=optimize)
    assert_same(got, np.array([3, 7]))


@pytest.mark.parametrize(
    ("text", "shapes", "error", "message"),
    [
        ("i", [], weft.ArgumentError, "no operands"),
        ("i,j", [(2,)], weft.ArgumentError, "operands is 1, but the subscripts are for 2"),
        ("i1", [(2, 2)], weft.ArgumentError, "'1' in the subscripts"),
        ("i..", [(2,)], weft.ArgumentError, "'.' in the subscripts"),
        ("i- >i", [(2,)], weft.ArgumentError, "'-' in the subscripts"),
        ("é", [(2,)], weft.ArgumentError, "0xc3"),
        ("...i...", [(2,)], weft.ArgumentError, "more than one ellipsis"),
        ("i->i->i", [(2,)], weft.ArgumentError, "second arrow"),
        ("i->j", [(2,)], weft.ArgumentError, "'j' is in the result but in no operand"),
        ("i->ii", [(2,)], weft.ArgumentError, "'i' is in the result twice"),
        ("i,j", [(2,), (2, 3)], weft.ShapeError, r"operand 1 has the shape \(2, 3\), but the subscripts 'j'"),
        ("...ij", [(2,)], weft.ShapeError, "operand 0 has the shape"),
        ("ii", [(1, 3)], weft.ShapeError, "repeats 'i' on axes of different extents"),
        ("i,i", [(2,), (3,)], weft.ShapeError, "'i' has extent 3 in operand 1, and 2"),
        ("...,...", [(2,), (0,)], weft.ShapeError, "'...' has extent 0"),
        ("...i->i", [(2, 3)], weft.ShapeError, "the result needs '...'"),
        ("," * 64, [()] * 65, weft.Error, "65 operands, and the most is 64"),
        ("...,i", [(1,) * 32, (1,)], weft.Error, "33"),
        (f"...,{string.ascii_lowercase},ABCDEFG", [(1,) * 32, (1,) * 26, (1,) * 7], weft.Error, "more than 64"),
    ],
)
def test_errors_name_the_cause(text, shapes, error, message):
    with pytest.raises(error, match=f"einsum: .*{message}"):
        weft.einsum(text, *map(weft.ones, shapes))


def test_a_label_in_a_sublist_is_below_52():
    with pytest.raises(weft.ArgumentError, match="the label 52"):
        weft.einsum(weft.ones(2), [52])
