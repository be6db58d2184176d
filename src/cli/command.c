#include "cli/command.h"

#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_option(const struct option *option) {
    char usage[48];
    snprintf(usage, sizeof usage, "%c%c%c --%s %s", option->letter ? '-' : ' ',
             option->letter ? option->letter : ' ', option->letter ? ',' : ' ', option->name,
             option->value_name ? option->value_name : "");
    printf("  %-27s %s\n", usage, option->help);
}

void command_print_help(const struct command *command) {
    printf("usage: tv-check %s%s[options] %s\n\n%s\n\n", command->name ? command->name : "",
           command->name ? " " : "", command->operands, command->description);
    for (const struct option *option = command->options; option->name; option++)
        print_option(option);
    print_option(&(struct option){.name = "help", .letter = 'h', .help = "print this"});
    print_option(&(struct option){.name = "version", .help = "print the version"});
}

/* For `--name=value` and `-jvalue`, also gives the value. */
static const struct option *find(const struct option *option, const char *argument,
                                 const char **value) {
    size_t length = strcspn(argument + 2, "=");
    for (; option->name; option++) {
        bool named = argument[1] == '-' && strlen(option->name) == length &&
                     strncmp(argument + 2, option->name, length) == 0;
        if (named || argument[1] == option->letter) {
            const char *rest = named ? argument + 2 + length : argument + 2;
            *value = *rest ? rest + named : NULL;
            return option;
        }
    }
    return NULL;
}

static void add_conditions(struct arena *arena, string_list *conditions, const char *value) {
    char *rest = NULL, *text = arena_string(arena, value);
    for (char *part = strtok_r(text, ";", &rest); part; part = strtok_r(NULL, ";", &rest))
        if (part[strspn(part, " \t")])
            VEC_PUSH(arena, *conditions, part);
}

static bool store(struct arena *arena, void *field, const struct option *option,
                  const char *value) {
    char *end = NULL;
    switch (option->type) {
    case OPTION_FLAG:
        return *(bool *)field = true;
    case OPTION_STRING:
        *(const char **)field = value;
        return true;
    case OPTION_CONDITIONS:
        add_conditions(arena, field, value);
        return true;
    case OPTION_LIST:
        VEC_PUSH(arena, *(string_list *)field, value);
        return true;
    case OPTION_SECONDS:
        *(double *)field = strtod(value, &end);
        if (*(double *)field > 0 && isfinite(*(double *)field) && !*end)
            return true;
        return complain("--%s takes a positive number of seconds, not '%s'", option->name, value);
    default:
        *(long *)field = strtol(value, &end, 10);
        if (*(long *)field > 0 && !*end)
            return true;
        return complain("--%s takes a positive whole number, not '%s'", option->name, value);
    }
}

/* Moves `argv` to the option's last word. */
static bool take_option(struct arena *arena, const struct command *command, char *settings,
                        char ***argv) {
    const char *value = NULL;
    const struct option *option = find(command->options, **argv, &value);
    if (!option)
        return complain("unknown option %s; --help lists the options", **argv);
    if (option->type == OPTION_FLAG && value)
        return complain("--%s takes no value", option->name);
    if (option->type != OPTION_FLAG && !value && !(value = *++*argv))
        return complain("--%s needs a value: %s", option->name, option->value_name);
    return store(arena, settings + option->offset, option, value);
}

enum request command_parse(struct arena *arena, const struct command *command, char **argv,
                           struct arguments *arguments) {
    char *settings = arena_alloc(arena, command->settings_size);
    *arguments = (struct arguments){.settings = settings};
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            return REQUEST_HELP;
        if (strcmp(*argv, "--version") == 0)
            return REQUEST_VERSION;
        if ((*argv)[0] != '-' || !(*argv)[1])
            VEC_PUSH(arena, arguments->operands, *argv);
        else if (!take_option(arena, command, settings, &argv))
            return REQUEST_INVALID;
    }
    arguments->before_dashes = arguments->operands.count;
    while (*argv && *++argv)
        VEC_PUSH(arena, arguments->operands, *argv);
    return REQUEST_RUN;
}
