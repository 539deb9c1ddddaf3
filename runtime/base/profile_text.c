/* A profile as a table and as a trace. Numbers are printed as integers, so that the locale cannot change them. */
#include "runtime/base/profile.h"

#include "platform/process.h"
#include "platform/save.h"
#include "platform/stream.h"
#include "runtime/base/error.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A count of thousandths is printed with three decimals by "%" THOUSANDTHS, from the two arguments that SPLIT gives. */
#define THOUSANDTHS PRIu64 ".%03u"
#define SPLIT(thousandths) (thousandths) / 1000, (unsigned)((thousandths) % 1000)

static int longest_first(const void *a, const void *b) {
    uint64_t first = (*(const weft_profile_row *const *)a)->total.duration;
    uint64_t second = (*(const weft_profile_row *const *)b)->total.duration;
    return (first < second) - (first > second);
}

static void print_row(FILE *out, const weft_profile_row *row) {
    const weft_work *total = &row->total;
    char share[32] = "";
    if (total->peak_bandwidth > 0 && total->duration > 0)
        snprintf(share, sizeof share, "%.0f%%",
                 100 * (double)total->bytes / (double)total->duration / total->peak_bandwidth);
    fprintf(out, "%7" THOUSANDTHS " %7" PRIu64 " %8" THOUSANDTHS " %7s  %-8s  %-8s  %s%s%s\n",
            SPLIT(total->duration / 1000), row->count, SPLIT(total->bytes / 1000), share, total->kind, total->device,
            row->source, row->source[0] ? "  " : "", total->name);
}

static bool print_report(FILE *out, const weft_profile *profile) {
    const weft_profile_row **rows = malloc((profile->row_count + 1) * sizeof *rows);
    if (!rows)
        return false;
    size_t count = 0;
    uint64_t total = 0;
    for (int bucket = 0; bucket < WEFT_PROFILE_BUCKETS; bucket++)
        for (const weft_profile_row *row = profile->buckets[bucket]; row; row = row->next) {
            rows[count++] = row;
            total += row->total.duration;
        }
    qsort(rows, count, sizeof *rows, longest_first);
    fprintf(out, "%11s %7s %12s %7s  %-8s  %-8s  %s\n", "ms", "count", "MB", "of peak", "kind", "device", "work");
    for (size_t i = 0; i < count; i++)
        print_row(out, rows[i]);
    fprintf(out, "%7" THOUSANDTHS " in all\n", SPLIT(total / 1000));
    if (profile->dropped)
        fprintf(out, "%" PRIu64 " pieces of work are missing, for want of memory\n", profile->dropped);
    free(rows);
    return true;
}

static void print_member(FILE *out, const char *key, const char *text) {
    fprintf(out, "\"%s\":\"", key);
    for (; *text; text++)
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fputc(*text, out);
    fputs("\",", out);
}

static bool print_trace(FILE *out, const weft_profile *profile) {
    fputs("{\"traceEvents\":[", out);
    for (size_t i = 0; i < profile->event_count; i++) {
        const weft_profile_event *event = &profile->events[i];
        const weft_profile_row *row = event->row;
        fputs(i ? ",\n{" : "\n{", out);
        print_member(out, "name", row->total.name);
        print_member(out, "cat", row->total.kind);
        fprintf(out, "\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%" THOUSANDTHS ",\"dur\":%" THOUSANDTHS ",\"args\":{",
                event->thread, SPLIT(event->start), SPLIT(event->duration));
        print_member(out, "device", row->total.device);
        print_member(out, "source", row->source);
        fprintf(out, "\"bytes\":%" PRIu64 "}}", event->bytes);
    }
    fputs("\n]}\n", out);
    return true;
}

static char *text_of(const weft_profile *profile, bool (*print)(FILE *out, const weft_profile *profile)) {
    if (!profile)
        return weft_failed(), NULL;
    weft_stream stream;
    FILE *out = weft_stream_open(&stream);
    weft_profile_lock();
    bool printed = out && print(out, profile);
    weft_profile_unlock();
    char *text = weft_stream_close(&stream);
    if (text && printed)
        return text;
    free(text);
    return weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory for the text of a profile");
}

char *weft_profile_report(const weft_profile *profile) { return text_of(profile, print_report); }
char *weft_profile_trace(const weft_profile *profile) { return text_of(profile, print_trace); }

static weft_profile *of_process;
static const char *trace_path;

static int write_trace(FILE *file, const weft_file_draft *draft, const void *profile) {
    (void)draft;
    weft_profile_lock();
    print_trace(file, profile);
    weft_profile_unlock();
    return 0;
}

static void save_trace(void) {
    int error = weft_save_file(trace_path, &(weft_file_content){.write = write_trace, .context = of_process});
    if (error)
        fprintf(stderr, "weft: cannot write the trace to %s: %s\n", trace_path, strerror(error));
}

/* In a forked child no profile is recording, and the parent will report this one. */
static void report_process(void) {
    weft_profile_lock();
    const weft_profile *recording = weft_recording_profiles;
    while (recording && recording != of_process)
        recording = recording->next;
    weft_profile_unlock();
    if (!recording)
        return;
    weft_profile_stop(of_process);
    char *report = weft_profile_report(of_process);
    fprintf(stderr, "%s", report ? report : weft_last_error());
    free(report);
    if (trace_path)
        save_trace();
}

weft_status weft_profile_process(const char *setting) {
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&begun))
        return WEFT_OK;
    if (!(of_process = weft_profile_start())) {
        atomic_flag_clear(&begun);
        return weft_failed();
    }
    trace_path = strcmp(setting, "on") == 0 ? NULL : setting;
    weft_process_guard((weft_process_handlers){.at_exit = report_process});
    return WEFT_OK;
}
