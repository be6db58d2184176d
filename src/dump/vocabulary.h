/* The words that belong to PyTorch and not to a user. Only these may pass from a dump into a
 * redacted dump, or into a script as code. */
#ifndef TV_DUMP_VOCABULARY_H
#define TV_DUMP_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

/* Each of these takes NULL for no word. */

/* Whether `word` is one of `words`, which a space separates. */
bool is_among(const char *word, const char *words);
/* ASCII, and no keyword of Python's. */
bool is_identifier(const char *word);
/* A function of Python or PyTorch that only computes: "operator.add", "torch.ops.aten.sin". */
bool is_pure_function(const char *name);
bool is_pure_method(const char *name);
bool is_tensor_attribute(const char *name);
/* A dtype, layout or memory format, without "torch.". */
bool is_torch_constant(const char *name);
bool is_device(const char *name);
bool is_backend(const char *name);
/* "-12", "1e-05", "inf" or "nan" */
bool is_number_text(const char *text, bool whole);
/* "max_autotune", "cpp.threads" */
bool is_switch_name(const char *name);

#endif
