/* The kernel's instructions are run on linear forms instead of numbers. Anything that a form cannot express ends the
 * search. The roundings to 16 bits between the steps are dropped, since a kernel that fuses through a product may keep
 * its values wider. */
#include "runtime/graph/epilogue.h"

#include "kernels/tables.h"
#include "kernels/value.h"
#include <math.h>
#include <weft/call_blas.h>

enum { MOST_INSTRUCTIONS = 40 };

/* The value of an instruction: one scalar for all elements, or else a sum. */
typedef struct form {
    bool is_scalar;
    weft_value scalar;
    weft_epilogue sum;
} form;

typedef struct reading {
    const weft_snapshot *snapshot;
    const weft_piece *piece;
    int product;
    weft_dtype dtype;
    int64_t size, columns;
    form values[MOST_INSTRUCTIONS];
} reading;

static bool is_whole(const reading *state, int slot) {
    const weft_launch *launch = &state->piece->launch;
    weft_map map = {(int)launch->axis_count, launch->extents, launch->operands[slot].strides, 0};
    return weft_map_is_contiguous(&map) && weft_product(map.rank, map.extents) == state->size;
}

static bool is_row(const reading *state, int slot) {
    const weft_launch *launch = &state->piece->launch;
    const int64_t *strides = launch->operands[slot].strides;
    return launch->axis_count == 2 && launch->extents[1] == state->columns && strides[0] == 0 && strides[1] == 1;
}

static bool load(const reading *state, const weft_instruction *instruction, weft_epilogue *sum) {
    const weft_binding *binding = &state->piece->bindings[instruction->slot];
    if (instruction->dtype != state->dtype || state->piece->operands[instruction->slot].seam_count > 0)
        return false;
    if (binding->term == state->product) {
        sum->alpha = 1;
        return is_whole(state, instruction->slot);
    }
    if (is_row(state, instruction->slot)) {
        sum->bias = binding;
        return true;
    }
    *sum = (weft_epilogue){.beta = 1, .addend = binding};
    return is_whole(state, instruction->slot);
}

/* A library reads nothing that it multiplies by 0, which would lose a NaN. A factor is applied to one array at a time,
 * and only once, so the terms of the sum are the kernel's. */
static bool scale(weft_epilogue *sum, double factor) {
    if (sum->bias || fabs(sum->alpha) + fabs(sum->beta) != 1 || (sum->alpha != 0 && sum->addend) ||
        !isnormal((float)factor))
        return false;
    sum->alpha *= factor;
    sum->beta *= factor;
    return true;
}

static bool multiply(const form *a, const form *b, weft_dtype dtype, weft_epilogue *sum) {
    if (a->is_scalar == b->is_scalar)
        return false;
    *sum = (a->is_scalar ? b : a)->sum;
    return scale(sum, weft_value_real((a->is_scalar ? a : b)->scalar, dtype));
}

static bool is_product_alone(const weft_epilogue *sum) { return sum->alpha != 0 && !sum->addend && !sum->bias; }

/* The product meets one other term. A library would add three in an order of its own, in which a small one could be
 * lost between two that cancel, or those could overflow. */
static bool add(const form *a, const form *b, double sign, weft_epilogue *sum) {
    const weft_epilogue *left = &a->sum, *right = &b->sum;
    if (a->is_scalar || b->is_scalar || (right->bias && sign < 0) ||
        !(left->alpha != 0 ? is_product_alone(left) && right->alpha == 0 : is_product_alone(right)))
        return false;
    *sum = (weft_epilogue){left->alpha + sign * right->alpha, left->beta + sign * right->beta,
                           left->addend ? left->addend : right->addend, left->bias ? left->bias : right->bias};
    return true;
}

static bool apply(const reading *state, const weft_instruction *instruction, weft_epilogue *sum) {
    if (instruction->arg_count != 2)
        return false;
    const form *a = &state->values[instruction->args[0]], *b = &state->values[instruction->args[1]];
    switch (instruction->op) {
    case WEFT_OP_MUL: return multiply(a, b, instruction->dtype, sum);
    case WEFT_OP_ADD: return add(a, b, 1, sum);
    case WEFT_OP_SUB: return add(a, b, -1, sum);
    default: return false;
    }
}

static bool read_instruction(const reading *state, const weft_instruction *instruction, form *value) {
    const weft_piece *piece = state->piece;
    *value = (form){0};
    if (instruction->dtype != state->dtype && !(instruction->dtype == WEFT_F32 && weft_is_half(state->dtype)))
        return false;
    switch (instruction->code) {
    case WEFT_CODE_LOAD: return load(state, instruction, &value->sum);
    case WEFT_CODE_SCALAR:
        *value =
            (form){.is_scalar = true, .scalar = state->snapshot->nodes[piece->scalar_terms[instruction->slot]]->value};
        return true;
    case WEFT_CODE_CAST:
        *value = state->values[instruction->args[0]];
        value->scalar =
            weft_value_cast(value->scalar, piece->program.instructions[instruction->args[0]].dtype, instruction->dtype);
        return true;
    case WEFT_CODE_APPLY: return apply(state, instruction, &value->sum);
    case WEFT_CODE_STORE:
        *value = state->values[instruction->args[0]];
        return instruction->dtype == state->dtype && is_whole(state, instruction->slot);
    default: return false;
    }
}

static bool ends_in(const weft_step *step, int term) {
    bool ends = step->results[0].donor == term;
    for (int i = 0; i < step->ended_count; i++)
        ends |= step->ended[i] == term;
    return ends;
}

bool weft_find_epilogue(const weft_snapshot *snapshot, const weft_step *step, weft_epilogue *epilogue) {
    const weft_formula *formula = &snapshot->formula;
    const weft_step *next = step->next;
    if (step->call == WEFT_NO_TERM || weft_term_signature(formula, step->call)->op != WEFT_CALL_GEMM || !next)
        return false;
    const weft_node *product = snapshot->nodes[step->results[0].term];
    const weft_piece *piece = next->pieces;
    if (weft_dtypes[product->dtype].kind != WEFT_KIND_REAL ||
        product->dtype != snapshot->nodes[step->call]->operands[0]->dtype || !piece || piece->next ||
        piece->is_compound || piece->program.instruction_count > MOST_INSTRUCTIONS || next->result_count != 1 ||
        formula->terms[next->results[0].term].kind == WEFT_TERM_UPDATE || !ends_in(next, step->results[0].term))
        return false;
    reading state = {.snapshot = snapshot,
                     .piece = piece,
                     .product = step->results[0].term,
                     .dtype = product->dtype,
                     .size = product->size,
                     .columns = product->numbers[2]};
    uint32_t count = piece->program.instruction_count;
    for (uint32_t i = 0; i < count; i++)
        if (!read_instruction(&state, &piece->program.instructions[i], &state.values[i]))
            return false;
    *epilogue = state.values[count - 1].sum;
    return epilogue->alpha != 0;
}
