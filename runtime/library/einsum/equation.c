/* Reading NumPy's notation for an einsum. */
#include "runtime/library/einsum/equation.h"

#include <string.h>

/* A symbol is what the notation calls a label: the code of a letter, or ELLIPSIS + i for the axis that is i places from
 * the end of the ellipsis. */
enum { ELLIPSIS = 128, SYMBOL_COUNT = ELLIPSIS + WEFT_MAX_RANK };

typedef struct reader {
    weft_equation *equation;
    const char *next;
    int ellipsis_rank;        /* the most axes that an operand's ellipsis stands for */
    int uses[SYMBOL_COUNT];   /* by the operands so far */
    int labels[SYMBOL_COUNT]; /* for the symbols that are used */
} reader;

/* The subscripts of one operand, or of the result. */
typedef struct term {
    int count;
    int ellipsis; /* the number of letters before it, or -1 if there is none */
    char letters[WEFT_MAX_RANK];
} term;

/* Unlike isalpha, it does not depend on the locale. */
static bool is_letter(int code) { return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z'); }

static bool is_at(const reader *state, const char *token) { return strncmp(state->next, token, strlen(token)) == 0; }

/* Reads up to the next comma, arrow or end. */
static bool read_term(reader *state, term *found) {
    *found = (term){.ellipsis = -1};
    for (; *state->next && !is_at(state, ",") && !is_at(state, "->"); state->next++) {
        unsigned char code = (unsigned char)*state->next;
        if (is_letter(code)) {
            if (!weft_check_rank(found->count + 1))
                return false;
            found->letters[found->count++] = (char)code;
        } else if (is_at(state, "...")) {
            if (found->ellipsis >= 0)
                return weft_refuse(WEFT_ERROR_ARGUMENT, "an operand or the result has more than one ellipsis");
            found->ellipsis = found->count;
            state->next += 2;
        } else if (code < ' ' || code > '~') {
            return weft_refuse(WEFT_ERROR_ARGUMENT, "the byte 0x%02x in the subscripts is not an ASCII letter", code);
        } else if (code != ' ') {
            return weft_refuse(WEFT_ERROR_ARGUMENT, "'%c' in the subscripts is not a letter, nor part of '...' or '->'",
                               code);
        }
    }
    return true;
}

static int symbol_of_axis(const term *subscripts, int ellipsis_rank, int axis) {
    if (subscripts->ellipsis < 0 || axis < subscripts->ellipsis)
        return subscripts->letters[axis];
    int end = subscripts->ellipsis + ellipsis_rank;
    return axis < end ? ELLIPSIS + end - 1 - axis : subscripts->letters[axis - ellipsis_rank];
}

/* Gives a new symbol its label, and broadcasts the label's extent with this one. */
static bool use_symbol(reader *state, int symbol, int64_t extent, int operand) {
    weft_equation *equation = state->equation;
    if (state->uses[symbol]++ == 0) {
        if (equation->label_count == WEFT_EINSUM_MAX_LABELS)
            return weft_refuse(WEFT_ERROR_LIMIT, "there are more than %d different letters and axes of the ellipsis",
                               WEFT_EINSUM_MAX_LABELS);
        state->labels[symbol] = equation->label_count;
        equation->extents[equation->label_count++] = 1;
    }
    int64_t *known = &equation->extents[state->labels[symbol]];
    if (*known == 1)
        *known = extent;
    if (extent == 1 || extent == *known)
        return true;
    const char name[] = {(char)symbol, 0};
    return weft_refuse(WEFT_ERROR_SHAPE, "'%s' has extent %" PRId64 " in operand %d, and %" PRId64 " in an earlier one",
                       symbol < ELLIPSIS ? name : "...", extent, operand, *known);
}

static bool read_operand(reader *state, int operand, weft_dims shape) {
    term subscripts;
    if (!read_term(state, &subscripts))
        return false;
    int ellipsis_rank = shape.count - subscripts.count;
    if (ellipsis_rank < 0 || (ellipsis_rank > 0 && subscripts.ellipsis < 0))
        return weft_refuse(WEFT_ERROR_SHAPE, "operand %d has the shape %s, but the subscripts '%.*s'", operand,
                           weft_dims_text(shape).text, subscripts.count, subscripts.letters);
    if (ellipsis_rank > state->ellipsis_rank)
        state->ellipsis_rank = ellipsis_rank;
    weft_labels *labels = &state->equation->operands[operand];
    labels->count = shape.count;
    for (int axis = 0; axis < shape.count; axis++) {
        int symbol = symbol_of_axis(&subscripts, ellipsis_rank, axis);
        for (int other = 0; other < axis; other++)
            if (symbol_of_axis(&subscripts, ellipsis_rank, other) == symbol &&
                shape.values[other] != shape.values[axis])
                return weft_refuse(WEFT_ERROR_SHAPE, "operand %d of shape %s repeats '%c' on axes of different extents",
                                   operand, weft_dims_text(shape).text, symbol);
        if (!use_symbol(state, symbol, shape.values[axis], operand))
            return false;
        labels->of_axis[axis] = (uint8_t)state->labels[symbol];
    }
    return true;
}

/* Without an arrow, the result has the ellipsis and then the letters that are used once, in the order of ASCII. */
static bool imply_result(const reader *state, term *subscripts) {
    *subscripts = (term){.ellipsis = 0};
    for (int symbol = 0; symbol < ELLIPSIS; symbol++) {
        if (state->uses[symbol] != 1)
            continue;
        if (!weft_check_rank(subscripts->count + 1))
            return false;
        subscripts->letters[subscripts->count++] = (char)symbol;
    }
    return true;
}

static bool read_result(reader *state) {
    term subscripts;
    bool is_explicit = is_at(state, "->");
    state->next += is_explicit ? 2 : 0;
    if (!(is_explicit ? read_term(state, &subscripts) : imply_result(state, &subscripts)))
        return false;
    if (*state->next)
        return weft_refuse(WEFT_ERROR_ARGUMENT, "a comma or a second arrow follows '->'");
    if (subscripts.ellipsis < 0 && state->ellipsis_rank > 0)
        return weft_refuse(WEFT_ERROR_SHAPE, "the operands have axes under '...', so the result needs '...' too");
    if (!weft_check_rank(subscripts.count + state->ellipsis_rank))
        return false;
    weft_labels *labels = &state->equation->result;
    for (labels->count = 0; labels->count < subscripts.count + state->ellipsis_rank; labels->count++) {
        int symbol = symbol_of_axis(&subscripts, state->ellipsis_rank, labels->count);
        if (state->uses[symbol] == 0)
            return weft_refuse(WEFT_ERROR_ARGUMENT, "'%c' is in the result but in no operand", symbol);
        if (weft_set_of_labels(labels) & weft_label_bit(state->labels[symbol]))
            return weft_refuse(WEFT_ERROR_ARGUMENT, "'%c' is in the result twice", symbol);
        labels->of_axis[labels->count] = (uint8_t)state->labels[symbol];
    }
    return true;
}

bool weft_read_equation(const char *subscripts, const weft_dims *shapes, int count, weft_equation *equation) {
    if (!weft_check_pointer(subscripts, 1, "the subscripts"))
        return false;
    reader state = {.equation = equation, .next = subscripts};
    size_t terms = 1;
    for (; *state.next && !is_at(&state, "->"); state.next++)
        terms += *state.next == ',';
    if (terms != (size_t)count)
        return weft_refuse(WEFT_ERROR_ARGUMENT, "the number of operands is %d, but the subscripts are for %zu", count,
                           terms);
    equation->operand_count = count;
    equation->label_count = 0;
    state.next = subscripts;
    for (int operand = 0; operand < count; operand++) {
        if (!read_operand(&state, operand, shapes[operand]))
            return false;
        state.next += *state.next == ',';
    }
    return read_result(&state);
}
