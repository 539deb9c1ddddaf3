/* The outline of a random program: its arrays, its loops and scopes, and the checks at its end. */
#include "tests/programs/program.h"

#include <stdlib.h>
#include <string.h>

static shape draw_shape(program *p) {
    static const shape larger[][6] = {
        {{1, {16411}}, {2, {131, 127}}, {2, {5, 4099}}, {2, {2053, 9}}, {3, {27, 25, 29}}, {3, {9, 43, 47}}},
        {{1, {1048583}},
         {2, {1031, 1021}},
         {2, {1027, 1027}},
         {2, {7, 150001}},
         {3, {103, 101, 105}},
         {3, {9, 347, 349}}}};
    if (p->size != SIZE_TINY)
        return larger[p->size - 1][draw(p, 6)];
    shape result = {.rank = 1 + (int)draw(p, MAX_AXES)};
    for (int axis = 0; axis < result.rank; axis++)
        result.extents[axis] = 1 + draw(p, result.rank == 1 ? 70 : result.rank == 2 ? 20 : 9);
    return result;
}

static void lend(program *p, variable *v) {
    tensor x = v->value.tensor;
    weft_loan loan = {.size = sizeof loan, .handle = v->lent = tensor_pack(x), .constant = one_in(p, 2)};
    v->lent_copy = loan.constant ? tensor_pack(x) : NULL;
    list(p, "%s = borrow(%s, constant=%d)", v->name, v->name, loan.constant);
    weft_release(v->value.array);
    v->value.array = weft_keep(weft_borrow(&loan, x.dtype, DIMS_OF(x.shape)));
}

/* Most arrays share one shape. The others lack one of its axes, or have another extent along it. */
static void create_variables(program *p) {
    bool may_lend = one_in(p, 4) && weft_device_describe(weft_current_device())->features & WEFT_FEATURE_HOST_MEMORY;
    shape common = draw_shape(p);
    p->variable_count = 1 + (int)draw(p, p->size == SIZE_LARGE ? 3 : MAX_VARIABLES);
    for (int i = 0; i < p->variable_count; i++) {
        variable *v = &p->variables[i];
        shape own = common;
        int axis = (int)draw(p, common.rank);
        if (i && one_in(p, 3))
            own =
                own.rank > 1 && one_in(p, 2) ? shape_without(own, axis) : shape_with(own, axis, own.extents[axis] + 1);
        tensor x = tensor_new(WEFT_F64, own);
        for (int64_t k = shape_size(own); k-- > 0;) {
            uint64_t bits = scramble((uint64_t)(k * MAX_VARIABLES + i));
            x.data[k] = p->numbers == NUMBERS_WHOLE ? (double)(bits % 13)
                                                    : (double)(bits % 1999) / (p->numbers == NUMBERS_REAL ? 999 : 1);
        }
        v->name[0] = (char)('a' + i);
        variable_set(v, value_upload(tensor_cast(x, p->dtype), v->name));
        v->value.bound = p->numbers == NUMBERS_REAL ? 4 : 12;
        list(p, "%s = random(%s, %s)", v->name, shape_text(own), weft_dtype_name(p->dtype));
        if (may_lend && one_in(p, 2))
            lend(p, v);
    }
}

/* Without a scope for each statement, its temporaries live on and hold old versions of the arrays. */
static void run_statements(program *p, int64_t count, bool scoped) {
    for (; count > 0 && !p->failed; count--) {
        weft_scope scope = scoped ? weft_scope_begin() : 0;
        run_statement(p);
        if (scoped)
            weft_scope_end(scope);
        scratch_clear();
    }
}

static void run_loop(program *p) {
    static const int64_t most_rounds[SIZE_COUNT] = {300, 60, 4};
    static const char *const scopes[] = {"statement", "statement", "round", "loop"};
    int64_t most = most_rounds[p->size], rounds = 2 + draw(p, one_in(p, 3) ? most - 1 : most / 8 + 2);
    int64_t length = 1 + draw(p, p->size == SIZE_LARGE ? 2 : 5), scoping = draw(p, p->size == SIZE_LARGE ? 3 : 4);
    list(p, "for t in range(%d):  # with a scope for each %s", (int)rounds, scopes[scoping]);
    choices body = p->source;
    weft_scope loop = weft_scope_begin();
    for (p->in_loop = true; p->round < rounds && !p->failed; p->round++) {
        weft_scope round = scoping == 2 ? weft_scope_begin() : 0;
        p->source = body;
        run_statements(p, length, scoping < 2);
        if (scoping == 2)
            weft_scope_end(round);
    }
    weft_scope_end(loop);
    p->in_loop = false;
    p->round = 0;
}

/* The order varies, since reading one array may evaluate others. Some are released unread. */
static void check_everything(program *p) {
    int count = p->variable_count + HELD_COUNT, first = (int)draw(p, count);
    for (int i = 0; i < count; i++) {
        int number = (first + i) % count;
        variable *v = number < HELD_COUNT ? &p->held[number] : &p->variables[number - HELD_COUNT];
        weft_scope scope = weft_scope_begin();
        if (writes_through(v) || !one_in(p, 10))
            check_variable(p, v);
        weft_scope_end(scope);
        if (one_in(p, 2) && v->value.tensor.data && !v->lent) {
            list(p, "del %s", v->name);
            variable_clear(v);
        }
        scratch_clear();
    }
}

static void release_everything(program *p) {
    for (int i = 0; i < HELD_COUNT; i++)
        variable_clear(&p->held[i]);
    tensor described[MAX_VARIABLES];
    for (int i = 0; i < MAX_VARIABLES; i++) {
        described[i] = p->variables[i].value.tensor;
        variable_clear(&p->variables[i]);
    }
    expect_ok(p, weft_sync(weft_current_device()));
    for (int i = 0; i < MAX_VARIABLES; i++) {
        variable *v = &p->variables[i];
        if (v->lent_copy) {
            tensor original = tensor_new(p->dtype, described[i].shape);
            for (int64_t k = shape_size(original.shape); k-- > 0;)
                original.data[k] = packed_element(v->lent_copy, p->dtype, k);
            check_memory(p, v->lent, original, text("the constant memory lent for %s", v->name));
        }
        free(v->lent);
        free(v->lent_copy);
    }
    scratch_clear();
}

bool program_run(choices source, size_class size, FILE *listing) {
    static const numbers kinds[] = {NUMBERS_WRAPPING, NUMBERS_WRAPPING, NUMBERS_WHOLE, NUMBERS_REAL};
    program state = {.source = source, .listing = listing, .size = size}, *p = &state;
    p->numbers = kinds[draw(p, 4)];
    weft_dtype real = one_in(p, 3) ? weft_default_dtype(weft_current_device(), WEFT_KIND_REAL) : WEFT_F32;
    p->dtype = p->numbers == NUMBERS_WRAPPING ? WEFT_I32 : real;
    p->quiet = one_in(p, 2);
    for (int i = 0; i < HELD_COUNT; i++)
        snprintf(p->held[i].name, sizeof p->held[i].name, "h[%d]", i);

    weft_scope scope = weft_scope_begin();
    create_variables(p);
    weft_scope_end(scope);
    for (int64_t parts = 1 + draw(p, size == SIZE_LARGE ? 1 : 3); parts > 0; parts--) {
        bool long_run = size == SIZE_TINY && one_in(p, 40);
        run_statements(p, long_run ? 300 : draw(p, 4), true);
        run_loop(p);
    }
    run_statements(p, draw(p, 2), true);
    check_everything(p);
    release_everything(p);
    return !p->failed;
}
