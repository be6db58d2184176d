/* Short phrases that the reports on recompiles share. They live as long as the page, and are not
 * yet made printable. */
#ifndef TV_REPORT_RECOMPILES_PHRASES_H
#define TV_REPORT_RECOMPILES_PHRASES_H

#include "recompiles/cover/size_set.h"
#include "recompiles/explain/weaken.h"
#include "recompiles/run/run.h"
#include "report/page.h"

const char *phrase(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* "1 graph", "2 graphs" */
const char *count_phrase(struct page *page, size_t count, const char *noun);
const char *seconds_phrase(struct page *page, double seconds);
/* "forward", or for a wrapper the models that it has wrapped: "Llama.forward". NULL if unnamed. */
const char *function_name(struct page *page, const struct function *function);
/* "model.py:3", or for a library's function "called at serve.py:9". NULL if it is not known. */
const char *function_place(struct page *page, const struct function *function);
/* "`forward` (model.py:3)", with the line of `frame` unless that is NULL. */
const char *function_phrase(struct page *page, const struct function *function,
                            const tv_frame *frame);
/* The same for the function of one graph. */
const char *compile_phrase(struct page *page, const struct compile *compile);
/* As the program would write it: "x.size(0)" for "L['x'].size()[0]". */
const char *variable_phrase(struct page *page, const char *source);
/* "model.py:4" */
const char *place_phrase(struct page *page, const tv_frame *frame);
/* The line without its indentation, or NULL. */
const char *code_phrase(struct page *page, const tv_frame *frame);
const char *cause_title(enum cause cause);

const char *guard_phrase(struct page *page, const struct rejection *rejection);
/* "L['x'].size()[0] is 20, traced with 4"; NULL if the values are not known. */
const char *values_phrase(struct page *page, const struct rejection *rejection);
/* "True" if no guard is needed. */
const char *weaker_guard_phrase(struct page *page, const struct weakening *weakening);
const char *weakening_phrase(struct page *page, const struct rejection *rejection);

/* "1", "4..16", "3..99 where n % 2 == 1" */
const char *segment_phrase(struct page *page, const struct segment *segment, const char *input);
const char *size_set_phrase(struct page *page, const struct size_set *set, const char *input);

/* "model.py:4: if n < 16:" on a line of its own, if there is a frame. */
void say_frame(struct page *page, int indent, const tv_frame *frame);
/* Breaks a sentence between words, to fit a terminal. */
void say_wrapped(struct page *page, int indent, const char *sentence);
/* The same, with a marker before its first line. */
void say_item(struct page *page, int indent, const char *marker, const char *sentence);
/* As members of an open object. */
void put_rejection(struct page *page, const struct rejection *rejection);

#endif
