#include "dump/claims.h"

#include "base/arena.h"

#include <string.h>

struct row {
    const char *spelling;
    int property;
};

/* The first row of each table stands for any other word. */
#define X(name, spelling, part) {spelling, part},
static const struct row stages[] = {{NULL, PART_OTHER}, STAGES(X)};
#undef X
#define X(spelling, role) {spelling, role},
static const struct row claim_kinds[] = {{NULL, CLAIM_REWRITES}, CLAIM_KINDS(X)};
#undef X
#define X(name, spelling) {spelling, 0},
static const struct row failure_kinds[] = {{NULL, 0}, FAILURE_KINDS(X)};
#undef X

static size_t find(const struct row *table, size_t count, const char *word) {
    for (size_t i = 1; word && i < count; i++)
        if (strcmp(table[i].spelling, word) == 0)
            return i;
    return 0;
}

enum stage stage_named(const char *word) {
    return (enum stage)find(stages, COUNT_OF(stages), word);
}

enum stage_part stage_part(const char *word) {
    return (enum stage_part)stages[stage_named(word)].property;
}

bool is_claim_kind(const char *word) {
    return find(claim_kinds, COUNT_OF(claim_kinds), word) != 0;
}

enum claim_role claim_role(const char *word) {
    return (enum claim_role)claim_kinds[find(claim_kinds, COUNT_OF(claim_kinds), word)].property;
}

enum failure_kind failure_kind_named(const char *word) {
    return (enum failure_kind)find(failure_kinds, COUNT_OF(failure_kinds), word);
}
