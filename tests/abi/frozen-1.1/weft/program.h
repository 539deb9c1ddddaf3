/* Programs: the fused work that the runtime hands to a plugin. Part of the plugin ABI; all of it is since 1.0.
 *
 * A program is a flat list of instructions in SSA form: instruction i defines value i and reads only earlier values. It
 * holds no extents, offsets or scalar values. Those come with each launch, so one prepared program serves every shape.
 *
 * The list is the body of loop 0, whose iterations are independent and may run in any order or all at once. LOOP and
 * END bracket the other loops, which are numbered in order of appearance and may nest. Each loop runs over axes of its
 * own. A value is visible in its loop and in the loops inside that; a REDUCE is visible after its loop's END instead.
 *
 *   row sums                 softmax: three stages             nearest centre: nested
 *   LOOP                     LOOP  x; m = REDUCE max    END    LOOP
 *     x = LOAD               LOOP  e; s = REDUCE sum    END      LOOP  d = ...; s = REDUCE sum  END
 *     s = REDUCE sum x       LOOP  e; STORE e / s       END      i = REDUCE argmin s
 *   END                                                        END
 *   STORE s                                                    STORE i
 *
 * In each loop the REDUCE and STORE instructions come last. No two stores of a launch reach the same element. An
 * element that is stored is not read, with one exception: a program with one store and no other loop may load the very
 * element that it then stores. Other elements of the same buffer may be read.
 */
#ifndef WEFT_PROGRAM_H
#define WEFT_PROGRAM_H

#include <weft/op_table.h>
#include <weft/types.h>

/* Memory from a plugin's `alloc`. Opaque to the runtime, and never NULL. */
typedef struct weft_buffer weft_buffer;

/* `a`, `b` and `c` are the values that `args` names. "The position" is that of operand `slot`: see weft_operand. */
typedef enum weft_code {
    WEFT_CODE_LOAD = 1,       /* the element at the position */
    WEFT_CODE_SCALAR = 2,     /* the launch's scalar number `slot` */
    WEFT_CODE_COORDINATE = 3, /* the position itself, as i64; the operand has no buffer */
    WEFT_CODE_GATHER = 4,     /* element `a` (i64) of the buffer of operand `slot`; element 0 unless 0 <= a < length */
    WEFT_CODE_INDEX = 5,      /* i64: a if 0 <= a < b, a + b if -b <= a < 0; otherwise 0, and a fault is recorded */
    WEFT_CODE_APPLY = 6,      /* the weft_op `op`. Operands have one type, which its row allows, never f16 or bf16 */
    WEFT_CODE_CAST = 7,       /* `a` converted to `dtype`, rounded once. Neither type is complex */
    WEFT_CODE_SELECT = 8,     /* b if the bool a is true, else c */
    WEFT_CODE_RANDOM = 9,     /* u64: words 0 (low) and 1 of Philox4x32-10 for the counter (a, 0) and key b, both u64 */
    WEFT_CODE_LOOP = 10,      /* begins loop `slot` */
    WEFT_CODE_END = 11,       /* ends loop `slot` */
    WEFT_CODE_REDUCE = 12,    /* `a` combined over the enclosing loop by the weft_fold `op`. Never on f16 or bf16 */
    WEFT_CODE_STORE = 13      /* writes `a` to the position */
} weft_code;

/* Ways to combine many values. Floating values must combine in an order that depends only on the program, the launch's
 * extents and layout, and the device; f32 sums must stay within 1e-6 of the exact sum of a billion positive values. */
typedef enum weft_fold {
    WEFT_FOLD_SUM = 1,    /* as WEFT_OP_ADD; a REDUCE of this kind is never complex */
    WEFT_FOLD_PROD = 2,   /* as WEFT_OP_MUL */
    WEFT_FOLD_MIN = 3,    /* as WEFT_OP_MINIMUM */
    WEFT_FOLD_MAX = 4,    /* as WEFT_OP_MAXIMUM */
    WEFT_FOLD_ARGMIN = 5, /* i64: the row-major iteration number of the first NaN, else of the first smallest value */
    WEFT_FOLD_ARGMAX = 6  /* likewise for the largest */
} weft_fold;

/* One step of a program. */
typedef struct weft_instruction {
    uint8_t code;  /* a weft_code. A plugin answers "unsupported" to a code, op or type that it does not know */
    uint8_t dtype; /* the weft_dtype of the value defined or stored; 0 for LOOP and END */
    uint16_t op;   /* a weft_op or weft_fold */
    uint16_t slot; /* an operand, scalar or loop. Each operand belongs to exactly one instruction */
    uint16_t loop; /* the loop whose body holds this instruction; for LOOP and END, the outer one */
    uint16_t arg_count;
    uint16_t args[3];
} weft_instruction;

/* Valid only during `prepare`. */
typedef struct weft_program {
    uint32_t size; /* of this struct, which grows only at its end */
    uint32_t instruction_count;
    uint32_t operand_count;
    uint32_t scalar_count;
    uint32_t loop_count; /* loop 0 included */
    const weft_instruction *instructions;
} weft_program;

/* One element of any type, in the leading bytes. */
typedef struct weft_value {
    uint64_t words[2];
} weft_value;

/* A break in an operand's strides, by which a rolled array is read in place. */
typedef struct weft_seam {
    int64_t axis;
    int64_t from; /* where the coordinate on `axis` is at least this, */
    int64_t jump; /* this is added to the position */
} weft_seam;

/* Where an instruction reads or writes. Its position, in elements from the start of the buffer, is `offset`, plus
 * coordinate times stride for every axis, plus the jumps of its seams. Positions are always inside the buffer. */
typedef struct weft_operand {
    weft_buffer *buffer;
    int64_t offset;
    const int64_t *strides; /* one for each axis of the launch; 0 on the axes of loops that do not enclose it */
    int64_t length;         /* the elements in the buffer; at least 1 */
    int64_t seam_count;     /* 0 except for LOAD */
    const weft_seam *seams;
} weft_operand;

/* What INDEX writes when it fails. If several fail, any one of them may be recorded. */
typedef struct weft_fault {
    int64_t raised; /* becomes 1 */
    int64_t index;  /* a */
    int64_t extent; /* b */
} weft_fault;

/* One run of a program. Valid only during `run`. The runtime has already dropped, ordered and merged the axes. */
typedef struct weft_launch {
    uint32_t size; /* of this struct, which grows only at its end */
    uint32_t axis_count;
    const uint32_t *first_axis; /* loop i has the axes from first_axis[i] up to first_axis[i + 1], at least one */
    const int64_t *extents;     /* each at least 1; within a loop the last axis varies fastest */
    const weft_operand *operands;
    const weft_value *scalars;
    weft_buffer *faults; /* an array of weft_fault; NULL unless the program has an INDEX */
    int64_t fault_slot;  /* the element of it that this launch writes */
} weft_launch;

#endif
