/* Gives a result the buffer of a term that ends with its step, where that is safe.
 *
 * An update writes into the buffer of its base if nothing needs the old values afterwards, and no piece of the launch
 * reads an element that another thread may have overwritten. If a few small readers are all that need the old values,
 * they are stored first. Otherwise the update gets a new buffer. */
#include "kernels/tables.h"
#include "runtime/plan/planner.h"
#include <stdlib.h>
#include <string.h>

enum { OUTSIDE = WEFT_TERM_HELD | WEFT_TERM_WANTED };

static void pass_needs_down(weft_planner *planner) {
    const weft_formula *formula = planner->analysis.formula;
    for (int t = formula->term_count - 1; t >= 0; t--)
        for (int i = 0; planner->needed[t] && !planner->done[t] && i < formula->terms[t].operand_count; i++)
            planner->needed[formula->terms[t].operands[i]] = true;
}

void weft_find_needed(weft_planner *planner, int flags) {
    const weft_formula *formula = planner->analysis.formula;
    for (int t = 0; t < formula->term_count; t++)
        planner->needed[t] = formula->terms[t].flags & flags || weft_is_target(planner, t);
    pass_needs_down(planner);
}

static weft_overlap overlap_of(weft_planner *planner, const weft_piece *a, uint32_t i, const weft_piece *b,
                               uint32_t j) {
    if (b->bindings[j].code == WEFT_CODE_GATHER || b->operands[j].seam_count > 0)
        return WEFT_OVERLAPPING;
    weft_map first = {(int)a->launch.axis_count, a->launch.extents, a->operands[i].strides, a->bindings[i].offset};
    weft_map second = {(int)b->launch.axis_count, b->launch.extents, b->operands[j].strides, b->bindings[j].offset};
    weft_guard guard = weft_guard_overlap(planner->analysis.formula, &first, a->bindings[i].parameter, &second,
                                          b->bindings[j].parameter);
    if (guard.first != WEFT_NO_TERM || guard.second != WEFT_NO_TERM)
        weft_add_guard(planner, &guard);
    return guard.overlap;
}

/* Whether `piece` only copies elements of `donor` to the same places in `result`, so that in place it does nothing. */
static bool is_identity(weft_planner *planner, const weft_piece *piece, int result, int donor) {
    return piece->program.instruction_count == 2 && piece->program.operand_count == 2 &&
           piece->bindings[0].term == donor && piece->bindings[1].term == result &&
           overlap_of(planner, piece, 1, piece, 0) == WEFT_IDENTICAL;
}

/* Whether, if `result` had the buffer of `donor`, a piece could read an element after it is overwritten. */
static bool has_race(weft_planner *planner, const weft_piece *pieces, int result, int donor) {
    for (const weft_piece *writer = pieces; writer; writer = writer->next)
        for (uint32_t i = 0; i < writer->program.operand_count; i++) {
            if (writer->bindings[i].term != result || is_identity(planner, writer, result, donor))
                continue;
            bool reads_before_writing = !writer->is_compound && writer->program.loop_count == 1;
            for (const weft_piece *reader = pieces; reader; reader = reader->next)
                for (uint32_t j = 0; j < reader->program.operand_count; j++) {
                    weft_overlap overlap =
                        reader->bindings[j].term == donor ? overlap_of(planner, writer, i, reader, j) : WEFT_DISJOINT;
                    if (overlap != WEFT_DISJOINT &&
                        !(overlap == WEFT_IDENTICAL && reader == writer && reads_before_writing))
                        return true;
                }
        }
    return false;
}

static void write_in_place(weft_planner *planner, weft_group *group, weft_result *result) {
    for (weft_piece **link = &group->pieces; *link;) {
        weft_piece *piece = *link;
        if (is_identity(planner, piece, result->term, result->donor)) {
            *link = piece->next;
            free(piece);
        } else {
            link = &piece->next;
        }
    }
}

static bool is_donated(const weft_group *group, int term) {
    for (int i = 0; i < group->result_count; i++)
        if (group->results[i].donor == term)
            return true;
    return false;
}

/* What keeps `base`, which is in memory, from being overwritten, whatever the step reads. */
static weft_copy_reason obstacle_in(const weft_planner *planner, int base) {
    int flags = planner->analysis.formula->terms[base].flags;
    return flags & (WEFT_TERM_BORROWED | WEFT_TERM_FOREIGN_BOOLS) ? WEFT_COPIED_FOR_OWNER
           : flags & OUTSIDE                                      ? WEFT_COPIED_FOR_HOLDER
           : planner->needed[base]                                ? WEFT_COPIED_FOR_READERS
                                                                  : WEFT_NOT_COPIED;
}

/* The term that a chain of updates starts from. */
static int origin_of(const weft_analysis *analysis, int update) {
    int base = analysis->formula->terms[update].operands[0];
    while (!analysis->kept[base] && analysis->formula->terms[base].kind == WEFT_TERM_UPDATE)
        base = analysis->formula->terms[base].operands[0];
    return base;
}

/* Sets the donor of an update, or else the reason why its base cannot be that. */
static void try_in_place(weft_planner *planner, const weft_group *group, weft_result *result) {
    int base = origin_of(&planner->analysis, result->term);
    if (!planner->analysis.kept[base])
        return;
    if (!(planner->analysis.formula->terms[result->term].op & WEFT_WRITES_THROUGH)) {
        result->copied = is_donated(group, base) ? WEFT_COPIED_FOR_READERS : obstacle_in(planner, base);
        if (!result->copied && has_race(planner, group->pieces, result->term, base))
            result->copied = WEFT_COPIED_FOR_OVERLAP;
    }
    result->donor = result->copied ? WEFT_NO_TERM : (uint16_t)base;
}

/* Any other result may replace an input of its size that is read just where the result is written. */
static void reuse_an_input(weft_planner *planner, const weft_group *group, weft_result *result) {
    const weft_analysis *analysis = &planner->analysis;
    const weft_term *terms = analysis->formula->terms;
    const weft_piece *piece = group->pieces;
    while (piece && piece->bindings[piece->program.operand_count - 1].term != result->term)
        piece = piece->next;
    for (uint32_t i = 0; piece && !piece->is_compound && i + 1 < piece->program.operand_count; i++) {
        int term = piece->bindings[i].term;
        if (term != WEFT_NO_TERM && !planner->needed[term] && !(terms[term].flags & WEFT_TERM_BORROWED) &&
            analysis->traits[term].size == analysis->traits[result->term].size &&
            weft_dtypes[terms[term].dtype].bytes == weft_dtypes[terms[result->term].dtype].bytes &&
            !is_donated(group, term) && !has_race(planner, group->pieces, result->term, term)) {
            result->donor = (uint16_t)term;
            return;
        }
    }
}

/* If all the terms that still need `base` can be stored before `writer` in fewer than `most` elements, keeps the first
 * of them and returns it. Otherwise returns WEFT_NO_TERM. */
static int keep_a_reader(weft_planner *planner, int base, int writer, int64_t most) {
    const weft_formula *formula = planner->analysis.formula;
    int first = WEFT_NO_TERM;
    for (int t = base + 1; t < formula->term_count; t++) {
        const weft_term *reader = &formula->terms[t];
        bool reads = false;
        for (int i = 0; planner->needed[t] && !planner->done[t] && i < reader->operand_count; i++)
            reads |= reader->operands[i] == base;
        if (!reads)
            continue;
        /* A later reader may depend on the writer, unless it reads nothing else. */
        most -= planner->analysis.traits[t].size;
        if (most <= 0 || reader->kind == WEFT_TERM_CALL || (t > writer && reader->operand_count > 1))
            return WEFT_NO_TERM;
        first = first == WEFT_NO_TERM ? t : first;
    }
    return first == WEFT_NO_TERM ? first : weft_keep_term(planner, first, WEFT_STORED_BEFORE_UPDATE);
}

/* For a group of one update, which stores only its window and has no donor. */
static int replace_base(weft_planner *planner, weft_group *group) {
    const weft_analysis *analysis = &planner->analysis;
    int update = group->results[0].term, copied = group->results[0].copied;
    int base = analysis->formula->terms[update].operands[0], value = analysis->formula->terms[update].operands[1];
    weft_piece *boxes = NULL;
    bool splits = weft_may_split(planner, update) && weft_update_is_large(analysis, update) &&
                  weft_add_boxes(planner, update, &boxes);
    int64_t copy_size = analysis->traits[base].size - (splits ? analysis->traits[value].size : 0);
    int earlier = copied == WEFT_COPIED_FOR_READERS ? keep_a_reader(planner, base, update, copy_size)
                  : copied == WEFT_COPIED_FOR_OVERLAP && !splits
                      ? weft_keep_term(planner, value, WEFT_STORED_FOR_OVERLAP)
                      : WEFT_NO_TERM;
    if (splits) {
        weft_drop_pieces(&group->pieces, WEFT_NO_TERM);
        group->pieces = boxes;
    } else {
        weft_add_copy(planner, update, base, &group->copy);
    }
    return earlier;
}

static bool lacks_base(const weft_planner *planner, const weft_result *result) {
    return planner->analysis.formula->terms[result->term].kind == WEFT_TERM_UPDATE && result->donor == WEFT_NO_TERM &&
           !weft_is_split(planner, result->term);
}

/* Tries every update in place. Returns the last member that has to leave the group for that, or 0. */
static int find_misfit(weft_planner *planner, weft_group *group) {
    weft_find_needed(planner, OUTSIDE);
    for (int i = 0; i < group->result_count; i++) {
        group->results[i].donor = WEFT_NO_TERM;
        group->results[i].copied = WEFT_NOT_COPIED;
    }
    int misfit = 0;
    for (int i = 0; i < group->result_count; i++) {
        weft_result *result = &group->results[i];
        if (planner->analysis.formula->terms[result->term].kind == WEFT_TERM_UPDATE)
            try_in_place(planner, group, result);
        misfit = lacks_base(planner, result) ? i : misfit;
    }
    return misfit == 0 && lacks_base(planner, &group->results[0]) ? group->result_count - 1 : misfit;
}

int weft_assign_buffers(weft_planner *planner, weft_group *group) {
    for (int misfit; (misfit = find_misfit(planner, group)) > 0;)
        weft_drop_member(planner, group, misfit);
    if (lacks_base(planner, &group->results[0]))
        return replace_base(planner, group);
    for (int i = 0; i < group->result_count; i++)
        if (planner->analysis.formula->terms[group->results[i].term].kind != WEFT_TERM_UPDATE)
            reuse_an_input(planner, group, &group->results[i]);
    for (int i = 0; i < group->result_count; i++)
        if (group->results[i].donor != WEFT_NO_TERM)
            write_in_place(planner, group, &group->results[i]);
    return WEFT_NO_TERM;
}

int weft_assign_call_buffers(weft_planner *planner, weft_group *group, int call) {
    const weft_formula *formula = planner->analysis.formula;
    int base = weft_term_base(formula, call);
    weft_result *result = &group->results[0];
    if (base == WEFT_NO_TERM)
        return WEFT_NO_TERM;
    if (planner->analysis.kept[base] && !(formula->terms[call].op & WEFT_WRITES_THROUGH)) {
        /* No output may overlap an input. */
        weft_find_needed(planner, OUTSIDE);
        bool is_input = false;
        for (int i = 0; i < weft_term_signature(formula, call)->input_count; i++) {
            planner->needed[formula->terms[call].operands[i]] = true;
            is_input |= formula->terms[call].operands[i] == base;
        }
        pass_needs_down(planner);
        result->copied = (uint8_t)obstacle_in(planner, base);
        int reader = result->copied == WEFT_COPIED_FOR_READERS && !is_input
                         ? keep_a_reader(planner, base, call, planner->analysis.traits[base].size)
                         : WEFT_NO_TERM;
        if (reader != WEFT_NO_TERM)
            return reader;
    }
    if (planner->analysis.kept[base] && !result->copied)
        result->donor = (uint16_t)base;
    else
        weft_add_copy(planner, result->term, base, &group->copy);
    return WEFT_NO_TERM;
}
