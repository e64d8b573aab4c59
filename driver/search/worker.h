/* One process of the worker program, and the events that it writes. See
 * docs/design/check-protocol.md. */
#ifndef TWINCALL_SEARCH_WORKER_H
#define TWINCALL_SEARCH_WORKER_H

#include "model/evidence.h"
#include "subject/subject.h"
#include "support/process.h"

/* What a replay says beside its findings. The text may be NULL. */
typedef struct {
  bool is_given;
  char *old_fault; /* what ended each side */
  char *new_fault;
  char *misfit;  /* why the program does not fit this build */
  char *witness; /* with `wants_meaning`, the calls that the input stands for in this build */
} ReplayAnswer;

typedef struct {
  Process *process;
  const Configuration *configuration; /* or NULL */
  Progress *progress;                 /* the latest, or NULL */
  ReplayAnswer answer;
  gint64 started;    /* monotonic time */
  gint64 last_heard; /* that, or the time of its latest event */
  int events;        /* a descriptor, read up to the end of `unread` */
  GString *unread;
  bool wrote_nonsense; /* an event could not be read, and may have been a finding */
} Worker;

/* The options, as changes to a worker's environment. */
GPtrArray *worker_environment(const Options *options);

Worker *worker_start_fuzzing(const Subject *subject, const GPtrArray *arguments,
                             const char *proposed, GError **error);

typedef struct {
  const char *program;
  const char *input; /* hexadecimal; it is used if `program` is NULL */
  bool wants_sanitizer_report;
  bool wants_meaning;
} Replay;

Worker *worker_start_replay(const Subject *subject, const Replay *replay, GError **error);

typedef enum { AS_BYTES, AS_PROGRAMS } InputForm;

/* Writes each input of one folder to the other, under the same name. After `seconds` it leaves
 * out the rest. */
bool worker_translate(const Subject *subject, const char *from, const char *to, InputForm form,
                      double seconds, GError **error);

void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/* Reads what is new, and returns a Candidate for each finding among it. */
GPtrArray *worker_read_events(Worker *worker);

/* The same once it has ended. One that is stuck is killed. NULL if the user interrupts it. */
GPtrArray *worker_finish(Worker *worker, const Options *options, GError **error);

/* Whether it has been silent for far longer than any input may take. */
bool worker_is_stuck(const Worker *worker, const Options *options);

/* How it ended, with the telling line of its output if there is one. */
char *worker_describe_end(const Worker *worker);

#endif
