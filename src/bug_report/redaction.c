#include "bug_report/redaction.h"

#include "base/text.h"
#include "bug_report/evidence.h"
#include "bug_report/vocabulary.h"

#include <string.h>

static const char KNOWN_FIELDS[] =
    "kind stage exception cause node operator at tested stack file function version api backend "
    "dynamic fullgraph strict grad autocast cpu cuda dynamo inductor nodes id op source sizes "
    "strides offset dtype device requires_grad leaf symbols symbol dim mark min max value target "
    "args kwargs int float complex tuple slice torch ellipsis opaque";

static const char KNOWN_WORDS[] =
    /* stages, and the words of kinds of steps and of failures */
    "dynamo aot inductor backward export backend compile input size stride offset scalar "
    "arithmetic branch specialisation statically known replacement run-time check simplification "
    "division divisibility index loop merging value range 32-bit indexing printed C++ Python "
    "constraint data unsupported raise usage operator custom symbolic internal "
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
    "left right fro nuc ortho forward ij xy reduced complete add multiply max min";

const char *redact_name(struct redaction *redaction, enum name_kind kind, const char *name) {
    static const char *const around[NAME_KIND_COUNT][2] = {
        [NAME_SOURCE] = {"L['arg", "']"},
        [NAME_SYMBOL] = {"sym", ""},
        [NAME_FILE] = {"file", ""},
        [NAME_FUNCTION] = {"function", ""},
        [NAME_UNKNOWN_FUNCTION] = {"opaque", ""},
    };
    if (!redaction || !name)
        return name;
    size_t length = strlen(name);
    if (kind == NAME_SOURCE)
        source_layout_part(name, &length);
    struct text text = {.arena = redaction->arena};
    text_format(&text, "%s%u%s%s", around[kind][0],
                intern(redaction->arena, &redaction->names[kind], name, length), around[kind][1],
                name + length);
    return text_string(&text);
}

static const char *part_of(struct arena *arena, const char *start, size_t length) {
    struct text text = {.arena = arena};
    text_append_bytes(&text, start, length);
    return text_string(&text);
}

const char *redact_node(struct redaction *redaction, const char *node) {
    static const char lead[] = "= call_function[target=";
    if (!redaction || !node)
        return node;
    const char *target = strstr(node, lead);
    if (target)
        target =
            part_of(redaction->arena, target + strlen(lead), strcspn(target + strlen(lead), "]"));
    struct text text = {.arena = redaction->arena};
    if (is_pure_function(target))
        text_format(&text, "%%node %s%s]", lead, target);
    return text.length ? text_string(&text) : "%node";
}

const char *redact_producer(struct redaction *redaction, const char *producer) {
    static const char lead[] = "torch ";
    if (!redaction || !producer)
        return producer;
    if (strncmp(producer, lead, strlen(lead)) != 0)
        return "redacted";
    return part_of(redaction->arena, producer,
                   strlen(lead) + strspn(producer + strlen(lead), "0123456789."));
}

const char *redact_word(const struct redaction *redaction, const char *word) {
    if (!redaction || !word || is_torch_constant(word) || is_device(word) || is_backend(word))
        return word;
    char *rest = NULL, *words = arena_string(redaction->arena, word);
    for (char *each = strtok_r(words, " ", &rest); each; each = strtok_r(NULL, " ", &rest))
        if (!is_among(each, KNOWN_WORDS))
            return NULL;
    return word;
}

static bool is_own_operator(const cJSON *owner, const char *name) {
    if (member_is(owner, "op", "method"))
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
    if (is_among(key, "node"))
        return redact_node(redaction, text);
    if (is_among(key, "target operator"))
        return is_own_operator(owner, text) ? text : "redacted.operator";
    bool is_equation = member_is(owner, "target", "torch.einsum") && strpbrk(text, ",>");
    bool is_attribute = member_is(owner, "target", "builtins.getattr") && is_tensor_attribute(text);
    bool is_number = is_among(key, "int float") && is_number_text(text, false);
    return is_equation || is_attribute || is_number || redact_word(redaction, text) ? text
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
        return is_own_operator(owner, member_text(owner, "target"));
    if (is_among(parent->string, "dynamo inductor"))
        return is_switch_name(field->string) && (cJSON_IsBool(field) || cJSON_IsNumber(field));
    return is_among(field->string, KNOWN_FIELDS);
}

static void redact_value(struct redaction *redaction, const cJSON *owner, cJSON *value) {
    if (cJSON_IsString(value))
        set_text(redaction, value,
                 redact_text(redaction, owner, value->string, value->valuestring));
    if (member(value, "op"))
        owner = value;
    if (is_among(member_text(value, "target"), "torch.tensor torch.as_tensor torch.asarray "
                                               "torch.Tensor new_tensor"))
        blank_literals(redaction, member(value, "args"));
    for (cJSON *each = value->child, *next; each; each = next) {
        next = each->next;
        if (cJSON_IsObject(value) && !keeps_field(owner, value, each))
            cJSON_Delete(cJSON_DetachItemViaPointer(value, each));
        else
            redact_value(redaction, owner, each);
    }
}

void redact_fields(struct redaction *redaction, cJSON *object) {
    if (redaction && object)
        redact_value(redaction, object, object);
}
