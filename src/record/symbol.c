#include "record/symbol.h"

#include <sha2.h>
#include <stdio.h>
#include <string.h>

static uint32_t bucket_of(const char *source) {
    SHA2_CTX hash;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)source, strlen(source));
    SHA256Final(digest, &hash);
    uint32_t rest = 0;
    for (size_t i = 0; i < sizeof digest; i++)
        rest = (rest << 8 | digest[i]) % SYMBOL_BUCKETS;
    return rest;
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
