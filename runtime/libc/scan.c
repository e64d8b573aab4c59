/* Formatted input. The real function runs on one conversion at a time and stores into our memory,
 * so that what it assigned can be announced exactly. A stream reaches it through a tap, a stream of
 * our own that takes one byte at a time from the program's, or from the record. */
#include "core/hooks.h"
#include "format.h"
#include "libc/files/handle.h"

enum { LONGEST_PIECE = 512, ROOM_FOR_ADDITIONS = 16, LONG_DOUBLE_STORED_SIZE = 10 };

/* glibc has three families, and its headers choose one by the C standard. The oldest takes %as for
 * %ms, and the newest reads "0b11" as a number. */
struct family {
  int (*scan_text)(const char *text, const char *format, va_list arguments);
  int (*scan_stream)(FILE *stream, const char *format, va_list arguments);
  bool allocates_with_a;
};

/* A conversion, and the literal text before it. The last piece of a format has only text. */
struct piece {
  const char *start;
  const char *percent;
  const char *modifiers; /* after the flags and the width */
  const char *letter;
  const char *end;
  bool is_suppressed;
  bool allocates;
  size_t stored_size; /* of a number */
};

static size_t number_size(const char *modifiers, const char *letter) {
  size_t count = (size_t)(letter - modifiers);
  if (*letter == 'p')
    return sizeof(void *);
  if (!tc_is_one_of(*letter, "aAeEfFgG"))
    return *modifiers == 'h' ? sizeof(int) >> count : sizeof(int) << (count > 0);
  if (count == 0)
    return sizeof(float);
  return count == 1 && *modifiers == 'l' ? sizeof(double) : LONG_DOUBLE_STORED_SIZE;
}

static const char *end_of_set(const char *bracket) {
  const char *first = bracket + 1 + (bracket[1] == '^');
  const char *last = *first ? strchr(first + 1, ']') : NULL;
  return last ? last + 1 : NULL;
}

/* Returns false for numbered arguments, wide characters, and what is malformed. */
static bool parse_piece(const struct family *family, const char *format, struct piece *piece) {
  const char *c = strchrnul(format, '%');
  while (*c && c[1] == '%')
    c = strchrnul(c + 2, '%');
  *piece = (struct piece){.start = format, .percent = c, .letter = c, .end = c};
  if (*c) {
    for (c++; tc_is_one_of(*c, "*'I0123456789"); c++)
      piece->is_suppressed |= *c == '*';
    piece->modifiers = c;
    piece->allocates =
        *c == 'm' || (*c == 'a' && family->allocates_with_a && tc_is_one_of(c[1], "sS["));
    for (c += piece->allocates; tc_is_one_of(*c, "hlLqjzt");)
      c++;
    piece->letter = c;
    piece->end = *c == '[' ? end_of_set(c) : c + 1;
    piece->stored_size = number_size(piece->modifiers, c);
    bool is_plain_text = tc_is_one_of(*c, "sc[") && c == piece->modifiers + piece->allocates;
    if (!is_plain_text && (piece->allocates || !tc_is_one_of(*c, "bdiouxXpnaAeEfFgG")))
      return false;
  }
  return piece->end && piece->end - format <= LONGEST_PIECE;
}

static bool is_supported(const struct family *family, const char *format, const char *function) {
  tc_will_read_string(format, SIZE_MAX);
  for (struct piece piece; *format; format = piece.end)
    if (!parse_piece(family, format, &piece)) {
      tc_give_up("calls %s with numbered arguments, wide text or an odd format", function);
      break;
    }
  return tc_mode() != TC_IDLE;
}

struct source {
  const struct family *family;
  const char *text; /* the whole string, or what the tap has taken */
  FILE *tap;
  struct tc_handle *handle;
  size_t taken;
  size_t consumed; /* by the pieces so far */
  bool is_unknown;
};

/* Where a piece's conversion began and ended in its input. The end stays -1 if it did not match. */
struct match {
  int start;
  int end;
  _Alignas(long double) char number[sizeof(long double)];
};

static char *append(char *to, const char *start, const char *end) {
  return mempcpy(to, start, (size_t)(end - start));
}

static int scan_for_real(const struct source *source, const char *format, ...) {
  TC_RETURN_WITH_ARGUMENTS(
      format, source->tap
                  ? source->family->scan_stream(source->tap, format, arguments)
                  : source->family->scan_text(source->text + source->consumed, format, arguments));
}

/* Text is matched without being stored: it can be copied from the input. */
static int match_piece(const struct source *source, const struct piece *piece,
                       struct match *match) {
  char format[LONGEST_PIECE + ROOM_FOR_ADDITIONS];
  char letter = *piece->letter;
  bool stores = letter && !tc_is_one_of(letter, "sc[n") && !piece->is_suppressed;
  if (stores && !*piece->end && !source->tap) { /* nothing follows that needs to know its end */
    int result = scan_for_real(source, piece->start, match->number);
    match->start = match->end = result == 1 ? 0 : -1;
    return result;
  }
  char *end = stpcpy(append(format, piece->start, piece->percent), letter == 's' ? " %n" : "%n");
  if (letter && letter != 'n') {
    end = stpcpy(end, stores || piece->is_suppressed ? "%" : "%*");
    end = append(end, piece->percent + 1, piece->modifiers);
    end = append(end, piece->modifiers + piece->allocates, piece->end);
  }
  stpcpy(end, "%n");
  match->start = match->end = -1;
  void *second = stores ? (void *)match->number : &match->end;
  return scan_for_real(source, format, &match->start, second, &match->end);
}

static bool store_text(void *target, const struct piece *piece, const char *text, size_t length) {
  bool is_terminated = *piece->letter != 'c';
  char *to = piece->allocates ? tc_allocate(TC_MALLOC, length + is_terminated, 0) : target;
  if (!to)
    return false;
  if (piece->allocates)
    tc_deliver(target, &to, sizeof to);
  tc_deliver(to, text, length);
  tc_deliver(to + length, "", is_terminated);
  return true;
}

static int scan(struct source *source, const char *format, va_list arguments) {
  int assigned = 0;
  for (struct piece piece; *format && parse_piece(source->family, format, &piece);
       format = piece.end) {
    struct match match;
    int result = match_piece(source, &piece, &match);
    if (source->is_unknown)
      break;
    void *target = *piece.letter && !piece.is_suppressed ? va_arg(arguments, void *) : NULL;
    if (match.end < 0) {
      if (target && piece.allocates && match.start >= 0)
        tc_deliver(target, &(char *){NULL}, sizeof(char *));
      return result == EOF && assigned == 0 ? EOF : assigned;
    }
    size_t start = source->consumed + (size_t)match.start;
    source->consumed += (size_t)match.end;
    if (!target)
      continue;
    if (*piece.letter == 'n')
      tc_deliver(target, &source->consumed, piece.stored_size);
    else if (!tc_is_one_of(*piece.letter, "sc["))
      tc_deliver(target, match.number, piece.stored_size);
    else if (!store_text(target, &piece, source->text + start, source->consumed - start))
      return EOF;
    assigned += *piece.letter != 'n';
  }
  return assigned;
}

static int scan_copy(struct source *source, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  int result = scan(source, format, copy);
  va_end(copy);
  return result;
}

static int scan_text(const struct family *family, const char *text, const char *format,
                     va_list arguments) {
  tc_will_read_string(text, SIZE_MAX);
  if (!is_supported(family, format, "sscanf"))
    return family->scan_text(text, format, arguments);
  return scan_copy(&(struct source){.family = family, .text = text}, format, arguments);
}

/* The tap and the bytes that it has taken. They come from libc's allocator, because the live side
 * must finish a scan that it has begun even if the comparison ends. */
struct tap {
  struct source source;
  char *taken;
  size_t capacity;
  char buffer[128];
};

static void close_tap(void *entry) {
  struct tap *tap = entry;
  /* A stream in the libraries' heap goes with that heap when the input ends. */
  if (tap->source.tap && (tc_replaying() || !tc_is_librarys_block(tap->source.tap)))
    fclose(tap->source.tap);
  free(tap->taken);
  *tap = (struct tap){0};
}

/* A replay keeps its tap in the record, since a fault may end it in the middle of a scan. */
static const struct tc_entry_kind tap_kind = {
    .size = sizeof(struct tap), .rewind = close_tap, .finish = close_tap};

static ssize_t read_tap(void *cookie, char *to, size_t size) {
  struct tap *tap = cookie;
  struct source *source = &tap->source;
  if (size == 0)
    return 0;
  if (source->taken == tap->capacity) {
    char *grown = realloc(tap->taken, 2 * tap->capacity + LONGEST_PIECE);
    if (!grown)
      return -1;
    source->text = tap->taken = grown;
    tap->capacity = 2 * tap->capacity + LONGEST_PIECE;
  }
  struct tc_input input = tc_stream_read(source->handle, to, 1, TC_NO_DELIMITER);
  source->is_unknown |= input.end == TC_UNKNOWN;
  if (input.size == 1)
    tap->taken[source->taken++] = *to;
  return input.end == TC_READ_ERROR ? -1 : (ssize_t)input.size;
}

static int scan_stream(const struct family *family, FILE *stream, const char *format,
                       va_list arguments) {
  struct tc_handle *handle = tc_stream_handle(stream, "fscanf");
  if (!handle || !is_supported(family, format, "fscanf"))
    return family->scan_stream(stream, format, arguments);
  if (tc_state(handle)->stream_access == O_WRONLY)
    return tc_fail(EBADF);
  tc_will_move(handle, TC_STREAM, false);
  struct tap live_tap = {0};
  struct tap *tap = tc_replaying() ? tc_entry(&tap_kind, NULL, 0) : &live_tap;
  FILE *file = fopencookie(tap, "r", (cookie_io_functions_t){.read = read_tap});
  if (!file) {
    tc_give_up("calls fscanf when memory has run out");
    return family->scan_stream(stream, format, arguments);
  }
  tap->source = (struct source){.family = family, .tap = file, .handle = handle};
  setvbuf(file, tap->buffer, _IOFBF, sizeof tap->buffer);
  tc_model_flockfile(stream);
  int result = scan_copy(&tap->source, format, arguments);
  if (tap->source.is_unknown)
    tc_refuse_unknown_input(handle);
  int saved_errno = errno;
  if (file->_IO_read_ptr < file->_IO_read_end)
    tc_model_ungetc((unsigned char)*file->_IO_read_ptr++, stream);
  tc_model_funlockfile(stream);
  close_tap(tap);
  errno = saved_errno;
  return result;
}

/* The labels keep the headers from choosing the family for us. */
#define DEFINE_FAMILY(name, prefix, has_old_a)                                                     \
  __typeof__(vsscanf) real_##name##_vsscanf __asm__(#prefix "vsscanf") __attribute__((weak));      \
  __typeof__(vfscanf) real_##name##_vfscanf __asm__(#prefix "vfscanf") __attribute__((weak));      \
  static const struct family name = {real_##name##_vsscanf, real_##name##_vfscanf, has_old_a};     \
                                                                                                   \
  int tc_model_##prefix##vsscanf(const char *text, const char *format, va_list arguments) {        \
    return scan_text(&(name), text, format, arguments);                                            \
  }                                                                                                \
  int tc_model_##prefix##vfscanf(FILE *stream, const char *format, va_list arguments) {            \
    return scan_stream(&(name), stream, format, arguments);                                        \
  }                                                                                                \
  int tc_model_##prefix##vscanf(const char *format, va_list arguments) {                           \
    return scan_stream(&(name), stdin, format, arguments);                                         \
  }                                                                                                \
  int tc_model_##prefix##sscanf(const char *text, const char *format, ...) {                       \
    TC_RETURN_WITH_ARGUMENTS(format, scan_text(&(name), text, format, arguments));                 \
  }                                                                                                \
  int tc_model_##prefix##fscanf(FILE *stream, const char *format, ...) {                           \
    TC_RETURN_WITH_ARGUMENTS(format, scan_stream(&(name), stream, format, arguments));             \
  }                                                                                                \
  int tc_model_##prefix##scanf(const char *format, ...) {                                          \
    TC_RETURN_WITH_ARGUMENTS(format, scan_stream(&(name), stdin, format, arguments));              \
  }

DEFINE_FAMILY(gnu, , true)
DEFINE_FAMILY(c99, __isoc99_, false)
DEFINE_FAMILY(c23, __isoc23_, false)
