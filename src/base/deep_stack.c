#include "base/deep_stack.h"

#include <pthread.h>

enum { STACK_BYTES = 256 << 20 };

struct job {
    bool (*task)(void *);
    void *context;
    bool succeeded;
};

static void *run_job(void *argument) {
    struct job *job = argument;
    job->succeeded = job->task(job->context);
    return NULL;
}

bool run_on_deep_stack(bool (*task)(void *context), void *context) {
    struct job job = {task, context, false};
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    if (pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
        pthread_create(&thread, &attributes, run_job, &job) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return job.succeeded;
}
