/* For a compiler that lets its users switch validation on with TV_CHECK, TV_CHECK_DIR and
 * TV_CHECK_TIMEOUT. */
#ifndef TV_SESSION_H
#define TV_SESSION_H

#include <tv/check.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tv_session tv_session;

/* What the host should do with a graph. */
typedef enum tv_action { TV_CONTINUE, TV_WARN, TV_STOP } tv_action;

/* Reads the variables. NULL when TV_CHECK is off, so there is nothing to record. */
TV_API tv_session *tv_session_from_environment(void);
TV_API void tv_session_destroy(tv_session *session);
/* Writes the graph's dump and, unless TV_CHECK is `record`, checks it in this process. With
 * TV_WARN and TV_STOP, `*message` is the text to show, or NULL if memory ran out. A fault of the
 * checker's own is never more than TV_WARN. A bad variable gets one warning. */
TV_API tv_action tv_session_submit(tv_session *session, const tv_graph *graph, char **message);

#ifdef __cplusplus
}
#endif

#endif
