/* A script is a random run of calls, fixed by its seed. Built with -DREAL it prints what each call
 * gives. Otherwise it holds each call against that, and describes the first one that differs. */
#include "sides.h"

#include <limits.h>

struct script {
  unsigned long long random;
  unsigned seed, step;
  const long *expected;
  char mismatch[160];
};

static unsigned pick(struct script *script, unsigned bound) {
  script->random = script->random * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(script->random >> 33) % bound;
}

#define ONE_OF(type, ...)                                                                          \
  (((type[]){__VA_ARGS__})[pick(script, sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static long note(struct script *script, const char *call, long result) {
  int error = errno;
#ifdef REAL
  printf("%ldL,%d, // %u.%u %s\n", result | (result == LONG_MIN), error, script->seed, script->step,
         call);
#else
  const long *real = script->expected + 2 * script->step;
  if (!*script->mismatch && (real[0] != (result | (result == LONG_MIN)) || real[1] != error))
    snprintf(script->mismatch, sizeof script->mismatch, "%u.%u: %ld/%d, not %ld/%d: %s",
             script->seed, script->step, result, error, real[0], (int)real[1], call);
#endif
  script->step++;
  return result;
}

/* Notes a call's result and errno. */
#define NOTE(...) (errno = 0, note(script, #__VA_ARGS__, (long)(__VA_ARGS__)))

static long hash(const void *bytes, long size) {
  unsigned sum = 0;
  for (long i = 0; i < size; i++)
    sum = sum * 31 + ((const unsigned char *)bytes)[i];
  return sum;
}

enum { LONGEST_TEXT = 4200 }; /* more than a stream's buffer */

static size_t make_text(struct script *script, char *to) {
  size_t size = pick(script, 40) ? pick(script, 12) : LONGEST_TEXT;
  for (size_t i = 0; i < size; i++)
    to[i] = "ab 12-\n\xff"[pick(script, 8)];
  to[size] = '\0';
  return size;
}

/* Joins up to `most` of the words, which end with NULL. */
static void make_phrase(struct script *script, char *to, unsigned most, const char *const *words) {
  unsigned count = 0;
  while (words[count])
    count++;
  *to = '\0';
  for (unsigned left = pick(script, most + 1); left > 0; left--)
    strcat(to, words[pick(script, count)]);
}

static void note_file(struct script *script, const char *path) {
  char bytes[512];
  int descriptor = open(path, O_RDONLY);
  for (long size; descriptor >= 0 && (size = NOTE(read(descriptor, bytes, sizeof bytes))) > 0;)
    NOTE(hash(bytes, size));
  NOTE(close(descriptor));
  NOTE(unlink(path));
}
