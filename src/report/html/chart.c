/* A row for each graph, showing the sizes that it accepts, and one for the sizes that none does. */
#include "report/html/html.h"

#include <math.h>

enum { WIDTH = 1000, LEFT = 90, RIGHT = 280, ROW = 20, LABEL_BYTES = 44 };

/* Most of what happens is at small sizes, so the scale is logarithmic. */
static double position(const struct chart *chart, double size) {
    double start = log2((double)chart->span.low + 1), end = log2((double)chart->span.high + 2);
    return LEFT + (WIDTH - LEFT - RIGHT) * (log2(size + 1) - start) / (end - start);
}

static void write_bar(struct page *page, const struct chart *chart, const char *style, uint32_t top,
                      struct span span) {
    double left = position(chart, (double)span.low);
    markup(page, "<rect class='%s' x='%.1f' y='%u' width='%.1f' height='14'/>", style, left,
           top + 3, fmax(position(chart, (double)span.high + 1) - left, 1.5));
}

/* Residues are drawn one by one while they can be told apart, and from there as a paler bar. */
static void write_segment(struct page *page, const struct chart *chart, const char *style,
                          uint32_t top, const struct segment *segment) {
    const double least_period = 5;
    int64_t modulus = segment->modulus, base = segment->span.low - segment->span.low % modulus;
    for (; modulus > 1 && base <= segment->span.high; base += modulus) {
        if (position(chart, (double)(base + modulus)) - position(chart, (double)base) <
            least_period)
            break;
        for (uint32_t i = 0; i < segment->residues.count; i++) {
            struct span span = {base + segment->residues.items[i].low,
                                base + segment->residues.items[i].high};
            span.low = span.low > segment->span.low ? span.low : segment->span.low;
            span.high = span.high < segment->span.high ? span.high : segment->span.high;
            if (span.low <= span.high)
                write_bar(page, chart, style, top, span);
        }
    }
    if (base <= segment->span.high)
        write_bar(
            page, chart, modulus > 1 ? phrase(page, "%s some", style) : style, top,
            (struct span){base > segment->span.low ? base : segment->span.low, segment->span.high});
}

static void write_row(struct page *page, const struct chart *chart, uint32_t row, const char *name,
                      const char *style, const struct size_set *set) {
    const char *sizes = size_set_phrase(page, set, "n");
    markup(page, "<g><title>%s: %s</title><text x='%d' y='%u' text-anchor='end'>%s</text>",
           escaped(page, name), sizes, LEFT - 8, row * ROW + 14, escaped(page, name));
    write_bar(page, chart, "track", row * ROW, chart->span);
    for (uint32_t i = 0; i < set->segments.count; i++)
        write_segment(page, chart, style, row * ROW, &set->segments.items[i]);
    markup(page, "<text x='%d' y='%u'>%.*s%s</text></g>", WIDTH - RIGHT + 10, row * ROW + 14,
           LABEL_BYTES, sizes, strlen(sizes) > LABEL_BYTES ? "..." : "");
}

static const char *followers_markup(struct page *page, const struct chart *chart) {
    uint32_t count = chart->followers.count;
    if (!count)
        return "";
    return phrase(page, ", with <code>%s</code>%s moving along",
                  escaped(page, variable_phrase(page, chart->followers.items[0])),
                  count > 1 ? phrase(page, " and %u more", count - 1) : "");
}

void write_chart(struct page *page, const struct chart *chart, bool names_call) {
    uint32_t rows = chart->rows.count + 1;
    markup(page,
           "<figure class='sizes'><figcaption>Accepted values of n = <code>%s</code>%s, the other "
           "inputs as traced%s</figcaption>",
           escaped(page, variable_phrase(page, chart->input)), followers_markup(page, chart),
           names_call ? phrase(page, " for graph %s", escaped(page, chart->traced->label)) : "");
    markup(page, "<svg viewBox='0 0 %d %u' role='img' aria-label='Accepted sizes'>", WIDTH,
           (rows + 1) * ROW);
    for (uint32_t i = 0; i < chart->rows.count; i++)
        write_row(page, chart, i, phrase(page, "graph %s", chart->rows.items[i].compile->label),
                  "accepted", &chart->rows.items[i].accepted);
    write_row(page, chart, rows - 1, "gaps", "gap", &chart->gaps);
    const double digit_width = 8;
    double free_from = 0;
    for (int64_t size = chart->span.low; size <= chart->span.high; size = size ? 2 * size : 1) {
        const char *label = phrase(page, "%lld", (long long)size);
        double x = (position(chart, (double)size) + position(chart, (double)size + 1)) / 2;
        double half = digit_width * (double)(strlen(label) + 1) / 2;
        if (x - half < free_from)
            continue;
        free_from = x + half;
        markup(page, "<text x='%.1f' y='%u' text-anchor='middle'>%s</text>", x, rows * ROW + 12,
               label);
    }
    markup(page, "</svg></figure>\n");
}
