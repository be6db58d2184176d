#include "cli/terminal.h"

#include "report/page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_complaint(struct page *page, const void *message) {
    say(page, "tv-check: %s\n", (const char *)message);
}

bool complain(const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *line = page_render(false, write_complaint, message);
    fputs(line ? line : "tv-check: out of memory\n", stderr);
    free(line);
    return false;
}

static bool is_capable_terminal(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

bool wants_color(int descriptor) {
    const char *refusal = getenv("NO_COLOR");
    return is_capable_terminal(descriptor) && !(refusal && *refusal);
}

static bool shows_progress(size_t total) {
    return total > 1 && is_capable_terminal(STDERR_FILENO);
}

void progress_show(size_t done, size_t total) {
    if (shows_progress(total))
        fprintf(stderr, "\rchecked %zu of %zu dumps", done, total);
}

void progress_clear(size_t total) {
    if (shows_progress(total))
        fprintf(stderr, "\r%48s\r", "");
}
