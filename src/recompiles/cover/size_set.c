/* A window of values is evaluated one by one and read as runs. A pattern that lasts to the end of
 * the window is followed by the solver to the first value that breaks it. */
#include "recompiles/cover/size_set.h"

#include <stdlib.h>

enum { WINDOW = 65536, MAX_SEGMENTS = 64, MAX_RUNS_PER_PERIOD = 16, LEAST_PERIODS = 3 };

struct survey {
    struct space *space;
    formula_id formula;
    uint32_t axis;
    struct span *box;
    int64_t *point;
    span_list runs;
    struct size_set set;
};

static int64_t remainder_of(int64_t value, int64_t modulus) {
    return (value % modulus + modulus) % modulus;
}

bool segment_has(const struct segment *segment, int64_t value) {
    int64_t residue = remainder_of(value, segment->modulus);
    bool has_residue = segment->modulus == 1;
    for (uint32_t i = 0; i < segment->residues.count; i++)
        has_residue |=
            segment->residues.items[i].low <= residue && residue <= segment->residues.items[i].high;
    return has_residue && segment->span.low <= value && value <= segment->span.high;
}

/* Returns the window's end, which is sooner if time runs out. */
static int64_t find_runs(struct survey *s, struct span window) {
    enum { CLOCK_INTERVAL = 512 };
    uint32_t tried = 0;
    s->runs.count = 0;
    struct leaps leaps = {s->formula, .axis = s->axis};
    for (int64_t value = window.low; value <= window.high;
         value = space_leap(s->space, &leaps, value + 1)) {
        if (++tried % CLOCK_INTERVAL == 0 && !analysis_has_time(s->space->analysis))
            return value - 1;
        s->point[s->axis] = value;
        space_move_to(s->space, s->point);
        enum truth truth = space_evaluate(s->space, s->formula);
        s->set.is_partial |= truth == TRUTH_UNKNOWN;
        if (truth != TRUTH_TRUE)
            continue;
        if (s->runs.count && s->runs.items[s->runs.count - 1].high == value - 1)
            s->runs.items[s->runs.count - 1].high = value;
        else
            VEC_PUSH(s->space->analysis->arena, s->runs, (struct span){value, value});
    }
    return window.high;
}

/* How many runs repeat with this many to a period. The first and the last may be cut short. */
static uint32_t repeating_runs(const struct span *runs, uint32_t count, uint32_t period) {
    if (period >= count)
        return 0;
    int64_t shift = runs[period].high - runs[0].high;
    if (runs[0].low < runs[period].low - shift)
        return 0;
    uint32_t end = period + 1;
    for (; end < count && runs[end].low == runs[end - period].low + shift; end++)
        if (runs[end].high != runs[end - period].high + shift)
            return end + (runs[end].high < runs[end - period].high + shift);
    return end;
}

static int by_low(const void *a, const void *b) {
    int64_t first = ((const struct span *)a)->low, second = ((const struct span *)b)->low;
    return (first > second) - (first < second);
}

/* The segment that starts at run `*next`, which moves past it. */
static struct segment take_segment(struct survey *s, uint32_t *next) {
    struct arena *arena = s->space->analysis->arena;
    const struct span *runs = s->runs.items + *next;
    uint32_t taken = 1, best_period = 0;
    for (uint32_t period = 1; period <= MAX_RUNS_PER_PERIOD; period++) {
        uint32_t count = repeating_runs(runs, s->runs.count - *next, period);
        if (count >= LEAST_PERIODS * period && count > taken) {
            taken = count;
            best_period = period;
        }
    }
    *next += taken;
    struct segment segment = {{runs[0].low, runs[taken - 1].high}, .modulus = 1};
    if (!best_period)
        return segment;
    int64_t modulus = segment.modulus = runs[best_period].high - runs[0].high;
    for (uint32_t i = 1; i <= best_period; i++) {
        struct span residues = {remainder_of(runs[i].low, modulus),
                                remainder_of(runs[i].high, modulus)};
        if (residues.low > residues.high) {
            VEC_PUSH(arena, segment.residues, (struct span){residues.low, modulus - 1});
            residues.low = 0;
        }
        VEC_PUSH(arena, segment.residues, residues);
    }
    qsort(segment.residues.items, segment.residues.count, sizeof(struct span), by_low);
    return segment;
}

static formula_id pattern_of(struct survey *s, const struct segment *segment) {
    struct term_table *terms = s->space->terms;
    term_id input = term_input(terms, s->space->axes.items[s->axis].input, VALUE_INT);
    term_id modulus = term_constant(terms, value_int(int_small(segment->modulus)));
    term_id residue = term_make(terms, OP_MOD, input, modulus, 0);
    formula_id any = segment->modulus == 1 ? FORMULA_TRUE : FORMULA_FALSE;
    for (uint32_t i = 0; i < segment->residues.count; i++) {
        term_id low = term_constant(terms, value_int(int_small(segment->residues.items[i].low)));
        term_id high = term_constant(terms, value_int(int_small(segment->residues.items[i].high)));
        term_id within = term_make(terms, OP_AND, term_make(terms, OP_LE, low, residue, 0),
                                   term_make(terms, OP_LE, residue, high, 0), 0);
        any = formula_or(s->space, any, formula_holds(s->space, within));
    }
    return any;
}

static enum answer find_from(struct survey *s, formula_id formula, int64_t low, int64_t high) {
    s->box[s->axis] = (struct span){low, high};
    return space_find_first(s->space, formula, s->box, s->point);
}

/* Lengthens the segment for as far as its pattern is proved to hold. */
static void extend(struct survey *s, struct segment *segment) {
    struct space *space = s->space;
    formula_id pattern = pattern_of(s, segment);
    formula_id lacking = formula_and(space, pattern, formula_not(space, s->formula));
    formula_id extra = formula_and(space, formula_not(space, pattern), s->formula);
    formula_id breaks = formula_or(space, lacking, extra);
    int64_t from = segment->span.high + 1, end = space->axes.items[s->axis].span.high;
    enum answer answer;
    /* Asked again below each break, since only "none" is a proof. */
    while ((answer = find_from(s, breaks, from, end)) == ANSWER_FOUND &&
           analysis_has_time(space->analysis))
        end = s->point[s->axis] - 1;
    if (answer != ANSWER_NONE)
        return;
    segment->span.high = end;
    while (!segment_has(segment, segment->span.high))
        segment->span.high--;
}

/* Returns the first value that is still to be looked at. */
static int64_t survey_window(struct survey *s, int64_t low, int64_t end) {
    struct span window = {low, end - low < WINDOW ? end : low + WINDOW - 1};
    window.high = find_runs(s, window);
    for (uint32_t next = 0; next < s->runs.count;) {
        bool is_late = window.high < end && s->runs.items[next].low > low + WINDOW / 2;
        if (is_late || s->set.segments.count == MAX_SEGMENTS)
            return s->runs.items[next].low;
        struct segment segment = take_segment(s, &next);
        if (next == s->runs.count && window.high < end)
            extend(s, &segment);
        VEC_PUSH(s->space->analysis->arena, s->set.segments, segment);
        if (segment.span.high > window.high)
            return segment.span.high + 1;
    }
    return window.high + 1;
}

struct size_set size_set_of(struct space *space, formula_id formula, uint32_t axis) {
    struct survey s = {space, formula, axis, space_whole_box(space),
                       .point = space_new_point(space)};
    struct span whole = space->axes.items[axis].span;
    if (formula == FORMULA_TRUE) {
        VEC_PUSH(space->analysis->arena, s.set.segments, (struct segment){whole, .modulus = 1});
        return s.set;
    }
    for (uint32_t i = 0; i < space->axes.count; i++)
        s.box[i].high = s.box[i].low;
    for (int64_t next = whole.low; next <= whole.high;) {
        enum answer answer = find_from(&s, formula, next, whole.high);
        if (answer == ANSWER_NONE)
            break;
        if (answer == ANSWER_UNKNOWN || s.set.segments.count == MAX_SEGMENTS ||
            (s.set.segments.count && !analysis_has_time(space->analysis))) {
            s.set.is_partial = true;
            break;
        }
        int64_t first = s.point[axis];
        s.set.is_partial |= find_from(&s, formula, next, first - 1) != ANSWER_NONE;
        next = survey_window(&s, first, whole.high);
    }
    return s.set;
}
