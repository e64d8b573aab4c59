/* Formatting into memory. Text of ordinary length is formatted once, on our stack, and then copied,
 * because only then is the range to announce known. */
#include "format.h"
#include "record.h"

/* The checks of a higher level print and abort, which only the live side may do. */
static int format_into(char *to, size_t size, int level, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  int length = level > 0 && !tc_replaying() ? __vsnprintf_chk(to, size, level, size, format, copy)
                                            : vsnprintf(to, size, format, copy);
  va_end(copy);
  return length;
}

/* Returns a negative length if the comparison is over. */
static int format_start(struct tc_formatted *text, int level, const char *format,
                        va_list arguments) {
  if (tc_mode() == TC_IDLE)
    return -1;
  int saved_errno = errno;
  tc_will_format(format, arguments);
  text->bytes = text->small;
  text->length = format_into(text->small, sizeof text->small, level, format, arguments);
  errno = saved_errno; /* for %m, if there is a second pass */
  if (text->length < 0)
    tc_give_up("calls printf or its like, which fails part of the way through");
  return text->length;
}

bool tc_format(struct tc_formatted *text, int level, const char *format, va_list arguments) {
  if (format_start(text, level, format, arguments) < 0)
    return false;
  size_t size = (size_t)text->length + 1;
  if (size <= sizeof text->small)
    return true;
  char *large = tc_workspace(size);
  if (!large)
    return false;
  format_into(large, size, level, format, arguments);
  text->bytes = large;
  return true;
}

/* All but the plain sprintf empty the buffer first, so snprintf(s, size, "%s!", s) gives "!". */
static void empty_buffer(char *to, size_t size) {
  tc_deliver(to, "", size > 0);
}

static int format_bounded(char *to, size_t size, int level, const char *format, va_list arguments) {
  struct tc_formatted text;
  empty_buffer(to, size);
  if (format_start(&text, level, format, arguments) < 0)
    return format_into(to, size, level, format, arguments);
  size_t stored = tc_smaller((size_t)text.length + 1, size);
  if (stored > sizeof text.small) {
    tc_will_write(to, stored);
    return format_into(to, stored, level, format, arguments);
  }
  if (stored > 0) {
    text.small[stored - 1] = '\0';
    tc_deliver(to, text.small, stored);
  }
  return text.length;
}

int tc_model_vsnprintf(char *to, size_t size, const char *format, va_list arguments) {
  return format_bounded(to, size, 0, format, arguments);
}

int tc_model___vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                             va_list arguments) {
  tc_check_room(size, room);
  return format_bounded(to, size, level, format, arguments);
}

int tc_model_vsprintf(char *to, const char *format, va_list arguments) {
  struct tc_formatted text;
  if (!tc_format(&text, 0, format, arguments))
    return vsprintf(to, format, arguments);
  tc_deliver(to, text.bytes, (size_t)text.length + 1);
  return text.length;
}

int tc_model___vsprintf_chk(char *to, int level, size_t room, const char *format,
                            va_list arguments) {
  struct tc_formatted text;
  empty_buffer(to, room);
  if (!tc_format(&text, level, format, arguments))
    return __vsprintf_chk(to, level, room, format, arguments);
  tc_check_room((size_t)text.length + 1, room);
  tc_deliver(to, text.bytes, (size_t)text.length + 1);
  return text.length;
}

int tc_model___vasprintf_chk(char **result, int level, const char *format, va_list arguments) {
  struct tc_formatted text;
  if (!tc_format(&text, level, format, arguments))
    return __vasprintf_chk(result, level, format, arguments);
  char *copy = tc_model_malloc((size_t)text.length + 1);
  if (!copy)
    return -1;
  tc_deliver(copy, text.bytes, (size_t)text.length + 1);
  tc_deliver(result, &copy, sizeof copy);
  return text.length;
}

int tc_model_vasprintf(char **result, const char *format, va_list arguments) {
  return tc_model___vasprintf_chk(result, 0, format, arguments);
}

int tc_model_snprintf(char *to, size_t size, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, format_bounded(to, size, 0, format, arguments));
}

int tc_model___snprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                            ...) {
  tc_check_room(size, room);
  TC_RETURN_WITH_ARGUMENTS(format, format_bounded(to, size, level, format, arguments));
}

int tc_model_sprintf(char *to, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model_vsprintf(to, format, arguments));
}

int tc_model___sprintf_chk(char *to, int level, size_t room, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vsprintf_chk(to, level, room, format, arguments));
}

int tc_model_asprintf(char **result, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vasprintf_chk(result, 0, format, arguments));
}

int tc_model___asprintf_chk(char **result, int level, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(format, tc_model___vasprintf_chk(result, level, format, arguments));
}
