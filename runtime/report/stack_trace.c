/* Turns return addresses into functions and lines, with llvm-symbolizer as the sanitizers do. */
#include "stack_trace.h"

#include "support/memory.h"
#include "support/options.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUERY_BYTES = 64 << 10, ANSWER_BYTES = 128 << 10, CHILD_STACK = 64 << 10 };

struct request {
  _Alignas(16) char child_stack[CHILD_STACK];
  char query[QUERY_BYTES];
  char answer[ANSWER_BYTES];
  char program[PATH_MAX];
  int input;
  int output;
};

static const struct link_map *object_of(const void *address) {
  Dl_info info;
  struct link_map *object = NULL;
  return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* The program must not notice our child, so it is cloned without SIGCHLD, which also hides it from
 * wait(). An exec would undo that, so the child forks another that runs the symbolizer. */
static int run_symbolizer(void *data) {
  const struct request *request = data;
  const struct {
    void *fields[4];
  } default_action = {0};
  syscall(SYS_rt_sigaction, SIGCHLD, &default_action, NULL, sizeof(uint64_t));
  long child = syscall(SYS_fork);
  if (child == 0) {
    int input = (int)syscall(SYS_fcntl, request->input, F_DUPFD, STDERR_FILENO + 1);
    int output = (int)syscall(SYS_fcntl, request->output, F_DUPFD, STDERR_FILENO + 1);
    syscall(SYS_dup2, input, STDIN_FILENO);
    syscall(SYS_dup2, output, STDOUT_FILENO);
    syscall(SYS_close, STDERR_FILENO);
    syscall(SYS_execve, TWINCALL_SYMBOLIZER,
            (const char *[]){TWINCALL_SYMBOLIZER, "--output-style=LLVM", "--functions=short",
                             "--relativenames", NULL},
            (const char *[]){NULL});
  } else if (child > 0) {
    syscall(SYS_wait4, child, NULL, 0, NULL);
  }
  syscall(SYS_exit, 0);
  return 0;
}

static void ask(struct request *request, const struct tc_text *query) {
  request->input = memfd_create("twincall", MFD_CLOEXEC);
  request->output = memfd_create("twincall", MFD_CLOEXEC);
  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  if (request->input >= 0 && request->output >= 0 && tc_text_write(query, request->input) == 0 &&
      lseek(request->input, 0, SEEK_SET) == 0) {
    int child = clone(run_symbolizer, request->child_stack + CHILD_STACK, 0, request);
    if (child > 0 && waitpid(child, NULL, __WCLONE) == child &&
        pread(request->output, request->answer, ANSWER_BYTES - 1, 0) < 0)
      request->answer[0] = '\0';
  }
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  close(request->input);
  close(request->output);
}

static const char *path_of(const struct request *request, const struct link_map *object) {
  return *object->l_name ? object->l_name : request->program;
}

/* An answer is pairs of lines, a function and "file:line:column", and ends with an empty line. */
static const char *next_place(const char *answer, struct tc_place *place) {
  const char *location = strchr(answer, '\n');
  const char *end = location ? strchr(location + 1, '\n') : NULL;
  if (!end || location == answer)
    return NULL;
  const char *column = memrchr(location, ':', end - location);
  const char *line = column ? memrchr(location, ':', column - location) : NULL;
  struct tc_text function = tc_text_in(place->function, sizeof place->function);
  tc_print(&function, "%.*s", (int)(location - answer), answer);
  if (line && location[1] != '?') {
    struct tc_text file = tc_text_in(place->file, sizeof place->file);
    tc_print(&file, "%.*s", (int)(line - location - 1), location + 1);
    place->line = strtoul(line + 1, NULL, 10);
  }
  return end + 1;
}

/* libc's debug information takes longer to read than all else, and says nothing about a patch. */
static bool is_worth_asking(const struct link_map *object) {
  return object && object != object_of(gnu_get_libc_version());
}

/* Returns the first frame to show and sets *end. From the innermost, a trace has frames of the
 * runtime, of the side, of the runtime again, and of the callers. */
static int select_frames(const struct tc_trace *trace, bool within_call, int *end) {
  const struct link_map *runtime = object_of(tc_trace_capture);
  const struct link_map *libc = object_of(gnu_get_libc_version());
  int first = 0;
  for (int i = 0; !within_call && i < trace->depth; i++)
    if (object_of(trace->frames[i]) == runtime)
      first = i + 1;
  while (first < trace->depth &&
         (object_of(trace->frames[first]) == runtime || object_of(trace->frames[first]) == libc))
    first++;
  *end = trace->depth;
  for (int i = first; within_call && i < trace->depth; i++)
    if (object_of(trace->frames[i]) == runtime) {
      *end = i;
      break;
    }
  return first;
}

static void visit_frame(const struct request *request, const char **answer, const void *address,
                        tc_frame_visitor *visit, void *context) {
  const struct link_map *object = object_of(address);
  if (!object)
    return;
  struct tc_place unknown = {.function = "??"};
  struct tc_text text = tc_text_in(unknown.file, sizeof unknown.file);
  tc_print(&text, "(%s+%#lx)", path_of(request, object), (uintptr_t)address - object->l_addr);
  if (!**answer || !is_worth_asking(object)) {
    visit(&unknown, context);
    return;
  }
  struct tc_place place = unknown;
  for (const char *rest; (rest = next_place(*answer, &place)); *answer = rest, place = unknown)
    if (strncmp(place.function, "twincall.", strlen("twincall.")) != 0)
      visit(&place, context);
  *answer += **answer == '\n';
}

void tc_trace_resolve(const struct tc_trace *trace, enum tc_frames frames, tc_frame_visitor *visit,
                      void *context) {
  struct request *request = trace->depth ? tc_map_pages(sizeof *request) : NULL;
  if (!request)
    return;
  if (readlink("/proc/self/exe", request->program, sizeof request->program - 1) < 0)
    request->program[0] = '\0';
  int end = trace->depth;
  int first = frames == TC_ALL_FRAMES ? 0 : select_frames(trace, frames == TC_FRAMES_IN_CALL, &end);
  struct tc_text query = tc_text_in(request->query, QUERY_BYTES);
  for (int i = first; i < end; i++) {
    const struct link_map *object = object_of(trace->frames[i]);
    /* A return address lies just after its call, so ask for the byte before; a fault is exact. */
    if (is_worth_asking(object))
      tc_print(&query, "\"%s\" %#lx\n", path_of(request, object),
               (uintptr_t)trace->frames[i] - object->l_addr - (trace->frames[i] != trace->fault));
  }
  if (tc_options.symbolizes && query.length > 0)
    ask(request, &query);
  const char *answer = request->answer;
  for (int i = first; i < end; i++)
    visit_frame(request, &answer, trace->frames[i], visit, context);
  tc_unmap_pages(request, sizeof *request);
}
