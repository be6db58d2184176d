#include "report/canary/table.h"

#include "dump/vocabulary.h"
#include "json/writer.h"

#include <string.h>

enum { COLUMNS = 8 };

static bool is_comparable(const struct canary_row *row) {
    return row->eager && row->compiled && strcmp(row->eager->code, row->compiled->code) == 0;
}

static enum cost_verdict time_of(const struct canary_row *row) {
    return is_comparable(row) ? compare_time(row->eager, row->compiled) : TOO_FEW_CALLS;
}

static enum cost_verdict memory_of(const struct canary_row *row) {
    return is_comparable(row) ? compare_memory(row->eager, row->compiled) : TOO_FEW_CALLS;
}

bool row_is_regression(const struct canary_row *row) {
    return time_of(row) == WORSE || memory_of(row) == WORSE;
}

bool row_is_judged(const struct canary_row *row) {
    return row_is_regression(row) || time_of(row) != TOO_FEW_CALLS;
}

static const char *verdict(const struct canary_row *row) {
    if (!is_comparable(row))
        return !row->eager ? "no baseline" : !row->compiled ? "baseline only" : "code changed";
    if (time_of(row) == WORSE)
        return memory_of(row) == WORSE ? "slower and larger" : "slower";
    if (memory_of(row) == WORSE)
        return "larger";
    if (time_of(row) == TOO_FEW_CALLS)
        return "too few calls";
    return memory_of(row) == TOO_FEW_CALLS ? "memory unmeasured" : "ok";
}

static const struct measurement *either(const struct canary_row *row) {
    return row->compiled ? row->compiled : row->eager;
}

static const char *time_text(struct page *page, const struct measurement *measurement) {
    double seconds = measurement ? typical_seconds(measurement) : -1;
    struct text text = {.arena = &page->arena};
    text_format(&text, "%.3f ms", seconds * 1e3);
    return seconds < 0 ? "-" : text_string(&text);
}

static const char *memory_text(struct page *page, const struct measurement *measurement) {
    double bytes = measurement ? typical_bytes(measurement) : -1;
    struct text text = {.arena = &page->arena};
    text_format(&text, "%.1f MiB", bytes / (1 << 20));
    return bytes < 0 ? "-" : text_string(&text);
}

static void fill_cells(struct page *page, const struct canary_row *row, const char **cells) {
    const char *filled[COLUMNS] = {either(row)->function,
                                   row->compiled ? row->compiled->backend : "-",
                                   time_text(page, row->eager),
                                   time_text(page, row->compiled),
                                   memory_text(page, row->eager),
                                   memory_text(page, row->compiled),
                                   verdict(row),
                                   either(row)->inputs};
    memcpy((void *)cells, (const void *)filled, sizeof filled);
}

static void write_cells(struct page *page, const char *const *cells, const int *widths) {
    for (int i = 0; i < COLUMNS - 1; i++) /* the figures go to the right */
        say(page, "%*s  ", i >= 2 && i <= 5 ? widths[i] : -widths[i], cells[i]);
    say(page, "%s\n", cells[COLUMNS - 1]);
}

void write_canary_table(struct page *page, const void *subject) {
    static const char *const titles[COLUMNS] = {"function",   "backend",  "eager time", "compiled",
                                                "eager peak", "compiled", "verdict",    "inputs"};
    const canary_rows *rows = subject;
    const char *cells[COLUMNS];
    int widths[COLUMNS];
    for (int j = 0; j < COLUMNS; j++)
        widths[j] = (int)strlen(titles[j]);
    for (uint32_t i = 0; i < rows->count; i++) {
        fill_cells(page, &rows->items[i], cells);
        for (int j = 0; j < COLUMNS; j++)
            widths[j] = (int)strlen(cells[j]) > widths[j] ? (int)strlen(cells[j]) : widths[j];
    }
    size_t regressions = 0, judged = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct canary_row *row = &rows->items[i];
        if (i == 0 || strcmp(either(row)->machine, either(row - 1)->machine) != 0) {
            say(page, i ? "\nOn %s:\n" : "On %s:\n", either(row)->machine);
            write_cells(page, titles, widths);
        }
        fill_cells(page, row, cells);
        write_cells(page, cells, widths);
        regressions += row_is_regression(row);
        judged += row_is_judged(row);
    }
    say(page, "\n");
    say_count(page, regressions, "regression");
    say(page, " in ");
    say_count(page, judged, "comparison");
    say(page, "%s\n",
        judged ? "" : "; run with TV_CHECK_CANARY=baseline, then with TV_CHECK_CANARY=1");
}

static void write_figures(struct page *page, const struct canary_row *row) {
    say(page, "%s and %s a call, against eager's %s and %s", time_text(page, row->compiled),
        memory_text(page, row->compiled), time_text(page, row->eager),
        memory_text(page, row->eager));
}

/* It names neither the function nor a backend of the user's. */
static void write_redacted_report(struct page *page, const struct canary_row *row) {
    const char *backend = row->compiled->backend;
    size_t length = strcspn(backend, " "); /* its options may follow */
    char *name = arena_string(&page->arena, backend);
    name[length] = '\0';
    say(page, "A compiled function is %s than eager.\n\n", verdict(row));
    say(page, "machine:  %s\n", row->compiled->machine);
    say(page, "backend:  %s\n", is_backend(name) ? name : "custom");
    say(page, "inputs:   %s\n", row->compiled->inputs);
    for (int side = 0; side < 2; side++) {
        const struct measurement *each = side ? row->compiled : row->eager;
        say(page, "%s peak memory %s", side ? "compiled:" : "eager:   ", memory_text(page, each));
        if (each->seconds.count)
            say(page, "; median %s of %u calls, from %.3f to %.3f ms", time_text(page, each),
                each->seconds.count, each->seconds.items[0] * 1e3,
                each->seconds.items[each->seconds.count - 1] * 1e3);
        say(page, "\n");
    }
}

static void move_page_to_field(struct page *page, struct text *out, const char *key) {
    json_put_string(out, key, text_string(&page->text));
    text_truncate(&page->text, 0);
}

static void write_side(struct text *out, const char *seconds, const char *bytes,
                       const struct measurement *measurement) {
    if (measurement && measurement->seconds.count)
        json_put_number(out, seconds, "%.9g", typical_seconds(measurement));
    if (measurement && measurement->bytes.count)
        json_put_number(out, bytes, "%.0f", typical_bytes(measurement));
}

void write_canary_json(struct page *page, const void *subject) {
    const canary_rows *rows = subject;
    struct text out = {.arena = &page->arena};
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct canary_row *row = &rows->items[i];
        json_begin(&out, NULL, '{');
        json_put_string(&out, "function", either(row)->function);
        json_put_string(&out, "inputs", either(row)->inputs);
        json_put_string(&out, "machine", either(row)->machine);
        json_put_string(&out, "backend", either(row)->backend);
        json_put_string(&out, "verdict", verdict(row));
        write_side(&out, "eager_seconds", "eager_bytes", row->eager);
        write_side(&out, "compiled_seconds", "compiled_bytes", row->compiled);
        if (row_is_regression(row)) {
            say(page, "compiled `%s` is %s than eager: ", either(row)->function, verdict(row));
            write_figures(page, row);
            move_page_to_field(page, &out, "warning");
            write_redacted_report(page, row);
            move_page_to_field(page, &out, "report");
        }
        json_end(&out, '}');
        text_append(&out, "\n");
    }
    page->text = out;
}
