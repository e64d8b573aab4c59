/* One process of the worker program, and the events that it writes. See
 * docs/design/check-protocol.md. */
#ifndef TWINCALL_SEARCH_WORKER_H
#define TWINCALL_SEARCH_WORKER_H

#include "subject/subject.h"
#include "support/process.h"

typedef struct {
  Process *process;
  const Configuration *configuration; /* or NULL */
  json_t *progress;                   /* the latest such event, or NULL */
  json_t *answer;                     /* its `outcome` and `meaning` events, joined, or NULL */
  gint64 last_heard;                  /* monotonic time of its start or latest event */
  int events;                         /* a descriptor, read up to the end of `unread` */
  GString *unread;
  bool wrote_nonsense; /* an event could not be read, and may have been a finding */
} Worker;

/* The options, as changes to a worker's environment. */
GPtrArray *worker_environment(const Options *options);

Worker *worker_start_fuzzing(const Subject *subject, const GPtrArray *arguments, GError **error);

typedef struct {
  const char *program; /* or NULL, and then */
  const char *input;   /* hexadecimal */
  bool wants_sanitizer_report;
  bool
      wants_meaning; /* the answer's `witness`: the calls that the input stands for in this build */
} Replay;

Worker *worker_start_replay(const Subject *subject, const Replay *replay, GError **error);

typedef enum { AS_BYTES, AS_PROGRAMS } InputForm;

/* Writes each input of one folder to the other, under the same name. */
bool worker_translate(const Subject *subject, const char *from, const char *to, InputForm form,
                      GError **error);

void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/* Reads what is new, and returns the findings among it. */
json_t *worker_read_events(Worker *worker);

/* The same once it has ended. One that is stuck is killed. NULL if the user interrupts it. */
json_t *worker_finish(Worker *worker, const Options *options, GError **error);

/* Whether it has been silent for far longer than any input may take. */
bool worker_is_stuck(const Worker *worker, const Options *options);

/* How it ended, with the telling line of its output if there is one. */
char *worker_describe_end(const Worker *worker);

#endif
