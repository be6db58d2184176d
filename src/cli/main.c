#include "cli/check_command.h"
#include "cli/terminal.h"

#include <tv/record.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

static enum exit_code run(struct arena *arena, int argc, char **argv) {
    struct options options = {0};
    if (!options_parse(arena, &options, argc, argv))
        return EXIT_ERROR;
    if (options.help)
        options_print_help();
    else if (options.version)
        printf("tv-check %s\n", tv_version());
    if (options.help || options.version)
        return EXIT_FINE;
    if (options.operands.count)
        return check_command(arena, &options);
    complain("name a dump, a folder of dumps, or - for standard input; --help says more");
    return EXIT_ERROR;
}

int main(int argc, char **argv) {
    static jmp_buf escape;
    static struct arena arena = {.escape = &escape};
    if (setjmp(escape)) {
        complain("out of memory");
        return EXIT_ERROR;
    }
    enum exit_code code = run(&arena, argc, argv);
    arena_clear(&arena);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)code;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_ERROR;
}
