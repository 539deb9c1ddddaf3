#include "kernels/gpu/ptx.h"

#include "platform/stream.h"
#include <string.h>

/* The last directive of a module's heading. */
static const char heading_end[] = "\n.address_size ";

static const char *const extremes[] = {"min.s32", "max.s32", "min.u32", "max.u32"};
enum { EXTREMES = sizeof extremes / sizeof *extremes };

bool weft_ptx_may_lose_negation(const char *text) {
    if (!strstr(text, heading_end) || !strstr(text, "neg.s32"))
        return false;
    for (int i = 0; i < EXTREMES; i++)
        if (strstr(text, extremes[i]))
            return true;
    return false;
}

/* The compiler writes one instruction on a line, as in "\tmin.s32 \t%r5, %r4, %r3;". */
static void hide_result(FILE *out, const char *line, size_t length) {
    const char *word = line + strspn(line, " \t");
    for (int i = 0; i < EXTREMES; i++) {
        if (strncmp(word, extremes[i], strlen(extremes[i])) != 0 || line[length - 1] != ';')
            continue;
        const char *result = word + strlen(extremes[i]);
        int letters = (int)strcspn(result, ",;");
        fprintf(out,
                " { .reg .b32 weft_hidden; ld.const.u32 weft_hidden, [weft_zero]; xor.b32%.*s,%.*s, weft_hidden; }",
                letters, result, letters, result);
    }
}

char *weft_ptx_keep_negations(const char *ptx) {
    weft_stream text;
    FILE *out = weft_stream_open(&text);
    const char *heading = strstr(ptx, heading_end) + 1;
    for (const char *line = ptx; out && *line;) {
        size_t length = strcspn(line, "\n");
        fwrite(line, 1, length, out);
        hide_result(out, line, length);
        fputs(line == heading ? "\n.visible .const .align 4 .u32 weft_zero;\n" : "\n", out);
        line += length + (line[length] != '\0');
    }
    return weft_stream_close(&text);
}
