/* The functions of the op table, and the operators that stand for them. */
#include "bindings/python/src/arguments.h"

enum { MAX_ARITY = 3 };

static const char *const op_names[] = {
#define OP_NAME(number, NAME, name, standard_name, ...) [number] = #standard_name,
    WEFT_OP_TABLE(OP_NAME)};

static const char *const operand_names[MAX_ARITY] = {"the first operand", "the second operand", "the third operand"};

static bool is_comparison(weft_op op) {
    return op == WEFT_OP_EQUAL || op == WEFT_OP_NOT_EQUAL || op == WEFT_OP_LESS || op == WEFT_OP_LESS_EQUAL ||
           op == WEFT_OP_GREATER || op == WEFT_OP_GREATER_EQUAL;
}

__attribute__((noinline)) static PyObject *apply_in_call(weft_op op, PyObject *const *args, Py_ssize_t count) {
    const weft_array *operands[MAX_ARITY];
    py_call call;
    py_begin(&call, op_names[op], args, count);
    call.compares = is_comparison(op);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!py_to_operand(&call, operand_names[i], args[i], &operands[i]))
            return py_end(&call, NULL);
    py_detach_on_wait(&call);
    return py_end(&call, py_give_array(&call, weft_apply(op, operands, (size_t)count)));
}

/* A weak scalar for an exact float or small int, or for one of NumPy's scalars that has the type of `other` anyway;
 * else NULL. The caller releases it. */
static inline weft_array *plain_scalar(PyObject *object, const weft_array *other) {
    if (PyFloat_CheckExact(object))
        return weft_scalar_real(PyFloat_AS_DOUBLE(object));
    if (!PyLong_CheckExact(object) && py_numpy_scalar_dtype(object) == weft_dtype_of(other))
        return py_weak_from_numpy(object, weft_dtype_of(other));
    int overflow = 1;
    long long value = PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    return overflow ? NULL : weft_scalar_int(value);
}

/* Formulas are mostly made of these calls, with one or two operands. So an array that has a handle which nobody is
 * changing, alone or with a plain scalar, does without a frame or an alias. */
static inline PyObject *apply(weft_op op, PyObject *const *args, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++)
        if (py_is_array(args[i]) && !((py_array *)args[i])->handle && !py_prepare_to_read((py_array *)args[i]))
            return py_raise_last_error();
    const weft_array *operands[2] = {NULL, NULL};
    py_gil gil = {NULL};
    for (Py_ssize_t i = 0; i < count; i++) {
        py_array *array = py_is_array(args[i]) ? (py_array *)args[i] : NULL;
        if (array && array->handle && py_is_idle(py_base(array))) {
            operands[i] = array->handle;
            gil.in_use[i] = py_base(array) == gil.in_use[0] ? NULL : py_base(array);
        }
    }
    weft_array *scalar = NULL;
    if (count == 2 && !operands[0] != !operands[1])
        operands[operands[0] != NULL] = scalar = plain_scalar(args[operands[0] != NULL], operands[operands[0] == NULL]);
    if (!operands[0] || !operands[count - 1])
        return apply_in_call(op, args, count);
    py_release_gil_on_wait(&gil);
    weft_array *result = weft_apply(op, operands, (size_t)count);
    py_take_gil(&gil);
    weft_release(scalar);
    return result ? py_wrap_result(result) : py_raise_last_error();
}

static PyObject *apply_unary(weft_op op, PyObject *a) { PY_RETURN_RESTARTING(apply(op, &a, 1)) }

__attribute__((flatten)) static PyObject *apply_binary(weft_op op, PyObject *a, PyObject *b) {
    PY_RETURN_RESTARTING(apply(op, (PyObject *[]){a, b}, 2))
}

/* As with NumPy's integer scalars, `[0] * n` is a longer list. */
static inline bool repeats_sequence(PyObject *sequence, PyObject *count) {
    return (PyList_Check(sequence) || PyTuple_Check(sequence)) && py_is_integer_scalar(count);
}

/* With an infinite operand Weft takes the floor of the quotient, as the array API standard asks. NumPy does not. */
static inline bool divides_unlike_numpy(weft_op op, PyObject *result) {
    return op == WEFT_OP_FLOOR_DIVIDE && weft_dtype_kind(py_dtype_of((py_array *)result)) == WEFT_KIND_REAL &&
           py_caller_expects_numpy();
}

/* Weft refuses a few operands that NumPy takes: it gives complex values no order, and bools no division or shifts. */
static PyObject *apply_operator(weft_op op, PyObject *a, PyObject *b) {
    if (!py_takes_operator(a) || !py_takes_operator(b) ||
        (op == WEFT_OP_MUL && (repeats_sequence(a, b) || repeats_sequence(b, a))))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *result = apply_binary(op, a, b);
    if (!result && PyErr_ExceptionMatches(PyExc_TypeError) &&
        (is_comparison(op) ? weft_dtype_kind(py_dtype_of((py_array *)a)) == WEFT_KIND_COMPLEX
                           : py_caller_expects_numpy()))
        result = py_call_as_numpy(op_names[op], (PyObject *[]){a, b}, 2, NULL);
    else if (result && divides_unlike_numpy(op, result))
        Py_SETREF(result, py_call_as_numpy(op_names[op], (PyObject *[]){a, b}, 2, NULL));
    return py_for_caller(result);
}

/* As in NumPy, the parts of a complex array are views. Any other is its own real part, and has read-only zeros. */
static PyObject *take_part(weft_op op, PyObject *a) {
    py_array *array = (py_array *)a;
    if (!py_is_array(a))
        return apply_unary(op, a);
    if (array->kind != PY_ARRAY) {
        py_array *part = (py_array *)apply_unary(op, a);
        if (part)
            part->kind = array->kind;
        return (PyObject *)part;
    }
    if (weft_dtype_kind(py_dtype_of(array)) == WEFT_KIND_COMPLEX)
        return py_part_view(array, op == WEFT_OP_REAL ? PY_REAL_PART : PY_IMAGINARY_PART);
    if (op == WEFT_OP_REAL)
        return Py_NewRef(a);
    py_array *zeros = (py_array *)apply_unary(op, a);
    if (zeros)
        zeros->read_only = true;
    return (PyObject *)zeros;
}

static PyObject *apply_function(weft_op op, Py_ssize_t arity, PyObject *const *args, Py_ssize_t count, PyObject *keys) {
    if (count != arity || (keys && PyTuple_GET_SIZE(keys) > 0)) {
        PyErr_Format(PyExc_TypeError, "%s() takes exactly %zd positional argument%s", op_names[op], arity,
                     arity == 1 ? "" : "s");
        return py_call_as_numpy(op_names[op], args, count, keys);
    }
    if (arity == 1)
        return (op == WEFT_OP_REAL || op == WEFT_OP_IMAG ? take_part : apply_unary)(op, args[0]);
    if (arity == 2)
        return apply_binary(op, args[0], args[1]);
    PY_RETURN_RESTARTING(apply_in_call(op, args, count))
}

static weft_status update(py_call *call, weft_op op, py_array *target, const weft_array *other) {
    weft_array *old = py_current_value(target);
    weft_array *result = weft_apply(op, (const weft_array *[]){old, other ? other : old}, 2);
    /* Either would count as a second owner of the target's storage. */
    weft_release(old);
    weft_release((weft_array *)other);
    return py_assign_result(call, target, result);
}

static PyObject *update_in_call(weft_op op, PyObject *self, PyObject *other) {
    py_array *target = (py_array *)self;
    PyObject *args[] = {self, other};
    const weft_array *operand = NULL;
    py_call call;
    py_begin(&call, op_names[op], args, 2);
    bool done = (other == self || py_to_operand(&call, operand_names[1], other, &operand)) &&
                py_begin_write(&call, target) && py_end_change(&call, target, update(&call, op, target, operand));
    return py_end(&call, done ? Py_NewRef(self) : NULL);
}

/* For a scalar, Python goes on to the plain operator. */
static PyObject *apply_in_place(weft_op op, PyObject *self, PyObject *other) {
    if (((py_array *)self)->kind != PY_ARRAY || !py_is_array_like(other))
        Py_RETURN_NOTIMPLEMENTED;
    if (divides_unlike_numpy(op, self))
        return py_call_as_numpy(op_names[op], (PyObject *[]){self, other, self}, 3, NULL);
    PY_RETURN_RESTARTING(update_in_call(op, self, other))
}

static PyObject *compare_with_nothing(py_array *array, bool answer) {
    py_call call;
    py_begin(&call, "equal", NULL, 0);
    const weft_array *value = py_read(array);
    py_detach_on_wait(&call);
    return py_for_caller(
        py_end(&call, py_give_array(&call, weft_full_like(value, weft_scalar_bool(answer), WEFT_BOOL))));
}

static PyObject *compare(PyObject *a, PyObject *b, int relation) {
    static const weft_op ops[] = {
        [Py_LT] = WEFT_OP_LESS,      [Py_LE] = WEFT_OP_LESS_EQUAL, [Py_EQ] = WEFT_OP_EQUAL,
        [Py_NE] = WEFT_OP_NOT_EQUAL, [Py_GT] = WEFT_OP_GREATER,    [Py_GE] = WEFT_OP_GREATER_EQUAL};
    /* No element equals None or a string. */
    if ((relation == Py_EQ || relation == Py_NE) && (b == Py_None || PyUnicode_Check(b)))
        return compare_with_nothing((py_array *)a, relation == Py_NE);
    return apply_operator(ops[relation], a, b);
}

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? apply_operator(WEFT_OP_POW, a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *power_in_place(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? apply_in_place(WEFT_OP_POW, a, b) : Py_NewRef(Py_NotImplemented);
}

/* X(slot, OP) */
#define UNARY_OPERATORS(X) X(negative, NEGATIVE) X(positive, POSITIVE) X(absolute, ABS) X(invert, BITWISE_INVERT)
#define BINARY_OPERATORS(X) \
    X(add, ADD) \
    X(subtract, SUB) \
    X(multiply, MUL) \
    X(true_divide, DIV) \
    X(floor_divide, FLOOR_DIVIDE) \
    X(remainder, REMAINDER) \
    X(and, BITWISE_AND) \
    X(or, BITWISE_OR) \
    X(xor, BITWISE_XOR) \
    X(lshift, BITWISE_LEFT_SHIFT) \
    X(rshift, BITWISE_RIGHT_SHIFT)

/* clang-format off */
#define DEFINE_UNARY(slot, OP) \
    static PyObject *slot##_operator(PyObject *a) { return py_for_caller(apply_unary(WEFT_OP_##OP, a)); }
#define DEFINE_BINARY(slot, OP) \
    static PyObject *slot##_operator(PyObject *a, PyObject *b) { return apply_operator(WEFT_OP_##OP, a, b); } \
    static PyObject *slot##_in_place(PyObject *a, PyObject *b) { return apply_in_place(WEFT_OP_##OP, a, b); }
#define DEFINE_FUNCTION(number, NAME, name, standard_name, arity, ...) \
    static PyObject *name##_function(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count, \
                                     PyObject *keys) { \
        return apply_function(WEFT_OP_##NAME, arity, args, count, keys); \
    }
UNARY_OPERATORS(DEFINE_UNARY)
BINARY_OPERATORS(DEFINE_BINARY)
WEFT_OP_TABLE(DEFINE_FUNCTION)

#define UNARY_SLOT(slot, OP) {Py_nb_##slot, slot##_operator},
#define BINARY_SLOTS(slot, OP) {Py_nb_##slot, slot##_operator}, {Py_nb_inplace_##slot, slot##_in_place},
const PyType_Slot py_operator_slots[] = {
    UNARY_OPERATORS(UNARY_SLOT)
    BINARY_OPERATORS(BINARY_SLOTS)
    {Py_nb_power, power}, {Py_nb_inplace_power, power_in_place}, {Py_tp_richcompare, compare}, {0}};

#define SIGNATURE_1 "(a, /)"
#define SIGNATURE_2 "(a, b, /)"
#define SIGNATURE_3 "(a, b, c, /)"
#define FUNCTION_ENTRY(number, NAME, name, standard_name, arity, RULE, boolean, integer, real, complex, cost, summary) \
    {#standard_name, PY_METHOD(name##_function), METH_FASTCALL | METH_KEYWORDS, \
     #standard_name SIGNATURE_##arity "\n--\n\nElement by element: " summary "."},
static PyMethodDef functions[] = {WEFT_OP_TABLE(FUNCTION_ENTRY) {NULL}};
/* clang-format on */

/* An operator with one of NumPy's scalars on its left comes this way, so that case does without Python code. The class
 * has Weft's function for each such ufunc, and the method for any other call. */
PyObject *py_array_ufunc(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keys) {
    static PyObject *operators;
    if (!operators && !(operators = PyObject_GetAttrString(self, "_operators_of_ufuncs")))
        return NULL;
    bool is_operator = count == 4 && (!keys || PyTuple_GET_SIZE(keys) == 0) && py_numpy_scalar_dtype(args[2]) &&
                       PyUnicode_Check(args[1]) && PyUnicode_CompareWithASCIIString(args[1], "__call__") == 0;
    PyObject *function = is_operator ? PyDict_GetItem(operators, args[0]) : NULL;
    PyObject *result = function ? PyObject_Vectorcall(function, args + 2, 2, NULL) : NULL;
    if (result || (function && !PyErr_ExceptionMatches(PyExc_TypeError)))
        return py_for_caller(result);
    PyErr_Clear();
    result = PyObject_GetAttrString(self, "_array_ufunc");
    if (result)
        Py_SETREF(result, PyObject_Vectorcall(result, args, (size_t)count, keys));
    return result;
}

bool py_add_operations(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }
