/* Questions about the process and the machine. No model changes the answers, so both sides ask. */
#include "apart.h"
#include "core/hooks.h"
#include "given.h"

#include <limits.h>

enum { MADE_UP_PARENT = 4241, MADE_UP_PROCESS };

pid_t tc_model_getpid(void) {
  return tc_replaying_apart() ? MADE_UP_PROCESS : getpid();
}

pid_t tc_model_gettid(void) {
  return tc_replaying_apart() ? MADE_UP_PROCESS : gettid();
}

pid_t tc_model_getppid(void) {
  return tc_replaying_apart() ? MADE_UP_PARENT : getppid();
}

static char *look_up(char *(*function)(const char *), const char *name) {
  tc_will_read_string(name, SIZE_MAX);
  char *const *given = tc_replaying_apart() ? tc_given_variable(name) : NULL;
  char *value = given ? *given : function(name);
  if (!value && tc_replaying_apart())
    tc_note_unset_variable(name);
  if (!value)
    tc_note_idle_lookup("the variable", name);
  return value;
}

char *tc_model_getenv(const char *name) {
  return look_up(getenv, name);
}

char *tc_model_secure_getenv(const char *name) {
  return look_up(secure_getenv, name);
}

/* Free memory, for one, changes by itself. */
long tc_model_sysconf(int name) {
  if (name == _SC_AVPHYS_PAGES && tc_replaying_apart())
    return sysconf(_SC_PHYS_PAGES) / 2;
  struct tc_question question = {.source = __func__, .details = {name}};
  long result;
  if (tc_recall_result(&question, &result))
    return result;
  return tc_remember_result(&question, sysconf(name));
}

char *tc_model_getcwd(char *to, size_t size) {
  char path[PATH_MAX] = TC_FOLDER;
  int saved_errno = errno;
  if (!tc_replaying_apart() && !getcwd(path, sizeof path)) {
    errno = saved_errno;
    tc_give_up("calls getcwd in a directory that has no usable name");
    return getcwd(to, size);
  }
  size_t needed = strlen(path) + 1;
  if (!to && size == 0)
    size = needed;
  if (size < needed) {
    errno = size == 0 ? EINVAL : ERANGE;
    return NULL;
  }
  to = to ? to : tc_allocate(TC_MALLOC, size, 0);
  if (to)
    tc_deliver(to, path, needed);
  return to;
}

char *tc_model___getcwd_chk(char *to, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_getcwd(to, size);
}

int tc_model_gethostname(char *to, size_t size) {
  struct utsname names;
  if (uname(&names) == 0)
    tc_will_write(to, tc_smaller(strlen(names.nodename) + 1, size));
  return gethostname(to, size);
}

int tc_model___gethostname_chk(char *to, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_gethostname(to, size);
}

int tc_model_uname(struct utsname *names) {
  tc_will_write(names, sizeof *names);
  return uname(names);
}

int tc_model_getrlimit(__rlimit_resource_t resource, struct rlimit *result) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0)
    return -1;
  tc_deliver(result, &limit, sizeof limit);
  return 0;
}

char *tc_model_setlocale(int category, const char *locale) {
  char *current = setlocale(category, NULL);
  if (!locale)
    return current;
  tc_will_read_string(locale, SIZE_MAX);
  if (current && strcmp(current, locale) == 0)
    return current;
  if (tc_replaying_apart())
    return tc_hooks.libraries->set_locale(category, locale);
  tc_give_up("calls setlocale to change the locale of the process");
  return setlocale(category, locale);
}
