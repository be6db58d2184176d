/* Stable symbols: `s` and the SHA-256 of the source modulo 100, counting up to the first free
 * number. This is PyTorch's rule, so names agree with its logs. */
#ifndef TV_RECORD_SYMBOL_H
#define TV_RECORD_SYMBOL_H

#include "expr/names.h"

enum { SYMBOL_BUCKETS = 100, SYMBOL_SIZE = 16 };

struct symbol_numbers {
    uint32_t taken_after[SYMBOL_BUCKETS]; /* where each search resumes; names are never removed */
};

void symbol_preferred(const char *source, char symbol[SYMBOL_SIZE]);
void symbol_assign(struct symbol_numbers *numbers, const struct names *names, const char *source,
                   char symbol[SYMBOL_SIZE]);

#endif
