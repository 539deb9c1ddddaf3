/* Small programs that between them reach every part of the C API. */
#ifndef WEFT_TESTS_PROGRAMS_H
#define WEFT_TESTS_PROGRAMS_H

#include <weft/weft.h>

/* A program may change these only if it succeeds, and then gives the changed one as a result. */
typedef struct operands {
    weft_array *v, *lazy;      /* f64 (4,), stored and not */
    weft_array *m, *image;     /* f64 (4, 4) positive definite, and (4, 4, 3) */
    weft_array *places, *mask; /* i64 and bool (4,) */
    weft_random stream;
} operands;

void operands_make(operands *given);

/* The first few programs are those to run where kernels are slow to load. */
enum { BASIC_PROGRAMS = 7, MOST_RESULTS = 4 };

typedef struct outcome {
    const char *text; /* of the program; NULL past the last one */
    weft_status status;
    bool may_replan; /* it has work that is optional, so after a failure that is never told it runs other kernels */
    weft_array *results[MOST_RESULTS];
} outcome;

/* Runs a program on the current device, in the caller's scope. It may write a file in the working directory. */
outcome program_run(int number, operands *given);

/* The programs of programs_interop.c, which hold more than arrays. */
typedef weft_array *interop_program(operands *given);
interop_program through_a_file, through_text, through_a_lock, through_a_pin, through_a_loan, through_dlpack,
    through_an_allocator, through_other_devices, through_pinned_memory, through_events, through_a_callback,
    through_a_kernel, through_parts, through_the_cpu_threads, through_a_sparse_matrix, through_a_survey;

/* The programs of programs_loops.c, which reach the paths of whole programs. */
typedef weft_array *loop_program(operands *given);
loop_program through_updates_in_place, through_a_window_cut, through_split_updates, through_a_sequence,
    through_an_earlier_reader, through_calls_in_a_loop, through_a_call_with_several_results, through_the_memory_budget;

#endif
