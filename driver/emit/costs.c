#include "emit/costs.h"

#include "support/strings.h"

/* The replacements for libc's functions get their names from __asm__ labels. Defining strchr
 * directly would clash with its overloads in C++. */
static const char step_helpers[] =
    "/* The compiler calls this at each branch. Steps, unlike time, are the same on every run. */\n"
    "static long long steps;\n"
    "#ifdef __clang__\n"
    "#define UNCOUNTED __attribute__((no_sanitize(\"coverage\")))\n"
    "#else\n"
    "#define UNCOUNTED __attribute__((no_sanitize_coverage))\n"
    "#endif\n"
    "FROM_SANITIZER UNCOUNTED void __sanitizer_cov_trace_pc(void) {\n"
    "  steps++;\n"
    "}\n"
    "\n"
    "/* These take the place of libc's, so that each byte is a step too. */\n"
    "#define COUNTED(result, name, ...) \\\n"
    "  result counted_##name(__VA_ARGS__) __asm__(#name); \\\n"
    "  result counted_##name(__VA_ARGS__)\n"
    "COUNTED(size_t, strnlen, const char *text, size_t most) {\n"
    "  size_t length = 0;\n"
    "  while (length < most && text[length])\n"
    "    length++;\n"
    "  return length;\n"
    "}\n"
    "COUNTED(size_t, strlen, const char *text) {\n"
    "  return counted_strnlen(text, (size_t)-1);\n"
    "}\n"
    "COUNTED(const char *, memchr, const char *bytes, int wanted, size_t size) {\n"
    "  for (; size > 0; size--, bytes++)\n"
    "    if (*bytes == (char)wanted)\n"
    "      return bytes;\n"
    "  return NULL;\n"
    "}\n"
    "COUNTED(const char *, strchr, const char *text, int wanted) {\n"
    "  while (*text && *text != (char)wanted)\n"
    "    text++;\n"
    "  return *text == (char)wanted ? text : NULL;\n"
    "}\n"
    "COUNTED(char *, memmove, char *to, const char *from, size_t size) {\n"
    "  for (size_t i = 0; i < size; i++)\n"
    "    to[to < from ? i : size - 1 - i] = from[to < from ? i : size - 1 - i];\n"
    "  return to;\n"
    "}\n"
    "COUNTED(char *, memcpy, char *to, const char *from, size_t size) {\n"
    "  return counted_memmove(to, from, size);\n"
    "}\n"
    "COUNTED(char *, memset, char *to, int byte, size_t size) {\n"
    "  while (size > 0)\n"
    "    to[--size] = (char)byte;\n"
    "  return to;\n"
    "}\n"
    "COUNTED(char *, strncat, char *to, const char *from, size_t most) {\n"
    "  size_t length = counted_strnlen(from, most);\n"
    "  counted_memmove(to + counted_strlen(to), from, length)[length] = 0;\n"
    "  return to;\n"
    "}\n"
    "COUNTED(char *, strcat, char *to, const char *from) {\n"
    "  return counted_strncat(to, from, (size_t)-1);\n"
    "}\n"
    "COUNTED(void *, realloc, char *block, size_t size) {\n"
    "  char *moved = size || !block ? (char *)malloc(size) : NULL;\n"
    "  size_t had = malloc_usable_size(block);\n"
    "  if (moved)\n"
    "    counted_memmove(moved, block, had < size ? had : size);\n"
    "  if (moved || !size)\n"
    "    free(block);\n"
    "  return moved;\n"
    "}\n";

void costs_add_step_check(GPtrArray *checks) {
  static const char *const flags[] = {"-fsanitize-coverage=trace-pc", "-fno-builtin", NULL};
  Check *check = checks_add(checks);
  check->helpers = g_strdup(step_helpers);
  check->flags = flags;
  check->measure = g_strdup("steps");
  check->relation = "<= 10 *";
  check->is_about_whole_input = true;
}

static const char lock_helpers[] =
    "/* These take the place of libc's locks, which one thread can do without. */\n"
    "static int locks_held;\n"
    "static int locking; /* 1 for each lock taken for reading, and 2 for each other */\n"
    "static int locks_used, both_orders;\n"
    "static void note_lock(void *lock) {\n"
    "  static void *known[64];\n"
    "  static char came_after[64][64];\n"
    "  static int first;\n"
    "  int own = 0;\n"
    "  while (own < locks_used && own < 63 && known[own] != lock)\n"
    "    own++;\n"
    "  locks_used += own == locks_used;\n"
    "  known[own] = lock;\n"
    "  first = locks_held ? first : own;\n"
    "  came_after[own][first] = own != first;\n"
    "  both_orders |= came_after[first][own];\n"
    "}\n"
    "#define COUNTED(name, held, weight) \\\n"
    "  int counted_##name(void *lock) __asm__(#name); \\\n"
    "  int counted_##name(void *lock) { \\\n"
    "    if (held > 0) \\\n"
    "      note_lock(lock); \\\n"
    "    locks_held += held; \\\n"
    "    locking += weight; \\\n"
    "    return !lock; \\\n"
    "  }\n"
    "#define LOCK(name) COUNTED(name##_lock, 1, 2) COUNTED(name##_trylock, 1, 2) "
    "COUNTED(name##_unlock, -1, 0)\n"
    "LOCK(pthread_mutex)\n"
    "LOCK(pthread_spin)\n"
    "LOCK(mtx)\n"
    "COUNTED(pthread_rwlock_rdlock, 1, 1)\n"
    "COUNTED(pthread_rwlock_tryrdlock, 1, 1)\n"
    "COUNTED(pthread_rwlock_wrlock, 1, 2)\n"
    "COUNTED(pthread_rwlock_trywrlock, 1, 2)\n"
    "COUNTED(pthread_rwlock_unlock, -1, 0)\n";

static Check *add_lock_check(GPtrArray *checks, const char *measure, const char *relation) {
  Check *check = checks_add(checks);
  check->helpers = g_strdup(lock_helpers);
  check->measure = g_strdup(measure);
  check->relation = relation;
  return check;
}

void costs_add_held_lock_check(GPtrArray *checks) {
  add_lock_check(checks, "locks_held", "==");
}

/* Makes the last call from two threads at once, so that ThreadSanitizer fails the test on a
 * race. */
static void add_second_thread(GPtrArray *checks, const Finding *finding) {
  static const char *const flags[] = {"-g", "-fsanitize=thread", "-pthread", NULL};
  g_autoptr(GPtrArray) arguments = strings_new();
  GString *helpers = g_string_new("/* Another thread makes the last call too. */\n");
  GString *before = g_string_new(NULL);
  FOR_EACH (const Parameter *, parameter, finding->seen.call->parameters) {
    g_autofree char *own = *parameter->name ? g_strdup(parameter->name)
                                            : g_strdup_printf("argument%u", parameter_index);
    g_autofree char *name = g_strconcat("shared_", own, NULL);
    g_string_append_printf(helpers, "static const void *%s;\n", name);
    g_string_append_printf(before, "%s = &%s;\n", name, own);
    strings_add_printf(arguments, "*(__typeof__(%s) *)%s", parameter->type, name);
  }
  g_autofree char *list = strings_join(arguments, ", ");
  g_string_append_printf(
      helpers, "\nstatic void *call_too(void *unused) {\n  %s(%s);\n  return unused;\n}\n",
      finding->seen.target, list);
  g_string_append(
      before, "pthread_t other_thread;\npthread_create(&other_thread, NULL, call_too, NULL);\n");
  Check *check = checks_add(checks);
  check->helpers = g_string_free(helpers, FALSE);
  check->before = g_string_free(before, FALSE);
  check->after = g_strdup("pthread_join(other_thread, NULL);\n");
  check->flags = flags;
  check->reads_parameters = true;
}

/* Two calls that only read do not race, even without their lock. So further checks compare how the
 * call uses locks with the old side. */
void costs_add_race_checks(GPtrArray *checks, const Finding *finding) {
  if (finding->seen.call->expression)
    add_second_thread(checks, finding);
  add_lock_check(checks, "locking", ">=")->before = g_strdup("locking = 0;\n");
  add_lock_check(checks, "both_orders", "==");
  add_lock_check(checks, "locks_used", "<=");
}
