/* The linker's --wrap sends the project's libc calls through wrappers, which count requests in the
 * same way as the worker's models. Calls inside libc are not wrapped, so they are not counted, and
 * the sanitizers keep working. */
#include "emit/circumstances.h"

#include "emit/c_text.h"
#include "support/strings.h"

typedef struct {
  const char *name;
  const char *result;
  const char *parameters;
  const char *body;
} Wrapper;

#define ALLOCATOR(name, result, parameters, arguments)                                             \
  {name, result, parameters, "return twincall_is_failing() ? NULL : __real_" name arguments ";"}
#define OPENER(name, result, parameters, arguments, failure)                                       \
  {name, result, parameters,                                                                       \
   "return twincall_is_failing() ? " failure " : __real_" name arguments ";"}
#define IN_STREAM(name, result, parameters, arguments, is_counted, failure)                        \
  {name, result, parameters,                                                                       \
   "return " is_counted " && stream_fails(f) ? " failure " : __real_" name arguments ";"}
#define IN_DESCRIPTOR(name, parameters, arguments, is_counted)                                     \
  {name, "ssize_t", parameters,                                                                    \
   "return " is_counted " && twincall_is_failing() ? -1 : __real_" name arguments ";"}
#define PRINTER(name, parameters)                                                                  \
  {name, "int", parameters ", const char *format, ...",                                            \
   "va_list list;\nva_start(list, format);\nint done = is_written(fileno(f)) && stream_fails(f) "  \
   "? -1 : __real_vfprintf(f, format, list);\n"                                                    \
   "va_end(list);\nreturn done;"}

static const Wrapper allocators[] = {
    ALLOCATOR("malloc", "void *", "size_t n", "(n)"),
    ALLOCATOR("calloc", "void *", "size_t n, size_t each", "(n, each)"),
    {"realloc", "void *", "void *p, size_t n",
     "return n && twincall_is_failing() ? NULL : __real_realloc(p, n);"},
    ALLOCATOR("reallocarray", "void *", "void *p, size_t n, size_t each", "(p, n, each)"),
    ALLOCATOR("aligned_alloc", "void *", "size_t step, size_t n", "(step, n)"),
    ALLOCATOR("strdup", "char *", "const char *s", "(s)"),
    ALLOCATOR("strndup", "char *", "const char *s, size_t n", "(s, n)"),
    OPENER("posix_memalign", "int", "void **p, size_t step, size_t n", "(p, step, n)", "ENOMEM"),
    {0}};

static const Wrapper openers[] = {
    OPENER("fopen", "FILE *", "const char *path, const char *mode", "(path, mode)", "NULL"),
    OPENER("fopen64", "FILE *", "const char *path, const char *mode", "(path, mode)", "NULL"),
    OPENER("tmpfile", "FILE *", "void", "()", "NULL"),
    OPENER("open", "int", "const char *path, int flags, int mode", "(path, flags, mode)", "-1"),
    OPENER("open64", "int", "const char *path, int flags, int mode", "(path, flags, mode)", "-1"),
    OPENER("openat", "int", "int at, const char *path, int flags, int mode",
           "(at, path, flags, mode)", "-1"),
    OPENER("creat", "int", "const char *path, int mode", "(path, mode)", "-1"),
    {0}};

#define IS_FILE "is_written(fileno(f))"

static const Wrapper writers[] = {
    IN_STREAM("fwrite", "size_t", "const void *p, size_t each, size_t n, FILE *f",
              "(p, each, n, f)", "each && n && " IS_FILE, "0"),
    IN_STREAM("fputs", "int", "const char *s, FILE *f", "(s, f)", "*s && " IS_FILE, "EOF"),
    IN_STREAM("fputc", "int", "int c, FILE *f", "(c, f)", IS_FILE, "EOF"),
    IN_STREAM("putc", "int", "int c, FILE *f", "(c, f)", IS_FILE, "EOF"),
    IN_STREAM("vfprintf", "int", "FILE *f, const char *format, va_list list", "(f, format, list)",
              IS_FILE, "-1"),
    PRINTER("fprintf", "FILE *f"),
    PRINTER("__fprintf_chk", "FILE *f, int level"),
    IN_STREAM("fflush", "int", "FILE *f", "(f)", "f && " IS_FILE, "EOF"),
    {"fclose", "int", "FILE *f",
     "int fails = " IS_FILE
     " && twincall_is_failing();\nreturn __real_fclose(f) || fails ? EOF : 0;"},
    IN_DESCRIPTOR("write", "int d, const void *p, size_t n", "(d, p, n)", "n && is_written(d)"),
    IN_DESCRIPTOR("pwrite", "int d, const void *p, size_t n, off_t at", "(d, p, n, at)",
                  "n && is_written(d)"),
    {"fsync", "int", "int d",
     "return is_written(d) && twincall_is_failing() ? -1 : __real_fsync(d);"},
    {"close", "int", "int d",
     "int fails = is_written(d) && twincall_is_failing();\nreturn __real_close(d) || fails ? -1 : "
     "0;"},
    {0}};

static const Wrapper readers[] = {
    IN_STREAM("fread", "size_t", "void *p, size_t each, size_t n, FILE *f", "(p, each, n, f)",
              "each && n && !feof(f)", "0"),
    IN_STREAM("fgets", "char *", "char *s, int n, FILE *f", "(s, n, f)", "n > 1 && !feof(f)",
              "NULL"),
    IN_STREAM("fgetc", "int", "FILE *f", "(f)", "!feof(f)", "EOF"),
    IN_STREAM("getc", "int", "FILE *f", "(f)", "!feof(f)", "EOF"),
    IN_STREAM("getline", "ssize_t", "char **s, size_t *n, FILE *f", "(s, n, f)", "!feof(f)", "-1"),
    {"getchar", "int", "void", "return __wrap_getc(stdin);"},
    IN_DESCRIPTOR("read", "int d, void *p, size_t n", "(d, p, n)", "n"),
    IN_DESCRIPTOR("pread", "int d, void *p, size_t n, off_t at", "(d, p, n, at)", "n"),
    {0}};

static const Wrapper interrupted[] = {
    IN_DESCRIPTOR("read", "int d, void *p, size_t n", "(d, p, n)", "n"),
    IN_DESCRIPTOR("write", "int d, const void *p, size_t n", "(d, p, n)", "n"),
    {0}};

static const Wrapper shortened[] = {
    {"read", "ssize_t", "int d, void *p, size_t n",
     "return __real_read(d, p, n > 1 && twincall_is_failing() ? 1 : n);"},
    {"write", "ssize_t", "int d, const void *p, size_t n",
     "return __real_write(d, p, n > 1 && twincall_is_failing() ? 1 : n);"},
    {0}};

static const char stream_helper[] = "\nstatic int stream_fails(FILE *f) {\n"
                                    "  if (!twincall_is_failing())\n"
                                    "    return 0;\n"
                                    "  f->_flags |= _IO_ERR_SEEN;\n"
                                    "  return 1;\n"
                                    "}\n";

static const char file_helper[] =
    "\nstatic int is_written(int d) {\n"
    "  return d > STDERR_FILENO && (fcntl(d, F_GETFL) & O_ACCMODE) != O_RDONLY;\n"
    "}\n";

typedef struct {
  const char *function; /* what the witness calls to ask for this failure */
  const char *error;
  bool lasts;
  const Wrapper *wrappers;
  const char *helpers[2];
} Failure;

static const Failure failures[] = {
    {"twincall_fail_allocation", "ENOMEM", false, allocators, {NULL}},
    {"twincall_fail_write", "ENOSPC", true, writers, {stream_helper, file_helper}},
    {"twincall_fail_open", "EMFILE", false, openers, {NULL}},
    {"twincall_fail_read", "EIO", true, readers, {stream_helper}},
    {"twincall_fail_callback", NULL, true, (const Wrapper[]){{0}}, {NULL}},
    {"twincall_interrupt", "EINTR", false, interrupted, {NULL}},
    {"twincall_cut_short", NULL, false, shortened, {NULL}},
};

static const char stdin_helper[] =
    "\n/* Adds bytes to what stdin has left. */\n"
    "static void twincall_give_stdin(const char *bytes, size_t size) {\n"
    "  static int is_pipe;\n"
    "  int ends[2];\n"
    "  if (pipe(ends) != 0)\n"
    "    abort();\n"
    "  while (is_pipe && splice(STDIN_FILENO, NULL, ends[1], NULL, 1 << 16, 0) > 0)\n"
    "    continue;\n"
    "  if (write(ends[1], bytes, size) != (ssize_t)size || dup2(ends[0], STDIN_FILENO) < 0)\n"
    "    abort();\n"
    "  close(ends[0]);\n"
    "  close(ends[1]);\n"
    "  is_pipe = 1;\n"
    "}\n";

static const Failure *failure_in(const char *setup) {
  for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
    if (c_text_uses_variable(setup, failures[i].function))
      return &failures[i];
  return NULL;
}

bool circumstances_have_failure(const char *setup) {
  return failure_in(setup) != NULL;
}

static void append_counter(const Failure *failure, GString *code) {
  g_string_append_printf(code,
                         "\n/* The request with this number fails, counted from 1%s. */\n"
                         "static int twincall_failing, twincall_requests, twincall_is_counting;\n"
                         "\nstatic void %s(int number) {\n"
                         "  twincall_failing = number;\n  twincall_is_counting = 1;\n}\n"
                         "\nstatic void twincall_end_failure(void) {\n  twincall_failing = 0;\n}\n"
                         "\nstatic int twincall_is_failing(void) {\n"
                         "  if (!twincall_is_counting || !twincall_failing || ++twincall_requests "
                         "%s twincall_failing)\n"
                         "    return 0;\n",
                         failure->lasts ? ", and so do those after it" : "", failure->function,
                         failure->lasts ? "<" : "!=");
  if (failure->error)
    g_string_append_printf(code, "  errno = %s;\n", failure->error);
  g_string_append(code, "  return 1;\n}\n");
}

static void append_wrapper(const Wrapper *wrapper, const char *linkage, GString *code) {
  const char *space = g_str_has_suffix(wrapper->result, "*") ? "" : " ";
  g_autofree char *body = g_strconcat(wrapper->body, "\n", NULL);
  g_string_append_printf(code,
                         "\n%1$s%2$s%3$s__real_%4$s(%5$s);\n%1$s%2$s%3$s__wrap_%4$s(%5$s) {\n",
                         linkage, wrapper->result, space, wrapper->name, wrapper->parameters);
  c_text_append_block(code, body);
  g_string_append(code, "}\n");
}

void circumstances_append_helpers(const char *setup, bool is_cxx, GString *code) {
  const Failure *failure = failure_in(setup);
  if (c_text_uses_variable(setup, "twincall_give_stdin"))
    g_string_append(code, stdin_helper);
  if (!failure)
    return;
  append_counter(failure, code);
  for (size_t i = 0; i < G_N_ELEMENTS(failure->helpers); i++)
    g_string_append(code, text_or_empty(failure->helpers[i]));
  for (const Wrapper *wrapper = failure->wrappers; wrapper->name; wrapper++)
    append_wrapper(wrapper, is_cxx ? "extern \"C\" " : "", code);
}

/* Without -fno-builtin, the compiler may drop or merge calls such as malloc, and upset the
 * count. */
void circumstances_add_arguments(const char *setup, GPtrArray *arguments) {
  const Failure *failure = failure_in(setup);
  if (!failure || !failure->wrappers->name)
    return;
  GString *option = g_string_new("-Wl");
  for (const Wrapper *wrapper = failure->wrappers; wrapper->name; wrapper++)
    g_string_append_printf(option, ",--wrap=%s", wrapper->name);
  strings_add(arguments, "-fno-builtin");
  g_ptr_array_add(arguments, g_string_free(option, FALSE));
}
