/* SHA-256 (FIPS 180-4). It names things and protects nothing, which is not worth making every
 * host link a cryptography library. */
#ifndef TV_BASE_SHA256_H
#define TV_BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_WORDS = 8 };

/* The digest as big-endian words. */
void sha256(const void *bytes, size_t size, uint32_t digest[SHA256_WORDS]);

#endif
