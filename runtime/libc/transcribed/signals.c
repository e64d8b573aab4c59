/* The actions for signals, and the signal mask. */
#include "transcript.h"

#include <signal.h>

/* The kernel uses only the first word of a set. */
static int64_t signals_in(const sigset_t *set) {
  int64_t signals;
  tc_will_read(set, sizeof signals);
  memcpy(&signals, set, sizeof signals);
  return signals;
}

static int model_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  const int64_t request[] = {number, action != NULL, action ? (intptr_t)action->sa_handler : 0,
                             action ? action->sa_flags : 0,
                             action ? signals_in(&action->sa_mask) : 0};
  struct {
    int error;
    struct sigaction previous;
  } *answer = tc_transcribe("sigaction", request, sizeof request, sizeof *answer);
  if (!answer)
    return __twincall_sigaction(number, action, previous);
  if (!tc_replaying())
    answer->error = __twincall_sigaction(number, action, &answer->previous) == 0 ? 0 : errno;
  if (previous && !answer->error)
    tc_deliver(previous, &answer->previous, sizeof *previous);
  return tc_result_of(answer->error);
}

static tc_signal_handler *set_handler(__typeof__(signal) *real, int number,
                                      tc_signal_handler *handler) {
  const int64_t request[] = {(intptr_t)real, number, (intptr_t)handler};
  struct {
    tc_signal_handler *previous;
    int error;
  } *answer = tc_transcribe("signal", request, sizeof request, sizeof *answer);
  if (!answer)
    return real(number, handler);
  if (!tc_replaying()) {
    answer->previous = real(number, handler);
    answer->error = errno;
  } else if (answer->previous == SIG_ERR) {
    errno = answer->error;
  }
  return answer->previous;
}

static tc_signal_handler *model_signal(int number, tc_signal_handler *handler) {
  return set_handler(__twincall_signal, number, handler);
}

static tc_signal_handler *model_sysv_signal(int number, tc_signal_handler *handler) {
  return set_handler(__twincall_sysv_signal, number, handler);
}

/* A handler may read memory whenever its signal is let through. So the sides agree only if they
 * have written the same by each change of the mask. */
static void compare_writes_so_far(void) {
  enum { MOST_LINES_READ = 1 << 22 };
  static const struct tc_entry_kind kind = {.size = sizeof(unsigned), .rewind = tc_rewind_count};
  unsigned *cost = tc_entry(&kind, NULL, 0);
  const int64_t request = 0;
  uint64_t *live =
      cost ? tc_transcribe("sigprocmask or pthread_sigmask", &request, sizeof request, sizeof *live)
           : NULL;
  if (!live)
    return;
  if (*cost > MOST_LINES_READ)
    __twincall_caveat(TC_VOIDS_AGREEMENT, "changes the signal mask too often for what it writes");
  else if (!tc_replaying())
    *live = tc_digest_of_writes(cost);
  else if (*live != tc_digest_of_writes(cost))
    __twincall_caveat(TC_VOIDS_AGREEMENT,
                      "the sides have written different memory when they change the signal mask");
}

/* A handler that runs once its signal is let through may end this call's comparison and begin
 * another, so the answer is written down only afterwards. */
static int model_pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) {
  /* With the site, an effect that moves out of a blocked stretch makes this another request. */
  const int64_t request[] = {set ? how : -1, set ? signals_in(set) : 0, set ? tc_site() : 0};
  struct {
    int error;
    sigset_t previous;
  } answer = {0};
  if (set)
    compare_writes_so_far();
  if (!tc_replaying()) {
    answer.error = pthread_sigmask(how, set, &answer.previous);
    __twincall_signals_changed();
  }
  void *kept =
      tc_transcribe("sigprocmask or pthread_sigmask", request, sizeof request, sizeof answer);
  if (kept)
    memcpy(tc_replaying() ? &answer : kept, tc_replaying() ? kept : &answer, sizeof answer);
  if (previous && !answer.error)
    tc_deliver(previous, &answer.previous, sizeof(int64_t));
  return answer.error;
}

static int model_sigprocmask(int how, const sigset_t *set, sigset_t *previous) {
  return tc_result_of(model_pthread_sigmask(how, set, previous));
}

tc_code *tc_signal_model(tc_code *function) {
#define ROW(real, model) {(tc_code *)(real), (tc_code *)(model)}
  tc_code *const rows[][2] = {ROW(sigaction, model_sigaction), ROW(signal, model_signal),
                              ROW(__sysv_signal, model_sysv_signal),
                              ROW(sigprocmask, model_sigprocmask),
                              ROW(pthread_sigmask, model_pthread_sigmask)};
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    if (rows[i][0] == function)
      return rows[i][1];
  return NULL;
}
