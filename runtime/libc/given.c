#include "given.h"

#include "apart.h"
#include "support/memory.h"

#include <limits.h>

enum { MOST_EXIT_HANDLERS = 32 };

struct process {
  unsigned char *stdin_bytes;
  size_t stdin_size;
  const char *root;
  const char *folder;
  bool expects_exit;
  size_t handler_count;
  tc_code *handlers[MOST_EXIT_HANDLERS];
};

static const struct tc_entry_kind process_kind = {.size = sizeof(struct process)};
static const struct tc_entry_kind variable_kind = {.size = sizeof(char *)};

static struct process *own_process(void) {
  return tc_entry(&process_kind, NULL, 0);
}

void tc_give_stdin(const void *bytes, size_t size) {
  struct process *process = own_process();
  unsigned char *longer = tc_scratch(process->stdin_size + size + 1);
  tc_copy(longer, process->stdin_bytes, process->stdin_size);
  tc_copy(longer + process->stdin_size, bytes, size);
  process->stdin_bytes = longer;
  process->stdin_size += size;
}

size_t tc_read_given_stdin(off_t *taken, void *to, size_t size, int delimiter, bool *has_ended) {
  const struct process *process = own_process();
  size_t done = 0;
  tc_note_reading_of_stdin();
  for (int byte = INT_MIN; done < size && byte != delimiter; done++) {
    *has_ended = (size_t)*taken == process->stdin_size;
    if (*has_ended)
      break;
    byte = ((unsigned char *)to)[done] = process->stdin_bytes[(*taken)++];
  }
  return done;
}

void tc_give_variable(const char *name, const char *value) {
  char **slot = (char **)tc_entry(&variable_kind, name, strlen(name));
  /* As one of libc's results, it is compared by its text if the side keeps the pointer. */
  *slot = value ? strcpy(tc_result_buffer(tc_scratch(1), strlen(value) + 1), value) : NULL;
}

char *const *tc_given_variable(const char *name) {
  return (char *const *)tc_find_entry(&variable_kind, name, strlen(name));
}

void tc_lend_files(const char *root, const char *folder) {
  own_process()->root = root;
  own_process()->folder = folder;
}

const char *tc_lent_path(const char *relative, struct stat *status) {
  const struct process *process = own_process();
  if (!process->root)
    return NULL;
  char path[PATH_MAX];
  for (int length = (int)strlen(process->folder); length >= 0; length--) {
    if (length > 0 && process->folder[length] != '/' && process->folder[length] != '\0')
      continue;
    int size =
        snprintf(path, sizeof path, "%s/%.*s/%s", process->root, length, process->folder, relative);
    if (size < PATH_MAX && stat(path, status) == 0)
      return memcpy(tc_scratch((size_t)size + 1), path, (size_t)size);
  }
  return NULL;
}

bool tc_has_lent_files(void) {
  return own_process()->root != NULL;
}

void tc_expect_exit(void) {
  own_process()->expects_exit = true;
}

int tc_add_exit_handler(void (*handler)(void)) {
  struct process *process = own_process();
  if (!process->expects_exit || process->handler_count == MOST_EXIT_HANDLERS)
    tc_give_up("calls atexit, which twincall cannot see into");
  process->handlers[process->handler_count++] = handler;
  return 0;
}

void tc_run_exit_handlers(void) {
  struct process *process = tc_replaying_apart() ? tc_find_entry(&process_kind, NULL, 0) : NULL;
  while (process && process->handler_count > 0)
    tc_callback(process->handlers[--process->handler_count])();
}
