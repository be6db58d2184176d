/* A lane for each function, and in it a bar for each compile, coloured by its cause. */
#include "report/html/html.h"

#include <math.h>

enum {
    WIDTH = 1000,
    LEFT = 290,
    RIGHT = 30,
    LANE = 22,
    MAX_LANES = 40,
    TICKS = 5,
    NAME_BYTES = 44
};

struct timeline {
    struct page *page;
    bool timed; /* else compiles are placed by their order */
    double length;
    bool seen[CAUSE_COUNT];
};

static const struct cause_group *group_of(const struct function_causes *causes,
                                          const struct compile *compile) {
    for (uint32_t i = 0; i < causes->groups.count; i++)
        for (uint32_t j = 0; j < causes->groups.items[i].recompiles.count; j++)
            if (causes->groups.items[i].recompiles.items[j].compile == compile)
                return &causes->groups.items[i];
    return NULL;
}

/* Each process has its own clock, which starts at its first compile. */
static double start_of(const struct timeline *t, const struct process *process,
                       const struct compile *compile) {
    if (t->timed)
        return compile->record.start - process->compiles.items[0]->record.start;
    uint32_t index = 0;
    while (process->compiles.items[index] != compile)
        index++;
    return index;
}

static double position(const struct timeline *t, double time) {
    return LEFT + (WIDTH - LEFT - RIGHT) * time / t->length;
}

/* The end of a name is what tells it from others. */
static const char *shortened(struct page *page, const char *name) {
    size_t length = strlen(name), from = length > NAME_BYTES ? length - NAME_BYTES + 3 : 0;
    while ((name[from] & 0xc0) == 0x80)
        from++;
    return phrase(page, "%s%s", from ? "..." : "", name + from);
}

static void write_lane(struct timeline *t, const struct function_causes *causes, const char *name,
                       uint32_t top) {
    struct page *page = t->page;
    const struct function *function = causes->function;
    markup(page, "<text x='%d' y='%u' text-anchor='end'>%s</text>", LEFT - 8, top + 15,
           escaped(page, name));
    for (uint32_t i = 0; i < function->compiles.count; i++) {
        const struct compile *compile = function->compiles.items[i];
        const struct cause_group *group = group_of(causes, compile);
        double start = start_of(t, function->process, compile), left = position(t, start);
        double right = position(t, start + (t->timed ? compile->record.seconds : 1));
        if (group)
            t->seen[group->cause] = true;
        markup(page,
               "<rect class='%s' x='%.1f' y='%u' width='%.1f' height='16' rx='2'>"
               "<title>graph %s: %s%s</title></rect>",
               group ? cause_name(group->cause) : "first", left, top + 3, fmax(right - left - 1, 2),
               escaped(page, compile->label), group ? cause_title(group->cause) : "first compile",
               t->timed ? phrase(page, ", %s", seconds_phrase(page, compile->record.seconds)) : "");
        if (!compile->record.limit)
            continue;
        t->seen[CAUSE_LIMIT] = true;
        markup(page,
               "<rect class='%s' x='%.1f' y='%u' width='3' height='%d'><title>%s</title></rect>",
               cause_name(CAUSE_LIMIT), right + 1, top, LANE, cause_title(CAUSE_LIMIT));
    }
}

static void measure(struct timeline *t, const struct run *run) {
    t->timed = true;
    for (uint32_t i = 0; i < run->compiles.count; i++)
        t->timed &= run->compiles.items[i]->record.start > 0;
    for (uint32_t i = 0; i < run->processes.count; i++) {
        const struct process *process = run->processes.items[i];
        for (uint32_t j = 0; j < process->compiles.count; j++) {
            const struct compile *compile = process->compiles.items[j];
            t->length =
                fmax(t->length,
                     t->timed ? start_of(t, process, compile) + compile->record.seconds : j + 1);
        }
    }
    t->length = t->length > 0 ? t->length : 1;
}

void write_timeline(struct page *page, const struct explanation *e, const char *const *names) {
    struct timeline t = {.page = page};
    measure(&t, e->run);
    uint32_t lanes = e->functions.count < MAX_LANES ? e->functions.count : MAX_LANES;
    markup(page, "<figure id='timeline'><svg viewBox='0 0 %d %u' role='img' aria-label='%s'>",
           WIDTH, (lanes + 1) * LANE, "Compiles over time");
    for (int tick = 0; t.timed && tick <= TICKS; tick++) {
        double time = t.length * tick / TICKS, x = position(&t, time);
        markup(page, "<line x1='%.1f' x2='%.1f' y2='%u'/>", x, x, lanes * LANE + 2);
        markup(page, "<text x='%.1f' y='%u' text-anchor='middle'>%s</text>", x, lanes * LANE + 16,
               tick ? seconds_phrase(page, time) : "0");
    }
    for (uint32_t i = 0; i < lanes; i++) {
        const struct function_causes *causes = &e->functions.items[i];
        uint32_t earlier = 0; /* lanes go in the order in which the functions were first compiled */
        for (uint32_t j = 0; j < lanes; j++)
            earlier += e->functions.items[j].order < causes->order;
        write_lane(&t, causes, shortened(page, names[i]), earlier * LANE);
    }
    markup(page, "</svg>\n<figcaption class='legend'><span><i class='key first'></i>first "
                 "compile</span> ");
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (t.seen[cause])
            markup(page, "<span><i class='key %s'></i>%s</span> ", cause_name(cause),
                   cause_title(cause));
    if (!t.timed)
        markup(page, "<p>Not every compile has its time recorded, so they are drawn in order.</p>");
    if (lanes < e->functions.count)
        markup(page, "<p>These are the %u functions that lost most time.</p>", lanes);
    markup(page, "</figcaption></figure>\n");
}
