#include "dump/vocabulary.h"

#include "base/arena.h"

#include <ctype.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* They reach files, other code or the process, under whichever namespace. */
static const char IMPURE[] =
    "save load from_file compile import_ir_module import_ir_module_from_buffer parse_ir fork wait "
    "init_num_threads classproperty numpy storage untyped_storage share_memory_ module_load warn "
    "apply_ map_ map2_ register_hook format format_map call attrgetter methodcaller tofile dump";

static bool is_among_bytes(const char *word, size_t length, const char *words) {
    while (*words) {
        size_t span = strcspn(words, " ");
        if (span == length && strncmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

bool is_among(const char *word, const char *words) {
    return word && is_among_bytes(word, strlen(word), words);
}

static bool is_identifier_bytes(const char *word, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (word[i] != '_' && (word[i] & 0x80 || !isalnum((unsigned char)word[i])))
            return false;
    return length && !isdigit((unsigned char)*word) &&
           !is_among_bytes(word, length,
                           "False None True and as assert async await break class continue def del "
                           "elif else except finally for from global if import in is lambda "
                           "nonlocal not or pass raise return try while with yield");
}

bool is_identifier(const char *word) {
    return word && is_identifier_bytes(word, strlen(word));
}

static bool is_operator_method(const char *name, size_t length) {
    static const char operators[] = "add sub mul div truediv floordiv mod pow matmul and or xor "
                                    "lshift rshift neg pos abs invert eq ne lt le gt ge getitem "
                                    "setitem contains";
    if (length < 6 || strncmp(name, "__", 2) != 0 || strncmp(name + length - 2, "__", 2) != 0)
        return false;
    return is_among_bytes(name + 2, length - 4, operators) ||
           (strchr("ir", name[2]) && is_among_bytes(name + 3, length - 5, operators));
}

static bool is_pure_part(const char *name, size_t length) {
    return is_identifier_bytes(name, length) && !is_among_bytes(name, length, IMPURE) &&
           (strncmp(name, "__", 2) != 0 || is_operator_method(name, length));
}

static const char *after(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* The private names in `torch` are operators, but for those that set the library up. */
static bool is_torch_function(const char *name) {
    static const char *const setting_up[] = {"_import", "_load",  "_preload", "_register",
                                             "_get_",   "_Torch", "_disable", "_warn"};
    for (size_t i = 0; i < COUNT_OF(setting_up); i++)
        if (after(name, setting_up[i]))
            return false;
    return !isupper((unsigned char)*name) || is_among(name, "Size Tensor");
}

bool is_pure_function(const char *name) {
    static const struct {
        const char *prefix, *only; /* any pure name, where `only` is NULL */
    } namespaces[] = {
        {"operator.", NULL},
        {"math.", NULL},
        {"builtins.", "abs bool complex divmod float int len max min pow round sum"},
        {"torch.Tensor.", NULL},
        {"torch.nn.functional.", NULL},
        {"torch.linalg.", NULL},
        {"torch.fft.", NULL},
        {"torch.special.", NULL},
        {"torch._C._nn.", NULL},
        {"torch._C._functorch.", NULL},
        {"torch._C.", "_set_grad_enabled _set_fwd_grad_enabled _log_api_usage_once"},
        {"torch.amp.autocast_mode.", "_enter_autocast _exit_autocast"},
        {"torch.ops.higher_order.", "cond while_loop wrap tag_activation_checkpoint"},
    };
    if (!name)
        return false;
    const char *rest = after(name, "torch.ops.aten.");
    if (rest || (rest = after(name, "torch.ops.prims."))) {
        size_t length = strcspn(rest, ".");
        return is_pure_part(rest, length) && (!rest[length] || is_pure_method(rest + length + 1));
    }
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if ((rest = after(name, namespaces[i].prefix)))
            return namespaces[i].only ? is_among(rest, namespaces[i].only) : is_pure_method(rest);
    return (rest = after(name, "torch.")) && is_pure_method(rest) && is_torch_function(rest);
}

bool is_pure_method(const char *name) {
    return name && is_pure_part(name, strlen(name));
}

bool is_tensor_attribute(const char *name) {
    return is_among(name, "T H mT mH real imag data shape ndim values indices grad");
}

bool is_torch_constant(const char *name) {
    return is_among(name, "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 bfloat16 "
                          "float32 float64 complex32 complex64 complex128 float8_e4m3fn "
                          "float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu strided "
                          "sparse_coo sparse_csr jagged contiguous_format preserve_format "
                          "channels_last channels_last_3d");
}

bool is_device(const char *name) {
    size_t length = name ? strcspn(name, ":") : 0;
    return name && is_among_bytes(name, length, "cpu cuda xpu mps meta hpu mtia xla") &&
           (!name[length] || is_number_text(name + length + 1, true));
}

bool is_backend(const char *name) {
    return is_among(name,
                    "eager aot_eager aot_eager_decomp_partition aot_eager_default_partitioner "
                    "aot_ts cudagraphs inductor");
}

bool is_number_text(const char *text, bool whole) {
    if (!text)
        return false;
    text += *text == '-';
    size_t digits = strspn(text, DIGITS);
    if (!digits || (*text == '0' && digits > 1))
        return !whole && is_among(text, "inf nan");
    text += digits;
    if (!whole && *text == '.')
        text += 1 + strspn(text + 1, DIGITS);
    if (!whole && *text == 'e' && (text[1] == '+' || text[1] == '-') &&
        (digits = strspn(text + 2, DIGITS)))
        text += 2 + digits;
    return !*text;
}

bool is_switch_name(const char *name) {
    size_t length = name ? strcspn(name, ".") : 0;
    return name && is_pure_part(name, length) &&
           (!name[length] || is_pure_method(name + length + 1));
}
