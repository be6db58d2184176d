#include "record/symbol.h"

#include "base/sha256.h"

#include <stdio.h>
#include <string.h>

static uint32_t bucket_of(const char *source) {
    uint32_t digest[SHA256_WORDS];
    sha256(source, strlen(source), digest);
    uint64_t rest = 0;
    for (int i = 0; i < SHA256_WORDS; i++)
        rest = (rest << 32 | digest[i]) % SYMBOL_BUCKETS;
    return (uint32_t)rest;
}

void symbol_preferred(const char *source, char symbol[SYMBOL_SIZE]) {
    snprintf(symbol, SYMBOL_SIZE, "s%u", bucket_of(source));
}

void symbol_assign(struct symbol_numbers *numbers, const struct names *names, const char *source,
                   char symbol[SYMBOL_SIZE]) {
    uint32_t bucket = bucket_of(source);
    do
        snprintf(symbol, SYMBOL_SIZE, "s%u", bucket + numbers->taken_after[bucket]++);
    while (names_find(names, symbol) || strcmp(symbol, source) == 0);
}
