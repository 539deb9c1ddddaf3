/* The macros that a persistent kernel is written in, after program.h. Its THREADS share the elements of each piece. */

#define WORD(number) words.at[1 + round * ROUND_WORDS + (number)]

/* A thread has `lanes` elements at a time, so that their loads overlap. The piece starts at thread `start`, so that
 * the small pieces of a step fall to different threads. */
#define FOR_ELEMENTS(count, lanes, start) \
    UNROLL_BY(1) \
    for (u32 first = (GROUP * GROUP_SIZE + THREAD + (THREADS - (start))) % THREADS; first < (count); \
         first += (lanes)*THREADS)

/* A lane past the end repeats the thread's first element, and does not store it. */
#define IS_LIVE(count) (l == 0 || first + l * THREADS < (count))
#define ELEMENT(count) (IS_LIVE(count) ? first + l * THREADS : first)
