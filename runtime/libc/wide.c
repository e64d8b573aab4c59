/* Wide strings, and conversion to and from multibyte ones. */
#include "models.h"

#include <limits.h>

static size_t wide_size(size_t count) {
  return tc_product(count, sizeof(wchar_t));
}

wchar_t *tc_model_wmemcpy(wchar_t *to, const wchar_t *from, size_t count) {
  return tc_model_memcpy(to, from, wide_size(count));
}

wchar_t *tc_model_wmemmove(wchar_t *to, const wchar_t *from, size_t count) {
  return tc_model_memmove(to, from, wide_size(count));
}

wchar_t *tc_model_wmemset(wchar_t *to, wchar_t character, size_t count) {
  tc_will_write(to, wide_size(count));
  return wmemset(to, character, count);
}

wchar_t *tc_model___wcscpy_chk(wchar_t *to, const wchar_t *from, size_t room) {
  size_t count = tc_wide_length(from, SIZE_MAX) + 1;
  tc_check_room(count, room);
  return tc_model_wmemcpy(to, from, count);
}

wchar_t *tc_model_wcscpy(wchar_t *to, const wchar_t *from) {
  return tc_model___wcscpy_chk(to, from, SIZE_MAX);
}

wchar_t *tc_model_wcsncpy(wchar_t *to, const wchar_t *from, size_t count) {
  size_t length = tc_wide_length(from, count);
  tc_model_wmemset(to + length, 0, count - length);
  return tc_model_wmemcpy(to, from, length);
}

wchar_t *tc_model___wcsncat_chk(wchar_t *to, const wchar_t *from, size_t limit, size_t room) {
  size_t used = tc_wide_length(to, SIZE_MAX);
  size_t added = tc_wide_length(from, limit);
  tc_check_room(used + added + 1, room);
  tc_model_wmemcpy(to + used, from, added);
  tc_model_wmemset(to + used + added, 0, 1);
  return to;
}

wchar_t *tc_model___wcscat_chk(wchar_t *to, const wchar_t *from, size_t room) {
  return tc_model___wcsncat_chk(to, from, SIZE_MAX, room);
}

wchar_t *tc_model_wcsncat(wchar_t *to, const wchar_t *from, size_t limit) {
  return tc_model___wcsncat_chk(to, from, limit, SIZE_MAX);
}

wchar_t *tc_model_wcscat(wchar_t *to, const wchar_t *from) {
  return tc_model___wcsncat_chk(to, from, SIZE_MAX, SIZE_MAX);
}

wchar_t *tc_model_wcsdup(const wchar_t *text) {
  size_t count = tc_wide_length(text, SIZE_MAX) + 1;
  wchar_t *copy = tc_model_malloc(wide_size(count));
  return copy ? tc_model_wmemcpy(copy, text, count) : NULL;
}

int tc_model_mbtowc(wchar_t *to, const char *from, size_t limit) {
  wchar_t character = 0;
  int size = mbtowc(&character, from, limit);
  if (to && from && size >= 0)
    tc_deliver(to, &character, sizeof character);
  return size;
}

/* The state inside libc is empty between whole characters, so a fresh one stands in for it.
 * Returns false if that state is needed after all. */
static bool decode(wchar_t *to, const char *from, size_t limit, mbstate_t *state, size_t *size) {
  mbstate_t copy = {0};
  if (state) {
    tc_will_read(state, sizeof *state);
    copy = *state;
  }
  wchar_t character = 0;
  *size = mbrtowc(&character, from, limit, &copy);
  bool is_whole = *size < (size_t)-2;
  if (state)
    tc_deliver(state, &copy, sizeof copy);
  if (to && from && is_whole)
    tc_deliver(to, &character, sizeof character);
  return state || is_whole;
}

size_t tc_model_mbrtowc(wchar_t *to, const char *from, size_t limit, mbstate_t *state) {
  size_t size;
  int saved_errno = errno;
  if (tc_mode() != TC_IDLE && decode(to, from, limit, state, &size))
    return size;
  errno = saved_errno;
  tc_give_up("calls mbrtowc on part of a character, with the state that libc keeps");
  return mbrtowc(to, from, limit, state);
}

size_t tc_model_mbrlen(const char *from, size_t limit, mbstate_t *state) {
  size_t size;
  int saved_errno = errno;
  if (tc_mode() != TC_IDLE && decode(NULL, from, limit, state, &size))
    return size;
  errno = saved_errno;
  tc_give_up("calls mbrlen on part of a character, with the state that libc keeps");
  return mbrlen(from, limit, state);
}

size_t tc_model___wcrtomb_chk(char *to, wchar_t character, mbstate_t *state, size_t room) {
  char bytes[MB_LEN_MAX];
  if (state)
    tc_will_write(state, sizeof *state);
  size_t size = wcrtomb(to ? bytes : NULL, character, state);
  if (to && size != (size_t)-1) {
    tc_check_room(size, room);
    tc_deliver(to, bytes, size);
  }
  return size;
}

size_t tc_model_wcrtomb(char *to, wchar_t character, mbstate_t *state) {
  return tc_model___wcrtomb_chk(to, character, state, SIZE_MAX);
}

int tc_model_wctomb(char *to, wchar_t character) {
  char bytes[MB_LEN_MAX];
  int size = wctomb(to ? bytes : NULL, character);
  if (to && size > 0)
    tc_deliver(to, bytes, (size_t)size);
  return size;
}

int tc_model___wctomb_chk(char *to, wchar_t character, size_t room) {
  tc_check_room(MB_CUR_MAX, room);
  return tc_model_wctomb(to, character);
}

/* How many characters mbstowcs stores before it ends or fails. */
static size_t decoded_count(const char *from, size_t limit) {
  int saved_errno = errno;
  mbstate_t state = {0};
  size_t count = 0;
  while (count < limit) {
    size_t size = mbrtowc(NULL, from, MB_LEN_MAX, &state);
    if (size >= (size_t)-2)
      break;
    count++;
    if (size == 0)
      break;
    from += size;
  }
  errno = saved_errno;
  return count;
}

size_t tc_model_mbstowcs(wchar_t *to, const char *from, size_t count) {
  tc_will_read_string(from, to ? count : SIZE_MAX);
  if (to)
    tc_will_write(to, wide_size(decoded_count(from, count)));
  return mbstowcs(to, from, count);
}

/* How many bytes wcstombs stores before it ends or fails. */
static size_t encoded_size(const wchar_t *from, size_t limit) {
  int saved_errno = errno;
  mbstate_t state = {0};
  size_t total = 0;
  for (bool is_done = false; !is_done && total < limit; from++) {
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, *from, &state);
    if (size == (size_t)-1 || size > limit - total)
      break;
    total += size;
    is_done = *from == 0;
  }
  errno = saved_errno;
  return total;
}

size_t tc_model_wcstombs(char *to, const wchar_t *from, size_t size) {
  tc_wide_length(from, to ? size : SIZE_MAX);
  if (to)
    tc_will_write(to, encoded_size(from, size));
  return wcstombs(to, from, size);
}

#define FORTIFIED(result, name, target, source)                                                    \
  result tc_model___##name##_chk(target to, source from, size_t count, size_t room) {              \
    tc_check_room(count, room);                                                                    \
    return tc_model_##name(to, from, count);                                                       \
  }

FORTIFIED(wchar_t *, wmemcpy, wchar_t *, const wchar_t *)
FORTIFIED(wchar_t *, wmemmove, wchar_t *, const wchar_t *)
FORTIFIED(wchar_t *, wmemset, wchar_t *, wchar_t)
FORTIFIED(wchar_t *, wcsncpy, wchar_t *, const wchar_t *)
FORTIFIED(size_t, mbstowcs, wchar_t *, const char *)
FORTIFIED(size_t, wcstombs, char *, const wchar_t *)
