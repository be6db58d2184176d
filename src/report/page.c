#include "report/page.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char *render(struct page *page, void (*write)(struct page *, const void *),
                    const void *subject) {
    if (setjmp(page->escape))
        return NULL;
    write(page, subject);
    return text_release(&page->text);
}

char *page_render(bool color, void (*write)(struct page *page, const void *subject),
                  const void *subject) {
    struct page page = {.color = color};
    page.arena.escape = &page.escape;
    page.text.arena = page.scratch.arena = &page.arena;
    char *text = render(&page, write, subject);
    arena_clear(&page.arena);
    return text;
}

void say(struct page *page, const char *format, ...) {
    size_t leading = strspn(format, "\n"), length = strlen(format), trailing = 0;
    while (leading + trailing < length && format[length - 1 - trailing] == '\n')
        trailing++;
    va_list arguments;
    va_start(arguments, format);
    text_truncate(&page->scratch, 0);
    text_vformat(&page->scratch, format, arguments);
    va_end(arguments);
    text_truncate(&page->scratch, page->scratch.length - trailing);
    text_append_bytes(&page->text, format, leading);
    text_append_printable(&page->text, text_string(&page->scratch) + leading);
    text_append(&page->text, format + length - trailing);
}

void say_styled(struct page *page, enum style style, const char *words) {
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_ERROR] = "1;31", [STYLE_WARNING] = "1;35", [STYLE_GOOD] = "32"};
    bool styled = page->color && style != STYLE_PLAIN;
    if (styled)
        text_format(&page->text, "\033[%sm", codes[style]);
    text_append_printable(&page->text, words);
    text_append(&page->text, styled ? "\033[0m" : "");
}

void say_count(struct page *page, size_t count, const char *noun) {
    say(page, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *page_value(struct page *page, struct value value) {
    struct text text = {.arena = &page->arena};
    value_print(&text, value);
    return text_string(&text);
}

const char *page_term(struct page *page, const struct printer *printer, term_id term) {
    struct text text = {.arena = &page->arena};
    print_term(printer, &text, term);
    return text_string(&text);
}

/* A dump may come from a stranger and name any file, so only source files are quoted. */
static bool is_source_file(const char *path) {
    static const char *const endings[] = {".py", ".c", ".cc", ".cpp", ".h"};
    const char *ending = strrchr(path, '.');
    struct stat file;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return stat(path, &file) == 0 && S_ISREG(file.st_mode);
    return false;
}

const char *page_source_line(struct page *page, const tv_frame *frame) {
    if (frame->code || !frame->file || frame->line <= 0 || !is_source_file(frame->file))
        return frame->code;
    FILE *file = fopen(frame->file, "r");
    if (!file)
        return NULL;
    char line[400];
    size_t length = 0;
    for (int number = 1, byte; number <= frame->line && (byte = getc(file)) != EOF;) {
        if (byte == '\n')
            number++;
        else if (number == frame->line && byte != '\r' && length + 1 < sizeof line)
            line[length++] = (char)byte;
    }
    fclose(file);
    line[length] = '\0';
    return length ? arena_string(&page->arena, line) : NULL;
}
