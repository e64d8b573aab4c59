/* Linked into a program that holds many mutants: chooses one, and limits what it may use. */
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>

enum { MOST_OUTPUT = 64 << 20 };

long chosen_mutant;

static long setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void choose(void) {
  chosen_mutant = setting("MUTANT");
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = setting("MICROSECONDS")}, NULL);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_OUTPUT, MOST_OUTPUT});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
