#include "support/interrupt.h"

#include <signal.h>
#include <stddef.h>
#include <time.h>

/* timeout(1) signals its child and then the whole group, so signals this close count as one. */
enum { ECHO_MS = 200 };

static volatile sig_atomic_t count;

static void on_interrupt(int signal) {
  (void)signal;
  static long last_ms;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  long now_ms = (now.tv_sec * 1000) + (now.tv_nsec / 1000000);
  if (count == 0 || now_ms - last_ms > ECHO_MS)
    count++;
  last_ms = now_ms;
}

void interrupt_catch(void) {
  struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGPIPE, &action, NULL); /* as in `twincall check | head` */
}

int interrupt_count(void) {
  return count;
}
