/* The extension weft.batch. */
#include "tests/extensions/harness.h"

#include <string.h>

/* A batch that is being put together. Each of its launches has two axes. */
typedef struct batch {
    uint32_t count;
    weft_executable *executables[WEFT_MAX_BATCH];
    struct piece {
        weft_launch launch;
        int64_t extents[2], strides[3][2];
        weft_operand operands[3];
        weft_value scalar;
    } pieces[WEFT_MAX_BATCH];
} batch;

typedef struct window {
    const array *values;
    int64_t offset, row_stride, stride;
} window;

static double *element(window of, int64_t row, int64_t column) {
    return &of.values->expected[of.offset + row * of.row_stride + column * of.stride];
}

/* a * scalar - b */
static weft_executable *prepare_update(uint8_t dtype) {
    const weft_instruction list[] = {{WEFT_CODE_LOAD, dtype, .slot = 0},
                                     {WEFT_CODE_LOAD, dtype, .slot = 1},
                                     {WEFT_CODE_SCALAR, dtype, .slot = 0},
                                     {WEFT_CODE_APPLY, dtype, WEFT_OP_MUL, .arg_count = 2, .args = {0, 2}},
                                     {WEFT_CODE_APPLY, dtype, WEFT_OP_SUB, .arg_count = 2, .args = {3, 1}},
                                     {WEFT_CODE_STORE, dtype, .slot = 2, .arg_count = 1, .args = {4}}};
    return prepare(list, COUNT_OF(list));
}

static weft_executable *prepare_copy(uint8_t from, uint8_t to) {
    const weft_instruction copy[] = {{WEFT_CODE_LOAD, from, .slot = 0},
                                     {WEFT_CODE_STORE, to, .slot = 1, .arg_count = 1}};
    const weft_instruction cast[] = {
        copy[0], {WEFT_CODE_CAST, to, .arg_count = 1}, {WEFT_CODE_STORE, to, .slot = 1, .arg_count = 1, .args = {1}}};
    return from == to ? prepare(copy, COUNT_OF(copy)) : prepare(cast, COUNT_OF(cast));
}

static struct piece *add_piece(batch *work, weft_executable *executable, int64_t rows, int64_t columns,
                               const window *windows, int count) {
    static const uint32_t first_axis[] = {0, 2};
    struct piece *piece = &work->pieces[work->count];
    work->executables[work->count++] = executable;
    *piece = (struct piece){
        {sizeof piece->launch, 2, first_axis, piece->extents, piece->operands, .scalars = &piece->scalar},
        .extents = {rows, columns}};
    for (int i = 0; i < count; i++) {
        piece->strides[i][0] = windows[i].row_stride;
        piece->strides[i][1] = windows[i].stride;
        piece->operands[i] = operand_in(windows[i].values, windows[i].offset, piece->strides[i]);
    }
    return piece;
}

static void add_copy(batch *work, weft_executable *copy, int64_t rows, int64_t columns, window from, window to) {
    add_piece(work, copy, rows, columns, (window[]){from, to}, 2);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            *element(to, row, column) = *element(from, row, column);
}

/* Each piece has a scalar of its own. */
static void add_update(batch *work, weft_executable *update, int64_t rows, int64_t columns, window a, window b,
                       window to) {
    struct piece *piece = add_piece(work, update, rows, columns, (window[]){a, b, to}, 3);
    double scalar = work->count + 1;
    if (to.values->dtype == WEFT_F32)
        memcpy(&piece->scalar, &(float){(float)scalar}, sizeof(float));
    else
        memcpy(&piece->scalar, &scalar, sizeof scalar);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            *element(to, row, column) = *element(a, row, column) * scalar - *element(b, row, column);
}

/* Returns how many kernels it compiled. */
static int run(const batch *work) {
    const weft_batch_extension *extension = (const weft_batch_extension *)plugin->extension(WEFT_EXTENSION_BATCH);
    const weft_launch *launches[WEFT_MAX_BATCH];
    for (uint32_t i = 0; i < work->count; i++)
        launches[i] = &work->pieces[i].launch;
    int before = compiles;
    assert_done(extension->run(queue, work->count, work->executables, launches));
    return compiles - before;
}

static void an_interior_its_edges_and_its_corners_share_a_kernel(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{5, 7}, {131, 517}, {1031, 1026}};
    weft_executable *update = prepare_update(WEFT_F32), *copy = prepare_copy(WEFT_F32, WEFT_F32);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int64_t rows = shapes[i][0], n = shapes[i][1], bottom = (rows - 1) * n;
        array old = make_array(WEFT_F32, rows * n), next = make_array(WEFT_F32, rows * n + 3);
        batch work = {0};
        add_copy(&work, copy, 1, n - 2, (window){&old, n + 1, 0, 1}, (window){&next, 1, 0, 1});
        add_copy(&work, copy, 1, rows - 2, (window){&old, n + 1, 0, n}, (window){&next, n, 0, n});
        add_update(&work, update, rows - 2, n - 2, (window){&old, 1, n, 1}, (window){&old, 2 * n + 1, n, 1},
                   (window){&next, n + 1, n, 1});
        add_copy(&work, copy, 1, n - 2, (window){&old, 0, 0, 0}, (window){&next, bottom + 1, 0, 1});
        add_copy(&work, copy, 1, rows - 2, (window){&old, bottom, 0, -n}, (window){&next, 2 * n - 1, 0, n});
        const int64_t corners[] = {0, n - 1, bottom, bottom + n - 1};
        for (size_t corner = 0; corner < COUNT_OF(corners); corner++)
            add_update(&work, update, 1, 1, (window){&old, corners[corner], 0, 0}, (window){&old, 2, 0, 0},
                       (window){&next, corners[corner], 0, 0});
        assert_in_range(run(&work), 0, 1);
        assert_array(&next, 0);
        assert_array(&old, 0);
    }
    plugin->discard(queue, update);
    plugin->discard(queue, copy);
}

static void large_pieces_keep_their_own_layouts_and_types(void **state) {
    (void)state;
    enum { ALIGNED = 40000, ODD = 50003, ROWS = 150, COLUMNS = 203 };
    weft_executable *copy = prepare_copy(WEFT_F32, WEFT_F32), *narrow = prepare_copy(WEFT_F64, WEFT_F32);
    array singles = make_array(WEFT_F32, ODD), doubles = make_array(WEFT_F64, ALIGNED);
    array joined = make_array(WEFT_F32, 2 * ALIGNED + ODD + ROWS * COLUMNS + 5);
    batch work = {0};
    add_copy(&work, copy, 1, ALIGNED, (window){&singles, 4, 0, 1}, (window){&joined, 0, 0, 1});
    add_copy(&work, narrow, 1, ALIGNED, (window){&doubles, 0, 0, 1}, (window){&joined, ALIGNED, 0, 1});
    add_copy(&work, copy, ROWS, COLUMNS, (window){&singles, 0, 1, ROWS},
             (window){&joined, 2 * ALIGNED + ODD, COLUMNS, 1});
    add_copy(&work, copy, 1, ODD, (window){&singles, 0, 0, 1}, (window){&joined, 2 * ALIGNED, 0, 1});
    assert_in_range(run(&work), 0, 1);
    assert_array(&joined, 0);
    plugin->discard(queue, copy);
    plugin->discard(queue, narrow);
}

/* Their arguments take more than the 1,024 bytes that some devices allow. */
static void many_rows_are_updated_in_place(void **state) {
    (void)state;
    enum { ROWS = 26, WIDTH = 301 };
    weft_executable *update = prepare_update(WEFT_F64);
    array matrix = make_array(WEFT_F64, (ROWS + 1) * WIDTH);
    batch work = {0};
    for (int64_t row = 1; row <= ROWS; row++) {
        window own = {&matrix, row * WIDTH, WIDTH, 1};
        add_update(&work, update, 1, WIDTH - row, own, (window){&matrix, 0, WIDTH, 1}, own);
    }
    assert_in_range(run(&work), 0, 1);
    assert_array(&matrix, 0);
    plugin->discard(queue, update);
}

static void moving_a_small_piece_compiles_nothing(void **state) {
    (void)state;
    enum { EDGE = 16384, INTERIOR = 64 * EDGE };
    weft_executable *copy = prepare_copy(WEFT_F32, WEFT_F32);
    array from = make_array(WEFT_F32, INTERIOR), to = make_array(WEFT_F32, INTERIOR + EDGE + 4);
    for (int64_t shift = 0; shift < 3; shift++) {
        batch work = {0};
        add_copy(&work, copy, 1, INTERIOR, (window){&from, 0, 0, 1}, (window){&to, 0, 0, 1});
        add_copy(&work, copy, 1, EDGE, (window){&from, 2 * shift, 0, 1}, (window){&to, INTERIOR + shift, 0, 1});
        assert_in_range(run(&work), 0, shift == 0);
        assert_array(&to, 0);
    }
    plugin->discard(queue, copy);
}

static void buffers_that_were_one_may_be_two_the_next_time(void **state) {
    (void)state;
    weft_executable *copy = prepare_copy(WEFT_F32, WEFT_F32);
    array from[] = {make_array(WEFT_F32, 50), make_array(WEFT_F32, 50)}, to = make_array(WEFT_F32, 100);
    for (int second = 0; second < 2; second++) {
        batch work = {0};
        add_copy(&work, copy, 1, 50, (window){&from[0], 0, 0, 1}, (window){&to, 0, 0, 1});
        add_copy(&work, copy, 1, 50, (window){&from[second], 0, 0, 1}, (window){&to, 50, 0, 1});
        run(&work);
        assert_array(&to, 0);
    }
    plugin->discard(queue, copy);
}

/* The second program is likely to get the address of the first, and it has the same operands. */
static void a_discarded_program_leaves_no_kernel_behind(void **state) {
    (void)state;
    weft_executable *copy = prepare_copy(WEFT_F32, WEFT_F32);
    array from = make_array(WEFT_F32, 50), to = make_array(WEFT_F32, 60);
    for (int squares = 0; squares < 2; squares++) {
        const weft_instruction list[] = {
            {WEFT_CODE_LOAD, WEFT_F32, .slot = 0},
            {WEFT_CODE_APPLY, WEFT_F32, squares ? WEFT_OP_SQUARE : WEFT_OP_NEGATIVE, .arg_count = 1},
            {WEFT_CODE_STORE, WEFT_F32, .slot = 1, .arg_count = 1, .args = {1}}};
        weft_executable *passing = prepare(list, COUNT_OF(list));
        batch work = {0};
        add_copy(&work, copy, 1, 50, (window){&from, 0, 0, 1}, (window){&to, 0, 0, 1});
        add_copy(&work, passing, 1, 10, (window){&from, 0, 0, 1}, (window){&to, 50, 0, 1});
        for (int i = 50; i < 60; i++)
            to.expected[i] *= squares ? to.expected[i] : -1;
        run(&work);
        assert_array(&to, 0);
        plugin->discard(queue, passing);
    }
    plugin->discard(queue, copy);
}

int run_batch_tests(void) {
    const struct CMUnitTest tests[] = {
        PLUGIN_TEST(an_interior_its_edges_and_its_corners_share_a_kernel),
        PLUGIN_TEST(large_pieces_keep_their_own_layouts_and_types),
        PLUGIN_TEST(many_rows_are_updated_in_place),
        PLUGIN_TEST(moving_a_small_piece_compiles_nothing),
        PLUGIN_TEST(buffers_that_were_one_may_be_two_the_next_time),
        PLUGIN_TEST(a_discarded_program_leaves_no_kernel_behind),
    };
    return cmocka_run_group_tests_name("batches", tests, NULL, NULL);
}
