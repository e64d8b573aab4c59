/* Formatted output: the text is made in memory, and then written like any other bytes. */
#include "format.h"
#include "libc/files/handle.h"

int tc_model___vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments) {
  struct tc_formatted text;
  if (!tc_format(&text, level, format, arguments))
    return __vfprintf_chk(stream, level, format, arguments);
  size_t size = (size_t)text.length;
  if (size == 0) { /* it still fails on a stream that cannot be written */
    struct tc_handle *handle = tc_stream_handle(stream, "fprintf");
    if (!handle || tc_state(handle)->stream_access == O_RDONLY)
      return handle ? tc_model_fputc('\0', stream)
                    : __vfprintf_chk(stream, level, format, arguments);
  }
  return tc_stream_write(stream, text.bytes, size, "fprintf") == size ? text.length : -1;
}

int tc_model___vdprintf_chk(int descriptor, int level, const char *format, va_list arguments) {
  struct tc_formatted text;
  if (!tc_format(&text, level, format, arguments))
    return __vdprintf_chk(descriptor, level, format, arguments);
  for (ssize_t done = 0, size; done < text.length; done += size) {
    size =
        tc_descriptor_write(descriptor, text.bytes + done, (size_t)(text.length - done), "dprintf");
    if (size < 0)
      return -1;
  }
  return text.length;
}

int tc_model___vprintf_chk(int level, const char *format, va_list arguments) {
  return tc_model___vfprintf_chk(stdout, level, format, arguments);
}

int tc_model_vfprintf(FILE *stream, const char *format, va_list arguments) {
  return tc_model___vfprintf_chk(stream, 0, format, arguments);
}

int tc_model_vprintf(const char *format, va_list arguments) {
  return tc_model___vfprintf_chk(stdout, 0, format, arguments);
}

int tc_model_vdprintf(int descriptor, const char *format, va_list arguments) {
  return tc_model___vdprintf_chk(descriptor, 0, format, arguments);
}

int tc_model_printf(const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vfprintf_chk(stdout, 0, format, arguments));
}

int tc_model_fprintf(FILE *stream, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vfprintf_chk(stream, 0, format, arguments));
}

int tc_model_dprintf(int descriptor, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vdprintf_chk(descriptor, 0, format, arguments));
}

int tc_model___printf_chk(int level, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vfprintf_chk(stdout, level, format, arguments));
}

int tc_model___fprintf_chk(FILE *stream, int level, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vfprintf_chk(stream, level, format, arguments));
}

int tc_model___dprintf_chk(int descriptor, int level, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vdprintf_chk(descriptor, level, format, arguments));
}

void tc_model_perror(const char *prefix) {
  prefix = prefix ? prefix : "";
  tc_will_read_string(prefix, SIZE_MAX);
  tc_model_fprintf(stderr, "%s%s%m\n", prefix, *prefix ? ": " : "");
}

static void complain(const char *format, va_list arguments, bool shows_errno) {
  int error = errno;
  tc_model_fprintf(stderr, "%s: ", program_invocation_short_name);
  errno = error;
  if (format)
    tc_model_vfprintf(stderr, format, arguments);
  errno = error;
  tc_model_fprintf(stderr, shows_errno ? "%s%m\n" : "\n", format ? ": " : "");
}

#define COMPLAINS(warn, err, shows_errno)                                                          \
  void tc_model_v##warn(const char *format, va_list arguments) {                                   \
    complain(format, arguments, shows_errno);                                                      \
  }                                                                                                \
                                                                                                   \
  void tc_model_##warn(const char *format, ...) {                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    complain(format, arguments, shows_errno);                                                      \
    va_end(arguments);                                                                             \
  }                                                                                                \
                                                                                                   \
  void tc_model_v##err(int status, const char *format, va_list arguments) {                        \
    complain(format, arguments, shows_errno);                                                      \
    tc_exit("exit", status);                                                                       \
    exit(status);                                                                                  \
  }                                                                                                \
                                                                                                   \
  void tc_model_##err(int status, const char *format, ...) {                                       \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    complain(format, arguments, shows_errno);                                                      \
    va_end(arguments);                                                                             \
    tc_exit("exit", status);                                                                       \
    exit(status);                                                                                  \
  }

COMPLAINS(warn, err, true)
COMPLAINS(warnx, errx, false)
