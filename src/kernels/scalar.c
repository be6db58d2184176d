/* The types of elements, under all their names. */
#include "dump/vocabulary.h"
#include "kernels/datum.h"

#include <string.h>

static const struct {
    struct scalar type;
    const char *name, *others;
} scalars[] = {
    {{FAMILY_SIGNED, 64}, "int64", "int64_t long i64"},
    {{FAMILY_FLOAT, 32}, "float32", "float fp32"},
    {{FAMILY_SIGNED, 32}, "int32", "int32_t int i32"},
    {{FAMILY_BOOL, 1}, "bool", "int1 i1 u1"},
    {{FAMILY_FLOAT, 64}, "float64", "double fp64"},
    {{FAMILY_FLOAT, 16}, "float16", "half Half fp16 bfloat16 BFloat16 bf16"},
    {{FAMILY_SIGNED, 16}, "int16", "int16_t short i16"},
    {{FAMILY_SIGNED, 8}, "int8", "int8_t i8"},
    {{FAMILY_UNSIGNED, 64}, "uint64", "uint64_t size_t u64"},
    {{FAMILY_UNSIGNED, 32}, "uint32", "uint32_t u32"},
    {{FAMILY_UNSIGNED, 16}, "uint16", "uint16_t u16"},
    {{FAMILY_UNSIGNED, 8}, "uint8", "uint8_t u8"},
    {{FAMILY_UNKNOWN, 32}, "complex32", ""},
    {{FAMILY_UNKNOWN, 64}, "complex64", ""},
    {{FAMILY_UNKNOWN, 128}, "complex128", ""},
};

struct scalar scalar_named(const char *name) {
    static const char *const prefixes[] = {
        "tl.", "torch.", "at::", "c10::", "std::", "cached_torch_dtype_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (*name == *prefixes[i] && strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            name += strlen(prefixes[i]);
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (strcmp(name, scalars[i].name) == 0 || is_among(name, scalars[i].others))
            return scalars[i].type;
    bool is_byte = strncmp(name, "fp8", 3) == 0 || (*name && strncmp(name + 1, "loat8", 5) == 0);
    return is_byte ? (struct scalar){FAMILY_FLOAT, 8} : (struct scalar){0};
}

const char *scalar_name(struct scalar type) {
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].type.family == type.family && scalars[i].type.bits == type.bits)
            return scalars[i].name;
    return "its type";
}
