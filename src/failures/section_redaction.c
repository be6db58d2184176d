#include "failures/section_redaction.h"

#include "dump/vocabulary.h"

#include <string.h>

static const char KNOWN_FIELDS[] =
    "kind stage exception cause node operator at tested stack file function version api backend "
    "dynamic fullgraph strict grad autocast cpu cuda dynamo inductor nodes id op source sizes "
    "strides offset dtype device requires_grad leaf symbols symbol dim mark min max value target "
    "args kwargs int float complex tuple slice torch ellipsis opaque";

static const char KNOWN_WORDS[] =
    /* the ways to compile */
    "compile export custom "
    /* a program's nodes */
    "tensor number constant call method output graph parameter opaque dynamic unbacked "
    /* PyTorch's exceptions, and Python's */
    "BackendCompilerFailed InductorError LoweringException CppCompileError Unsupported UserError "
    "TorchRuntimeError InternalTorchDynamoError ConstraintViolationError AssertionError "
    "GuardOnDataDependentSymNode RuntimeError NotImplementedError TypeError ValueError IndexError "
    "KeyError AttributeError ZeroDivisionError "
    /* the modes that operators take */
    "none mean sum prod amax amin batchmean tanh floor trunc reflect replicate circular zeros "
    "border reflection nearest nearest-exact linear bilinear bicubic trilinear area same valid "
    "left right fro nuc ortho forward backward ij xy reduced complete add multiply max min";

static bool is_known_word(struct arena *arena, const char *word) {
    if (is_torch_constant(word) || is_device(word) || is_backend(word))
        return true;
    char *rest = NULL, *words = arena_string(arena, word);
    for (char *each = strtok_r(words, " ", &rest); each; each = strtok_r(NULL, " ", &rest))
        if (!is_among(each, KNOWN_WORDS))
            return false;
    return true;
}

static bool is_own_operator(const cJSON *owner, const char *name) {
    if (is_among(json_text_of(owner, "op"), "method"))
        return is_pure_method(name);
    return is_pure_function(name) || is_among(name, "builtins.getattr");
}

/* `owner` is the node, or else the object, that the text is somewhere in. */
static const char *redact_text(struct redaction *redaction, const cJSON *owner, const char *key,
                               const char *text) {
    static const char *const name_keys[] = {[NAME_SOURCE] = "source",
                                            [NAME_SYMBOL] = "symbol",
                                            [NAME_FILE] = "file",
                                            [NAME_FUNCTION] = "function"};
    for (size_t kind = 0; kind < COUNT_OF(name_keys); kind++)
        if (is_among(key, name_keys[kind]))
            return redact_name(redaction, (enum name_kind)kind, text);
    if (is_among(key, "stage kind")) {
        text = (is_among(key, "stage") ? redact_stage : redact_failure_kind)(redaction, text);
        return text ? text : "redacted";
    }
    if (is_among(key, "node"))
        return redact_node(redaction, text);
    if (is_among(key, "target operator"))
        return is_own_operator(owner, text) ? text : "redacted.operator";
    bool is_equation =
        is_among(json_text_of(owner, "target"), "torch.einsum") && strpbrk(text, ",>");
    bool is_attribute =
        is_among(json_text_of(owner, "target"), "builtins.getattr") && is_tensor_attribute(text);
    bool is_number = is_among(key, "int float") && is_number_text(text, false);
    return is_equation || is_attribute || is_number || is_known_word(redaction->arena, text)
               ? text
               : "redacted";
}

static void set_text(struct redaction *redaction, cJSON *item, const char *text) {
    if (text != item->valuestring && !cJSON_SetValuestring(item, text))
        arena_fail(redaction->arena);
}

/* The numbers in `torch.tensor([...])` are data. */
static void blank_literals(struct redaction *redaction, cJSON *value) {
    if (cJSON_IsNumber(value) && !value->string)
        cJSON_SetNumberHelper(value, 0);
    if (cJSON_IsString(value) && is_among(value->string, "int float"))
        set_text(redaction, value, *value->string == 'i' ? "0" : "0.0");
    for (cJSON *each = value ? value->child : NULL; each; each = each->next)
        blank_literals(redaction, each);
}

static bool keeps_field(const cJSON *owner, const cJSON *parent, const cJSON *field) {
    if (is_among(parent->string, "kwargs"))
        return is_own_operator(owner, json_text_of(owner, "target"));
    if (is_among(parent->string, "dynamo inductor"))
        return is_switch_name(field->string) && (cJSON_IsBool(field) || cJSON_IsNumber(field));
    return is_among(field->string, KNOWN_FIELDS);
}

static void redact_value(struct redaction *redaction, const cJSON *owner, cJSON *value) {
    if (cJSON_IsString(value))
        set_text(redaction, value,
                 redact_text(redaction, owner, value->string, value->valuestring));
    if (json_member_of(value, "op"))
        owner = value;
    if (is_among(json_text_of(value, "target"), "torch.tensor torch.as_tensor torch.asarray "
                                                "torch.Tensor new_tensor"))
        blank_literals(redaction, json_member_of(value, "args"));
    for (cJSON *each = value->child, *next; each; each = next) {
        next = each->next;
        if (cJSON_IsObject(value) && !keeps_field(owner, value, each))
            cJSON_Delete(cJSON_DetachItemViaPointer(value, each));
        else
            redact_value(redaction, owner, each);
    }
}

void redact_failure(struct redaction *redaction, struct compile_failure *failure) {
    if (!redaction || !failure)
        return;
    cJSON *stack = json_member_of(failure->stored, "stack");
    while (cJSON_GetArraySize(stack) > 1) /* its depth says something of the model too */
        cJSON_DeleteItemFromArray(stack, 0);
    redact_value(redaction, failure->stored, failure->stored);
    *failure = failure_of(redaction->arena, failure->stored);
}

void redact_program(struct redaction *redaction, struct program *program) {
    if (!redaction || !program)
        return;
    redact_value(redaction, program->stored, program->stored);
    *program = program_of(redaction->arena, program->stored);
}
