/* The record of one call: entries found by kind and key, which live in scratch memory.
 *
 * An entry keeps what varies once for each run. A replay may add facts about the state in which
 * the call began, but never changes those of the live run. Whatever allocates returns NULL when
 * there is no comparison, or when it has just been given up.
 *
 * When the sides run apart, each has a record in which it is the last replay, and the live run is
 * one that did nothing. */
#ifndef TWINCALL_LIBC_RECORD_H
#define TWINCALL_LIBC_RECORD_H

#include "models.h"

enum tc_run { TC_AT_START, TC_LIVE_RUN, TC_LAST_REPLAY, TC_EARLIER_REPLAY, TC_RUN_COUNT };

static inline bool tc_replaying(void) {
  return tc_mode() == TC_REPLAY;
}

static inline bool tc_replaying_apart(void) {
  return tc_replaying() && tc_runs_apart();
}

static inline enum tc_run tc_this_run(void) {
  return tc_replaying() ? TC_LAST_REPLAY : TC_LIVE_RUN;
}

struct tc_comparison {
  enum tc_run new_run; /* the old side is always the last replay */
  bool skip_unsteady;
  tc_effect_sink *sink;
  void *context;
  tc_effect_excuse *excuses; /* or NULL */
};

/* Reports a difference in libc's hidden state. */
void tc_report_state(const struct tc_comparison *comparison, const char *path,
                     const char *old_value, const char *new_value);

/* The hooks are optional. They run in the order in which the entries were made, and must cope
 * with an entry that is still all zeros. */
struct tc_entry_kind {
  size_t size;
  void (*rewind)(void *entry);
  void (*compare)(void *entry, const struct tc_comparison *comparison);
  /* Gets the two sides' entries for one key. One of them may be NULL. */
  void (*compare_apart)(const void *old_entry, const void *new_entry,
                        const struct tc_comparison *comparison);
  void (*finish)(void *entry);
};

/* The rewind hook of an entry that is one unsigned count. */
void tc_rewind_count(void *entry);

void *tc_find_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size);

/* As tc_find_entry, but makes a zeroed entry if there is none. */
void *tc_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size);

/* As tc_entry, but two sides that run apart get the same one, until the input ends. It is for what
 * they must agree on. Its compare hook runs between calls. */
void *tc_shared_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size);

/* A hash of bytes that is the same in every process. */
uint64_t tc_hash(uint64_t seed, const void *bytes, size_t size);

/* An entry that cannot be found again, but whose hooks run. */
void *tc_unkeyed_entry(const struct tc_entry_kind *kind);

/* At least size bytes, which the next model may reuse. Growing keeps the contents. */
void *tc_workspace(size_t size);

/* Something asked of the outside world. The source is compared by address. */
struct tc_question {
  const void *source;
  const void *subject;
  int64_t details[3];
};

/* Every answer to one question has the same size. A replay gets the answers in the order in which
 * they were remembered, and then the last one again. Otherwise tc_recall returns false. */
bool tc_recall(const struct tc_question *question, void *answer, size_t size);
void tc_remember(const struct tc_question *question, const void *answer, size_t size);

/* How often this replay has been given the last answer again. */
size_t tc_repeats(const struct tc_question *question);

/* The same for a result that, if negative, comes with errno. */
bool tc_recall_result(const struct tc_question *question, long *result);
long tc_remember_result(const struct tc_question *question, long result);

/* Makes a request that returns -1 if it fails. A replay gets the live side's result, and if there
 * is none evaluates the prediction, which is an errno or 0. */
#define TC_REQUEST(question, real_call, prediction)                                                \
  __extension__({                                                                                  \
    long result_;                                                                                  \
    if (!tc_replaying())                                                                           \
      result_ = tc_remember_result(question, real_call);                                           \
    else if (!tc_recall_result(question, &result_))                                                \
      result_ = tc_result_of(prediction);                                                          \
    (int)result_;                                                                                  \
  })

static inline int tc_result_of(int error) {
  return error ? tc_fail(error) : 0;
}

#endif
