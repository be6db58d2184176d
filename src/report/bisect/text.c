#include "report/bisect/text.h"

#include "json/writer.h"

#include <string.h>

static void write_probe(struct page *page, struct probe probe) {
    static const char *const kinds[] = {[PROBE_UNCOMPILED] = "the compiler off",
                                        [PROBE_OWN_BACKEND] = "the job's own backend",
                                        [PROBE_UNTOUCHED] = "the job's own backend and caches"};
    if (probe.kind != PROBE_BACKEND) {
        say(page, "%s", kinds[probe.kind]);
        return;
    }
    say(page, "backend %s", probe.backend);
    if (probe.subsystem && probe.subsystem->setting)
        say(page, ", with %s", probe.subsystem->setting);
    else if (probe.subsystem && probe.last < 0)
        say(page, ", without %s", probe.subsystem->name);
    else if (probe.subsystem)
        say(page, ", with %s up to number %ld", probe.subsystem->name, probe.last);
}

void write_bisect_progress(struct page *page, const void *subject) {
    const struct bisect_view *view = subject;
    say(page, "run %u: ", view->runs + 1);
    write_probe(page, view->position.probe);
}

static void write_culprit(struct page *page, const struct bisect_position *position) {
    const struct subsystem *subsystem = position->probe.subsystem;
    const char *backend = position->probe.backend;
    say(page, "The first backend that fails is %s%s.\n", backend,
        strcmp(backend, "eager") == 0 ? ", so the fault is in Dynamo's tracing" : "");
    if (!subsystem) {
        say(page, "No one subsystem or switch of it makes the difference.\n");
    } else if (subsystem->setting) {
        say(page, "The job passes with the switch %s.\n", subsystem->setting);
    } else {
        say(page, "The subsystem is %s. Its first bad application is number %ld", subsystem->name,
            position->probe.last);
        say(page, "%s%s", position->name ? ": " : "", position->name ? position->name : "");
        say(page, "%s%s\n", position->place ? ", at " : "", position->place ? position->place : "");
        if (!position->name)
            say(page, "If the job's Python has the tvcheck package, its output names that one.\n");
        say(page, "To see it again: TORCH_BISECT_BACKEND=%s TORCH_BISECT_SUBSYSTEM=%s", backend,
            subsystem->name);
        say(page, " TORCH_BISECT_MAX=%ld fails, and %ld passes.\n", position->probe.last,
            position->probe.last - 1);
    }
}

void write_bisect_conclusion(struct page *page, const void *subject) {
    const struct bisect_view *view = subject;
    switch (view->position.status) {
    case BISECT_FOUND:
        write_culprit(page, &view->position);
        break;
    case BISECT_ALWAYS_PASSES:
        say(page, "The job always passes, with every backend: there is nothing to bisect.\n");
        break;
    case BISECT_ALWAYS_FAILS:
        say(page, "The job always fails, even with the compiler off: the fault lies elsewhere.\n");
        break;
    case BISECT_OWN_BACKEND:
        say(page, "The job fails only with its own backend, and passes with PyTorch's four.\n");
        break;
    case BISECT_CACHES:
        say(page, "The job fails only with PyTorch's caches in use. Empty their folder, "
                  "TORCHINDUCTOR_CACHE_DIR.\n");
        break;
    default:
        say(page, "The job is flaky: it both passed and failed with ");
        write_probe(page, view->position.probe);
        say(page, ". No part of the compiler can be blamed on such runs.\n");
    }
}

static void write_shell_word(struct text *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    text_append(out, quote);
    for (; *word; word++) {
        if (*word == '\'')
            text_append(out, "'\\''");
        else
            text_append_bytes(out, word, 1);
    }
    text_append(out, quote);
}

static void write_variables(struct page *page, const struct probe_setup *setup, bool all_unset) {
    struct text unset = {.arena = &page->arena};
    for (uint32_t i = 0; i < setup->variables.count; i++) {
        struct variable variable = setup->variables.items[i];
        struct text value = {.arena = &page->arena};
        if (all_unset || !variable.value) {
            text_format(&unset, " %s", variable.name);
        } else {
            write_shell_word(&value, variable.value);
            say(page, "export %s=%s\n", variable.name, text_string(&value));
        }
    }
    say(page, "unset%s\n", text_string(&unset));
}

void write_bisect_end(struct page *page, const void *view) {
    say(page, "# The bisection is ended.\n");
    write_variables(page, &((const struct bisect_view *)view)->setup, true);
}

static const char *take_text(struct page *page) {
    const char *text = arena_string(&page->arena, text_string(&page->text));
    text_truncate(&page->text, 0);
    return text;
}

void write_bisect_script(struct page *page, const void *subject) {
    const struct bisect_view *view = subject;
    const struct probe_setup *setup = &view->setup;
    if (view->position.status != BISECT_RUNNING) {
        write_bisect_conclusion(page, view);
        for (const char *line = take_text(page); *line; line += strcspn(line, "\n") + 1)
            say(page, "# %.*s\n", (int)strcspn(line, "\n"), line);
        say(page, "# Finish with: tv-check bisect end\n");
        write_variables(page, setup, true);
        return;
    }
    say(page, "# ");
    write_bisect_progress(page, view);
    say(page,
        "\n# Run the job after these lines. Then: tv-check bisect good, or tv-check bisect bad\n");
    write_variables(page, setup, false);
    if (setup->setting) {
        say(page, "export TORCHINDUCTOR_CACHE_DIR=\"$(mktemp -d)\"\n");
        say(page, "mkdir -p \"$TORCHINDUCTOR_CACHE_DIR/%s\"\n", setup->folder);
        say(page, "echo %s > \"$TORCHINDUCTOR_CACHE_DIR/%s\"\n", setup->setting, setup->file);
    }
}

void write_bisect_json(struct page *page, const void *subject) {
    static const char *const statuses[] = {
#define X(name, spelling) spelling,
        BISECT_STATUSES(X)
#undef X
    };
    const struct bisect_view *view = subject;
    const struct bisect_position *position = &view->position;
    const struct subsystem *subsystem = position->probe.subsystem;
    struct text out = {.arena = &page->arena};
    json_begin(&out, NULL, '{');
    json_put_string(&out, "status", statuses[position->status]);
    json_put_integer(&out, "runs", view->runs);
    if (position->status == BISECT_RUNNING) {
        json_begin(&out, "environment", '{');
        for (uint32_t i = 0; i < view->setup.variables.count; i++)
            json_put_string(&out, view->setup.variables.items[i].name,
                            view->setup.variables.items[i].value);
        json_end(&out, '}');
        json_put_string(&out, "setting", view->setup.setting);
        json_put_string(&out, "setting_file", view->setup.file);
    } else {
        write_bisect_conclusion(page, view);
        json_put_string(&out, "report", take_text(page));
    }
    if (position->status == BISECT_FOUND) {
        json_put_string(&out, "backend", position->probe.backend);
        json_put_string(&out, "subsystem", subsystem ? subsystem->name : NULL);
        if (subsystem && !subsystem->setting)
            json_put_integer(&out, "application", position->probe.last);
        json_put_string(&out, "name", position->name);
        json_put_string(&out, "place", position->place);
    }
    json_end(&out, '}');
    text_append(&out, "\n");
    page->text = out;
}
