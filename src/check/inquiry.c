#include "check/inquiry.h"

#include "base/clock.h"

#include <math.h>

bool inquiry_has_time(struct inquiry *inquiry) {
    inquiry->out_of_time |= clock_seconds() >= inquiry->deadline;
    return !inquiry->out_of_time;
}

enum answer inquiry_ask(struct inquiry *inquiry, struct query query, unsigned effort,
                        unsigned attempt) {
    if (!inquiry_has_time(inquiry))
        return ANSWER_UNKNOWN;
    inquiry->before_query(inquiry->context);
    double seconds = fmin(inquiry->query_seconds, inquiry->deadline - clock_seconds());
    enum answer answer = solver_search(&inquiry->solver, query,
                                       (struct budget){effort, seconds, .attempt = attempt});
    inquiry_has_time(inquiry);
    return answer;
}
