#include "base/deep_stack.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <tv/record.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct command_group team_commands = {
    "For a team", (const struct command *const[]){&accept_command, &import_command, NULL}};
static const struct command_group *const groups[] = {&team_commands, &recompile_commands,
                                                     &bug_report_commands, &setup_commands};

static const struct command *find_command(const char *word) {
    for (size_t i = 0; word && i < COUNT_OF(groups); i++)
        for (const struct command *const *command = groups[i]->commands; *command; command++)
            if (strcmp((*command)->name, word) == 0)
                return *command;
    return &check_command;
}

static void list_commands(void) {
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        printf("\n%s (each has --help):\n", groups[i]->title);
        for (const struct command *const *command = groups[i]->commands; *command; command++)
            printf("  tv-check %-9s %s\n", (*command)->name, (*command)->summary);
    }
}

struct deep_call {
    struct arena *arena;
    const struct arguments *arguments;
    const struct command *command;
    enum exit_code code;
    jmp_buf escape;
};

static bool call_command(void *context) {
    struct deep_call *call = context;
    if (setjmp(call->escape))
        return false;
    call->code = call->command->run(call->arena, call->arguments);
    return true;
}

/* Its worker processes inherit the stack. */
static enum exit_code run_deeply(struct arena *arena, const struct arguments *arguments,
                                 const struct command *command) {
    struct deep_call call = {arena, arguments, command, .code = EXIT_ERROR};
    jmp_buf *outer = arena->escape;
    arena->escape = &call.escape;
    if (!run_on_deep_stack(call_command, &call))
        complain("out of memory");
    arena->escape = outer;
    return call.code;
}

static enum exit_code run(struct arena *arena, char **argv) {
    const struct command *command = find_command(*argv);
    struct arguments arguments;
    switch (command_parse(arena, command, command->name ? argv + 1 : argv, &arguments)) {
    case REQUEST_RUN:
        return command->needs_deep_stack ? run_deeply(arena, &arguments, command)
                                         : command->run(arena, &arguments);
    case REQUEST_HELP:
        command_print_help(command);
        if (!command->name)
            list_commands();
        return EXIT_FINE;
    case REQUEST_VERSION:
        printf("tv-check %s\n", tv_version());
        return EXIT_FINE;
    default:
        return EXIT_ERROR;
    }
}

int main(int argc, char **argv) {
    static jmp_buf escape;
    static struct arena arena = {.escape = &escape};
    if (setjmp(escape)) {
        complain("out of memory");
        return EXIT_ERROR;
    }
    enum exit_code code = run(&arena, argv + (argc > 0));
    arena_clear(&arena);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)code;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_ERROR;
}
