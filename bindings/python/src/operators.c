/* The functions of the op table, and the operators that stand for them. */
#include "bindings/python/src/arguments.h"

enum { MAX_ARITY = 3 };

static const char *const op_names[] = {
#define OP_NAME(number, NAME, name, standard_name, ...) [number] = #standard_name,
    WEFT_OP_TABLE(OP_NAME)};

static const char *const operand_names[MAX_ARITY] = {"the first operand", "the second operand", "the third operand"};

static PyObject *apply_in_call(weft_op op, PyObject *const *args, Py_ssize_t count) {
    const weft_array *operands[MAX_ARITY];
    py_call call;
    py_begin(&call, op_names[op], args, count);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!py_to_operand(&call, operand_names[i], args[i], &operands[i]))
            return py_end(&call, NULL);
    py_detach_if_eager(&call);
    return py_end(&call, py_give_array(&call, weft_apply(op, operands, (size_t)count)));
}

/* An array that can be read in place for as long as the GIL is held. */
static inline bool is_plain_array(PyObject *object) {
    return py_is_array(object) && py_is_idle((py_array *)object) && !((py_array *)object)->shared;
}

static inline const weft_array *handle_of(PyObject *object) { return ((py_array *)object)->handle; }

/* A weak scalar for an exact float or small int, else NULL. The caller releases it. */
static inline weft_array *plain_scalar(PyObject *object) {
    if (PyFloat_CheckExact(object))
        return weft_scalar_real(PyFloat_AS_DOUBLE(object));
    int overflow = 1;
    long long value = PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    return overflow ? NULL : weft_scalar_int(value);
}

static inline PyObject *wrap_result(weft_array *result) {
    return result ? py_wrap_array(result) : py_raise_last_error();
}

static PyObject *apply_unary(weft_op op, PyObject *a) {
    if (!is_plain_array(a))
        return apply_in_call(op, &a, 1);
    return wrap_result(weft_apply(op, (const weft_array *[]){handle_of(a)}, 1));
}

/* Formulas are mostly made of these calls, so plain arrays and scalars do without a frame or aliases. */
static PyObject *apply_binary(weft_op op, PyObject *a, PyObject *b, bool is_operator) {
    bool plain_a = is_plain_array(a), plain_b = is_plain_array(b);
    if (plain_a && plain_b)
        return wrap_result(weft_apply(op, (const weft_array *[]){handle_of(a), handle_of(b)}, 2));
    weft_array *scalar = plain_a || plain_b ? plain_scalar(plain_a ? b : a) : NULL;
    if (scalar) {
        const weft_array *operands[] = {plain_a ? handle_of(a) : scalar, plain_b ? handle_of(b) : scalar};
        weft_array *result = weft_apply(op, operands, 2);
        weft_release(scalar);
        return wrap_result(result);
    }
    if (is_operator && !(py_is_operand(a) && py_is_operand(b)))
        Py_RETURN_NOTIMPLEMENTED;
    return apply_in_call(op, (PyObject *[]){a, b}, 2);
}

static PyObject *apply_function(weft_op op, Py_ssize_t arity, PyObject *const *args, Py_ssize_t count) {
    if (count != arity)
        return PyErr_Format(PyExc_TypeError, "%s() takes exactly %zd argument%s (%zd given)", op_names[op], arity,
                            arity == 1 ? "" : "s", count);
    if (arity == 1)
        return apply_unary(op, args[0]);
    return arity == 2 ? apply_binary(op, args[0], args[1], false) : apply_in_call(op, args, count);
}

/* As in NumPy, the result may be narrowed but may not fall to a lower kind. */
static weft_status update(py_call *call, weft_op op, weft_array *target, const weft_array *other) {
    weft_array *value = weft_apply(op, (const weft_array *[]){target, other ? other : target}, 2);
    /* The operand's alias would count as a second owner if it shares the target's storage. */
    weft_release((weft_array *)other);
    weft_dtype from = weft_dtype_of(value), to = weft_dtype_of(target);
    if (value && weft_dtype_kind(from) > weft_dtype_kind(to)) {
        py_refuse(call, WEFT_ERROR_TYPE, "the result is %s, which cannot be stored in place in %s", py_dtype_name(from),
                  py_dtype_name(to));
        return WEFT_ERROR_TYPE;
    }
    return weft_assign(target, WEFT_WHOLE, value);
}

static PyObject *apply_in_place(weft_op op, PyObject *self, PyObject *other) {
    if (!py_is_operand(other))
        Py_RETURN_NOTIMPLEMENTED;
    py_array *target = (py_array *)self;
    PyObject *args[] = {self, other};
    const weft_array *operand = NULL;
    py_call call;
    py_begin(&call, op_names[op], args, 2);
    bool done = (other == self || py_to_operand(&call, operand_names[1], other, &operand)) &&
                py_begin_write(&call, target) &&
                py_end_write(&call, target, update(&call, op, target->handle, operand));
    return py_end(&call, done ? Py_NewRef(self) : NULL);
}

static PyObject *compare(PyObject *a, PyObject *b, int relation) {
    static const weft_op ops[] = {
        [Py_LT] = WEFT_OP_LESS,      [Py_LE] = WEFT_OP_LESS_EQUAL, [Py_EQ] = WEFT_OP_EQUAL,
        [Py_NE] = WEFT_OP_NOT_EQUAL, [Py_GT] = WEFT_OP_GREATER,    [Py_GE] = WEFT_OP_GREATER_EQUAL};
    return apply_binary(ops[relation], a, b, true);
}

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? apply_binary(WEFT_OP_POW, a, b, true) : Py_NewRef(Py_NotImplemented);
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
    static PyObject *slot##_operator(PyObject *a) { return apply_unary(WEFT_OP_##OP, a); }
#define DEFINE_BINARY(slot, OP) \
    static PyObject *slot##_operator(PyObject *a, PyObject *b) { return apply_binary(WEFT_OP_##OP, a, b, true); } \
    static PyObject *slot##_in_place(PyObject *a, PyObject *b) { return apply_in_place(WEFT_OP_##OP, a, b); }
#define DEFINE_FUNCTION(number, NAME, name, standard_name, arity, ...) \
    static PyObject *name##_function(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) { \
        return apply_function(WEFT_OP_##NAME, arity, args, count); \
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
    {#standard_name, PY_METHOD(name##_function), METH_FASTCALL, \
     #standard_name SIGNATURE_##arity "\n--\n\nElement by element: " summary "."},
static PyMethodDef functions[] = {WEFT_OP_TABLE(FUNCTION_ENTRY) {NULL}};
/* clang-format on */

bool py_add_operations(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }
