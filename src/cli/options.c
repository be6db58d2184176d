#include "cli/options.h"

#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum value_type { FLAG, SECONDS, COUNT, STRING, LIST };

static const struct option {
    const char *name;
    char letter;
    enum value_type type;
    const char *value_name;
    size_t offset;
    const char *help;
} table[] = {
#define AT(field) offsetof(struct options, field)
    {"json", 0, FLAG, "", AT(json), "print one JSON object per dump, one per line"},
    {"all", 0, FLAG, "", AT(all), "list every input and condition in a report"},
    {"assume", 0, LIST, "CONDITION", AT(assumptions),
     "take it on trust, such as 'x.size(0) <= 4096'; repeatable"},
    {"timeout", 0, SECONDS, "SECONDS", AT(timeout), "time for one dump (default 10)"},
    {"step-timeout", 0, SECONDS, "SECONDS", AT(step_timeout), "time for one Z3 query (default 2)"},
    {"jobs", 'j', COUNT, "N", AT(jobs), "dumps to check at once (default: all cores)"},
    {"no-bisect", 0, FLAG, "", AT(no_bisect),
     "list the steps that fail under the first model found"},
    {"no-algebra", 0, FLAG, "", AT(no_algebra), "send everything to Z3"},
    {"emit-smt2", 0, STRING, "DIR", AT(smt2_folder), "also write each obligation as SMT-LIB 2"},
    {"stats", 0, FLAG, "", AT(stats), "say how steps were settled and where the time went"},
    {"help", 'h', FLAG, "", AT(help), "print this"},
    {"version", 0, FLAG, "", AT(version), "print the version"},
#undef AT
};

void options_print_help(void) {
    puts("usage: tv-check [options] DUMP|FOLDER|- ...\n\n"
         "Proves that a compiled graph's size arithmetic is right for every input that its guards\n"
         "accept, or shows an input for which it is not. TV_CHECK=1 python train.py writes "
         "dumps.\n");
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        char usage[40];
        snprintf(usage, sizeof usage, "%c%c%c --%s %s", table[i].letter ? '-' : ' ',
                 table[i].letter ? table[i].letter : ' ', table[i].letter ? ',' : ' ',
                 table[i].name, table[i].value_name);
        printf("  %-27s %s\n", usage, table[i].help);
    }
    puts("\nexit status: 0 valid, 1 diverges or dead, 2 error, 3 unknown");
}

/* For `--name=value` and `-jvalue`, also gives the value. */
static const struct option *find(const char *argument, const char **value) {
    size_t length = strcspn(argument + 2, "=");
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        bool named = argument[1] == '-' && strlen(table[i].name) == length &&
                     strncmp(argument + 2, table[i].name, length) == 0;
        if (named || argument[1] == table[i].letter) {
            const char *rest = named ? argument + 2 + length : argument + 2;
            *value = *rest ? rest + named : NULL;
            return &table[i];
        }
    }
    return NULL;
}

static bool store(struct arena *arena, struct options *options, const struct option *option,
                  const char *value) {
    void *field = (char *)options + option->offset;
    char *end = NULL;
    switch (option->type) {
    case FLAG:
        return *(bool *)field = true;
    case STRING:
        *(const char **)field = value;
        return true;
    case LIST:
        VEC_PUSH(arena, *(string_list *)field, value);
        return true;
    case SECONDS:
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

bool options_parse(struct arena *arena, struct options *options, int argc, char **argv) {
    bool only_operands = false;
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i], *value = NULL;
        if (only_operands || argument[0] != '-' || !argument[1]) {
            VEC_PUSH(arena, options->operands, argument);
            continue;
        }
        if ((only_operands = strcmp(argument, "--") == 0))
            continue;
        const struct option *option = find(argument, &value);
        if (!option)
            return complain("unknown option %s; --help lists the options", argument);
        if (option->type == FLAG && value)
            return complain("--%s takes no value", option->name);
        if (option->type != FLAG && !value && !(value = argv[++i]))
            return complain("--%s needs a value: %s", option->name, option->value_name);
        if (!store(arena, options, option, value))
            return false;
    }
    return true;
}
