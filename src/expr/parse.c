#include "expr/parse.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static term_id parse_at_least(struct parser *p, enum precedence lowest);

PRINTF_LIKE(3, 4)
static term_id fail(struct parser *p, const char *where, const char *format, ...) {
    if (p->column)
        return TERM_NONE;
    p->column = 1;
    for (const char *at = p->start; at < where; at++)
        p->column += (*at & 0xc0) != 0x80;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->problem, sizeof p->problem, format, arguments);
    va_end(arguments);
    return TERM_NONE;
}

static term_id built(struct parser *p, const char *where, term_id term) {
    return term ? term : fail(p, where, "%s", p->terms->problem);
}

static term_id expected(struct parser *p, const char *what) {
    if (!*p->at)
        return fail(p, p->at, "expected %s, but the expression ends", what);
    int length = 1;
    while (is_word_byte(*p->at) && is_word_byte(p->at[length]) && length < 40)
        length++;
    return fail(p, p->at, "expected %s, found '%.*s'", what, length, p->at);
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static char peek(struct parser *p) {
    while (*p->at == ' ' || (*p->at >= '\t' && *p->at <= '\r'))
        p->at++;
    return *p->at;
}

static bool take(struct parser *p, char byte) {
    bool there = peek(p) == byte;
    p->at += there;
    return there;
}

static bool at_word(struct parser *p, const char *word) {
    size_t length = strlen(word);
    return peek(p) == *word && strncmp(p->at, word, length) == 0 && !is_word_byte(p->at[length]);
}

static bool take_word(struct parser *p, const char *word) {
    bool there = at_word(p, word);
    p->at += there ? strlen(word) : 0;
    return there;
}

bool is_keyword(const char *word) {
    static const char *const keywords[] = {"and", "or", "not", "if", "else", "True", "False"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(word, keywords[i]) == 0)
            return true;
    return false;
}

static bool is_digit_of(char byte, int base) {
    char lower = (char)(byte | 0x20);
    return is_digit(byte) ? byte - '0' < base : base == 16 && lower >= 'a' && lower <= 'f';
}

/* Copies digits to `word`, without the underscores between them. */
static bool take_digits(struct parser *p, int base) {
    const char *start = p->at;
    while (is_digit_of(*p->at, base)) {
        text_append_bytes(&p->word, p->at++, 1);
        p->at += *p->at == '_' && is_digit_of(p->at[1], base);
    }
    return p->at > start;
}

/* What follows the whole part of a decimal number; false if it is an integer. */
static bool take_float_tail(struct parser *p) {
    const char *start = p->at;
    if (*p->at == '.') {
        text_append_bytes(&p->word, p->at++, 1);
        take_digits(p, 10);
    }
    if (*p->at == 'e' || *p->at == 'E') {
        size_t prefix = p->at[1] == '+' || p->at[1] == '-' ? 2 : 1;
        if (is_digit(p->at[prefix])) {
            text_append_bytes(&p->word, p->at, prefix);
            p->at += prefix;
            take_digits(p, 10);
        }
    }
    return p->at > start;
}

static term_id parse_number(struct parser *p) {
    const char *start = p->at;
    int marker = *start == '0' ? start[1] | 0x20 : 0;
    int base = marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 10;
    p->at += base == 10 ? 0 : 2 + (start[2] == '_');
    text_truncate(&p->word, 0);
    bool has_digits = take_digits(p, base);
    bool is_float = base == 10 && take_float_tail(p);
    const char *digits = text_string(&p->word);
    if (is_float)
        return term_constant(p->terms, value_float(double_parse(p->terms->arena, digits)));
    if (!has_digits || (base == 10 && *digits == '0' && digits[strspn(digits, "0")]))
        return fail(p, start, "this is not a valid number");
    if (p->word.length <= INTEGER_MAX_BITS) {
        integer value = int_parse(&p->terms->integers, digits, base);
        if (int_bit_length(value) <= INTEGER_MAX_BITS)
            return term_constant(p->terms, value_int(value));
    }
    return fail(p, start, "the integer has more than %d bits", INTEGER_MAX_BITS);
}

/* Pushes expressions up to `closer` on the argument stack. */
static bool parse_list(struct parser *p, char closer) {
    while (!take(p, closer)) {
        term_id argument = parse_at_least(p, PREC_CONDITIONAL);
        if (!argument)
            return false;
        VEC_PUSH(p->terms->arena, p->arguments, argument);
        if (!take(p, ',') && peek(p) != closer)
            return expected(p, closer == ')' ? "',' or ')'" : "',' or ']'");
    }
    return true;
}

/* torch.sym_sum is the one function that takes a list. */
static bool parse_summands(struct parser *p) {
    char closer = (char)(take(p, '[') ? ']' : take(p, '(') ? ')' : '\0');
    return closer ? parse_list(p, closer) && take(p, ')') : parse_list(p, ')');
}

static term_id parse_call(struct parser *p, const char *name, size_t length) {
    static const char sum[] = "torch.sym_sum";
    uint32_t first = p->arguments.count;
    bool is_sum = length == strlen(sum) && strncmp(name, sum, length) == 0;
    if (!(is_sum ? parse_summands(p) : parse_list(p, ')')))
        return expected(p, "')'");
    text_truncate(&p->word, 0);
    text_append_bytes(&p->word, name, length);
    size_t count = p->arguments.count - first;
    p->arguments.count = first;
    return built(p, name,
                 term_call(p->terms, text_string(&p->word),
                           count ? p->arguments.items + first : NULL, count));
}

/* How far an undeclared source seems to go, for the message. */
static int extent_of_name(const char *name) {
    int length = 0;
    for (int depth = 0; name[length] && length < 100; length++) {
        char byte = name[length];
        depth += (byte == '[' || byte == '(') - (byte == ']' || byte == ')');
        if (depth < 0 || (depth == 0 && !is_word_byte(byte) && !strchr(".])", byte)))
            break;
    }
    return length;
}

/* The one method. */
static const char BIT_LENGTH[] = ".bit_length()";

static bool goes_on_as_source(const char *text) {
    return *text == '[' || (*text == '.' && !starts_with(text, BIT_LENGTH));
}

static size_t dotted_name_length(const char *name) {
    size_t length = 0;
    while (is_word_byte(name[length]) || (name[length] == '.' && is_word_byte(name[length + 1])))
        length++;
    return length;
}

bool is_function_name(const char *name) {
    return is_word_byte(*name) && !is_digit(*name) && !name[dotted_name_length(name)] &&
           !is_keyword(name);
}

static term_id parse_word(struct parser *p) {
    if (take_word(p, "True"))
        return term_constant(p->terms, value_bool(true));
    if (take_word(p, "False"))
        return term_constant(p->terms, value_bool(false));
    if (take_word(p, "math.inf"))
        return term_constant(p->terms, value_float(INFINITY));
    if (take_word(p, "math.nan"))
        return term_constant(p->terms, value_float(NAN));
    const char *name = p->at;
    size_t length = dotted_name_length(name);
    text_truncate(&p->word, 0);
    text_append_bytes(&p->word, name, length);
    if (is_keyword(text_string(&p->word)))
        return expected(p, "a value");
    p->at += length;
    bool is_call = take(p, '(');
    term_id call = is_call ? parse_call(p, name, length) : TERM_NONE;
    /* x.size()[0] starts like a call, but can only be a source. */
    if (is_call && (!call || !goes_on_as_source(p->at)))
        return call;
    p->unknown_name = !p->column;
    return fail(p, name, "unknown name %.*s", extent_of_name(name), name);
}

static term_id parse_declared_name(struct parser *p) {
    size_t length = 0;
    term_id term = names_match(p->names, p->at, &length);
    /* An input called `max` or `math` does not hide max(...) or math.floor(...). */
    if (!term || p->at[length] == '(' || goes_on_as_source(p->at + length))
        return TERM_NONE;
    p->at += length;
    return term;
}

static term_id parse_operand(struct parser *p, enum precedence lowest) {
    char first = peek(p);
    const char *start = p->at;
    term_id term = parse_declared_name(p);
    if (term)
        return term;
    if (take(p, '(')) {
        term = parse_at_least(p, PREC_CONDITIONAL);
        return !term || take(p, ')') ? term : expected(p, "')'");
    }
    if (is_digit(first) || (first == '.' && is_digit(start[1])))
        return parse_number(p);
    enum op prefix = take(p, '-')                                ? OP_NEGATE
                     : take(p, '+')                              ? OP_PLUS
                     : take(p, '~')                              ? OP_INVERT
                     : lowest <= PREC_NOT && take_word(p, "not") ? OP_NOT
                                                                 : OP_NONE;
    if (prefix == OP_NONE)
        return is_word_byte(first) ? parse_word(p) : expected(p, "a value");
    term = parse_at_least(p, operators[prefix].precedence);
    return built(p, start, term_make(p->terms, prefix, term, TERM_NONE, TERM_NONE));
}

static enum op peek_infix(struct parser *p) {
    char first = peek(p);
    if (first == ')' || first == ',' || !first)
        return OP_NONE;
    if (is_word_byte(first))
        return at_word(p, "and") ? OP_AND : at_word(p, "or") ? OP_OR : OP_NONE;
    char second = p->at[1];
    bool pair = second == '=' || (second == first && strchr("*/<>", first));
    return operator_find((char[]){first, (char)(pair ? second : '\0'), '\0'}, NOTATION_INFIX, 2);
}

static term_id parse_conditional(struct parser *p, term_id then) {
    const char *start = p->at;
    term_id condition = parse_at_least(p, PREC_OR);
    if (!condition || !take_word(p, "else"))
        return expected(p, "'else'");
    term_id otherwise = parse_at_least(p, PREC_CONDITIONAL);
    return built(p, start, term_make(p->terms, OP_IF, condition, then, otherwise));
}

static term_id parse_at_least(struct parser *p, enum precedence lowest) {
    if (++p->nesting > PARSE_MAX_NESTING)
        return fail(p, p->at, "the expression is nested more than %d deep", PARSE_MAX_NESTING);
    term_id left = parse_operand(p, lowest);
    for (; left && starts_with(p->at, BIT_LENGTH); p->at += strlen(BIT_LENGTH))
        left = built(p, p->at, term_make(p->terms, OP_BIT_LENGTH, left, TERM_NONE, TERM_NONE));
    term_id compared = TERM_NONE; /* in a < b < c, the b */
    enum op op;
    while (left && (op = peek_infix(p)) != OP_NONE && operators[op].precedence >= lowest) {
        const char *where = p->at;
        enum precedence level = operators[op].precedence;
        p->at += strlen(operators[op].spelling);
        term_id right = parse_at_least(p, op == OP_POW ? PREC_UNARY : level + 1);
        if (level == PREC_COMPARE && compared)
            left = term_make(p->terms, OP_AND, left,
                             term_make(p->terms, op, compared, right, TERM_NONE), TERM_NONE);
        else
            left = term_make(p->terms, op, left, right, TERM_NONE);
        compared = level == PREC_COMPARE ? right : TERM_NONE;
        built(p, where, left);
    }
    if (left && lowest == PREC_CONDITIONAL && take_word(p, "if"))
        left = parse_conditional(p, left);
    p->nesting--;
    return left;
}

void parser_init(struct parser *parser, struct term_table *terms, const struct names *names) {
    *parser = (struct parser){.terms = terms, .names = names, .word.arena = terms->arena};
}

term_id parse_expression(struct parser *p, const char *text) {
    p->start = p->at = text;
    p->nesting = 0;
    p->column = 0;
    p->arguments.count = 0;
    p->unknown_name = false;
    term_id term = parse_at_least(p, PREC_CONDITIONAL);
    return term && peek(p) ? expected(p, "an operator") : term;
}
