/* One process of the worker program, and the events that it writes. See docs/check-protocol.md. */
#ifndef TWINCALL_SEARCH_WORKER_H
#define TWINCALL_SEARCH_WORKER_H

#include "subject.h"
#include "support/process.h"

typedef struct {
  Process *process;
  const Configuration *configuration; /* or NULL */
  json_t *progress;                   /* the latest such event, or NULL */
  json_t *answer;                     /* its `outcome` or `encoded` event, or NULL */
  gint64 last_heard;                  /* monotonic time of its start or latest event */
  int events;                         /* a descriptor, read up to the end of `unread` */
  GString *unread;
  bool wrote_nonsense; /* an event could not be read, and may have been a finding */
} Worker;

/* The options, as changes to a worker's environment. */
GPtrArray *worker_environment(const Options *options);

Worker *worker_start_fuzzing(const Subject *subject, const GPtrArray *arguments, GError **error);

/* `input` is hexadecimal. */
Worker *worker_start_replay(const Subject *subject, const char *input, bool wants_sanitizer_report,
                            GError **error);

/* `lines` are proposed calls, as docs/check-protocol.md spells them. */
Worker *worker_start_encoding(const Subject *subject, const char *lines, GError **error);

void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/* Reads what is new, and returns the findings among it. */
json_t *worker_read_events(Worker *worker);

/* The same once it has ended. One that is stuck is killed. NULL if the user interrupts. */
json_t *worker_finish(Worker *worker, const Options *options, GError **error);

/* Whether it has been silent for far longer than any input may take. */
bool worker_is_stuck(const Worker *worker, const Options *options);

/* How it ended, with the telling line of its output if there is one. */
char *worker_describe_end(const Worker *worker);

#endif
