/* Opening and closing. A replay opens nothing: it gets the live side's descriptors and streams as
 * names for handles of its own. */
#include "libc/apart.h"
#include "libc/failures.h"

#include <limits.h>

enum {
  DECIDING_FLAGS = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_NOFOLLOW | O_DIRECTORY,
  STREAM_PERMISSIONS = 0666,
  TEMPORARY_PERMISSIONS = 0600,
  RANDOM_LETTERS = 6,
};

/* One opening by path, which fopen and open have in common. */
struct opening {
  const char *function;
  int flags;
  mode_t permissions;
  struct tc_name *name;
  struct tc_question question;
};

static bool begin_opening(struct opening *opening, int directory, const char *path) {
  static const char source;
  if ((opening->flags & O_TMPFILE) == O_TMPFILE || (opening->flags & O_PATH))
    tc_give_up("calls %s with O_TMPFILE or O_PATH", opening->function);
  opening->name = tc_relative_name(directory, path, opening->function);
  if (!opening->name)
    return false;
  struct tc_file *file = tc_name_state(opening->name)->file;
  if ((opening->flags & (O_ACCMODE | O_CREAT | O_TRUNC)) && !(file && tc_is_made_up_device(file)))
    tc_will_change_name(opening->name, opening->function);
  if (file && (opening->flags & O_TRUNC))
    tc_require_flushed(file, NULL, opening->function);
  opening->question =
      tc_name_question(opening->name, opening->function, opening->flags & DECIDING_FLAGS);
  opening->question.source = &source;
  return true;
}

static int predict_opening(const struct opening *opening) {
  static const int needed[] = {
      [O_RDONLY] = R_OK, [O_WRONLY] = W_OK, [O_RDWR] = R_OK | W_OK, [O_ACCMODE] = R_OK | W_OK};
  struct tc_name *name = opening->name;
  const struct tc_name_state *state = tc_name_state(name);
  int flags = opening->flags;
  if ((flags & O_CREAT) && name->ending == TC_ENDS_IN_SLASH)
    return EISDIR;
  if (!state->file)
    return flags & O_CREAT ? tc_predict_change(name, opening->function) : tc_absence_of(name);
  bool is_directory = S_ISDIR(tc_contents(state->file)->mode);
  if ((flags & O_CREAT) && (flags & O_EXCL))
    return EEXIST;
  if ((flags & O_NOFOLLOW) && state->is_link)
    return ELOOP;
  if ((flags & O_DIRECTORY) && !is_directory)
    return ENOTDIR;
  if (is_directory && (flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
    return EISDIR;
  return tc_predict_access(name, needed[flags & O_ACCMODE] | (flags & O_TRUNC ? W_OK : 0),
                           opening->function);
}

/* Returns NULL if the opening failed, or if the comparison is over. */
static struct tc_handle *finish_opening(const struct opening *opening, int real_descriptor) {
  const char *path = opening->name->path;
  if (tc_fails(TC_OPENING, tc_hash(0, path, strlen(path))))
    return NULL;
  int result = TC_REQUEST(&opening->question, real_descriptor, predict_opening(opening));
  if (result < 0)
    return NULL;
  struct tc_file *file = tc_name_state(opening->name)->file;
  if (!file && !(opening->flags & O_CREAT))
    tc_refuse_name(opening->name, opening->function, "which appears during the call");
  if (!file)
    file = tc_create_file(opening->name, S_IFREG | opening->permissions, real_descriptor);
  else if (file->is_regular && (opening->flags & O_TRUNC))
    tc_truncate_file(file, 0);
  return file ? tc_open_handle(opening->name, file, opening->flags, real_descriptor) : NULL;
}

static int open_at(int directory, const char *path, int flags, mode_t permissions) {
  struct opening opening = {.function = "open", .flags = flags, .permissions = permissions & 07777};
  if (!begin_opening(&opening, directory, path))
    return openat(directory, path, flags, permissions);
  int descriptor = tc_replaying() ? -1 : openat(directory, path, flags, permissions);
  struct tc_handle *handle = finish_opening(&opening, descriptor);
  return handle ? tc_state(handle)->descriptor : descriptor;
}

static bool needs_permissions(int flags) {
  return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

int tc_model_open(const char *path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  mode_t permissions = needs_permissions(flags) ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return open_at(AT_FDCWD, path, flags, permissions);
}

int tc_model_openat(int directory, const char *path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  mode_t permissions = needs_permissions(flags) ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return open_at(directory, path, flags, permissions);
}

int tc_model_creat(const char *path, mode_t permissions) {
  return open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, permissions);
}

int tc_model___openat_2(int directory, const char *path, int flags) {
  if (!needs_permissions(flags))
    return open_at(directory, path, flags, 0);
  tc_fault("open with O_CREAT and no mode, detected by _FORTIFY_SOURCE");
  return __openat_2(directory, path, flags);
}

int tc_model___open_2(const char *path, int flags) {
  return tc_model___openat_2(AT_FDCWD, path, flags);
}

/* Returns -1 for a mode that the real function turns down at once. */
static int stream_flags(const char *mode, const char *function) {
  tc_will_read_string(mode, SIZE_MAX);
  for (const char *c = mode; *c; c++)
    if (tc_after_prefix(c, ",ccs="))
      tc_give_up("calls %s for a wide stream", function);
  if (*mode != 'r' && *mode != 'w' && *mode != 'a')
    return -1;
  int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
  if (strchr(mode, '+'))
    flags = (flags & ~O_ACCMODE) | O_RDWR;
  return flags | (strchr(mode, 'x') ? O_EXCL : 0) | (strchr(mode, 'e') ? O_CLOEXEC : 0);
}

static FILE *invalid_mode(void) {
  errno = EINVAL;
  return NULL;
}

/* A stream that only appends starts at the end. */
static FILE *start_stream(struct tc_handle *handle, FILE *real, int flags) {
  struct tc_handle_state *state = tc_state(handle);
  if (state->file->is_regular && (flags & O_APPEND) && (flags & O_ACCMODE) == O_WRONLY)
    state->position = tc_contents(state->file)->size;
  return tc_attach_stream(handle, real, flags & O_ACCMODE);
}

FILE *tc_model_fopen(const char *path, const char *mode) {
  struct opening opening = {
      .function = "fopen", .flags = stream_flags(mode, "fopen"), .permissions = STREAM_PERMISSIONS};
  if (opening.flags < 0)
    return invalid_mode();
  if (!begin_opening(&opening, AT_FDCWD, path))
    return fopen(path, mode);
  FILE *stream = tc_replaying() ? NULL : fopen(path, mode);
  struct tc_handle *handle = finish_opening(&opening, stream ? fileno(stream) : -1);
  return handle ? start_stream(handle, stream, opening.flags) : stream;
}

FILE *tc_model_fdopen(int descriptor, const char *mode) {
  int flags = stream_flags(mode, "fdopen");
  if (flags < 0)
    return invalid_mode();
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "fdopen");
  if (!handle)
    return fdopen(descriptor, mode);
  struct tc_handle_state *state = tc_state(handle);
  tc_will_move(handle, TC_DESCRIPTOR, false);
  if (state->stream)
    tc_refuse(handle, "which has a stream already");
  int access = state->flags & O_ACCMODE;
  if (tc_replaying() && access != O_RDWR && access != (flags & O_ACCMODE))
    return invalid_mode();
  FILE *stream = tc_replaying() ? NULL : fdopen(descriptor, mode);
  if (!stream && !tc_replaying())
    return NULL;
  state->appends_unawares = state->flags & ~flags & O_APPEND;
  flags &= ~(state->flags & O_APPEND); /* one that appends already stays where it is */
  state->flags |= flags & O_APPEND;
  return start_stream(handle, stream, flags);
}

static struct tc_handle *open_temporary(struct tc_name *name, int descriptor) {
  struct tc_file *file = tc_create_file(name, S_IFREG | TEMPORARY_PERMISSIONS, descriptor);
  return file ? tc_open_handle(name, file, O_RDWR, descriptor) : NULL;
}

FILE *tc_model_tmpfile(void) {
  struct tc_question question = {.source = __func__};
  long result = 0;
  if (tc_fails(TC_OPENING, 0))
    return NULL;
  FILE *stream = tc_replaying() ? NULL : tmpfile();
  if (tc_replaying())
    tc_recall_result(&question, &result);
  else
    result = tc_remember_result(&question, stream ? fileno(stream) : -1);
  struct tc_handle *handle = result < 0 ? NULL : open_temporary(NULL, (int)result);
  return handle ? start_stream(handle, stream, O_RDWR) : stream;
}

/* Takes the first free name, counting in letters. */
static int make_temporary_apart(char *path, size_t length) {
  enum { ALPHABET = 26 };
  if (length < RANDOM_LETTERS || strcmp(path + length - RANDOM_LETTERS, "XXXXXX") != 0)
    return tc_fail(EINVAL);
  const char *pattern = memcpy(tc_scratch(length + 1), path, length);
  tc_will_write(path + length - RANDOM_LETTERS, RANDOM_LETTERS);
  for (unsigned attempt = 0;; attempt++) {
    for (unsigned i = 1, rest = attempt; i <= RANDOM_LETTERS; i++, rest /= ALPHABET)
      path[length - i] = (char)('a' + rest % ALPHABET);
    struct tc_name *name = tc_name(path, "mkstemp");
    tc_will_change_name(name, "mkstemp");
    if (tc_name_state(name)->file)
      continue;
    int error = tc_predict_change(name, "mkstemp");
    name->pattern = pattern;
    return error ? tc_fail(error) : tc_state(open_temporary(name, -1))->descriptor;
  }
}

int tc_model_mkstemp(char *path) {
  static const struct tc_entry_kind pattern_kind = {.size = 1};
  size_t length = tc_string_length(path);
  if (tc_replaying_apart())
    return make_temporary_apart(path, length);
  if (length < RANDOM_LETTERS || length >= PATH_MAX)
    return mkstemp(path); /* which fails */
  char pattern[PATH_MAX];
  char *letters = path + length - RANDOM_LETTERS;
  memcpy(pattern, path, length + 1);
  tc_will_write(letters, RANDOM_LETTERS);
  struct tc_question question = {.source = __func__,
                                 .subject = tc_entry(&pattern_kind, path, length)};
  struct {
    int descriptor;
    int error;
    char letters[RANDOM_LETTERS];
  } answer;
  if (!tc_replaying()) {
    answer.descriptor = mkstemp(path);
    answer.error = errno;
    memcpy(answer.letters, letters, RANDOM_LETTERS);
    tc_remember(&question, &answer, sizeof answer);
  } else if (!tc_recall(&question, &answer, sizeof answer) || tc_repeats(&question) > 0) {
    tc_give_up("calls mkstemp for a file that the new revision does not make");
  }
  memcpy(letters, answer.letters, RANDOM_LETTERS);
  if (answer.descriptor < 0)
    return tc_fail(answer.error);
  struct tc_name *name = tc_temporary_name(path, pattern);
  struct tc_handle *handle = name ? open_temporary(name, answer.descriptor) : NULL;
  return handle ? tc_state(handle)->descriptor : answer.descriptor;
}

/* Its number may by then be another file's. Here it never is, since numbers follow from paths. */
static void note_closing(int descriptor, bool is_open) {
  static const struct tc_entry_kind kind = {.size = sizeof(bool)};
  bool *was_open = tc_entry(&kind, &descriptor, sizeof descriptor);
  if (*was_open && !is_open)
    __twincall_undefined(TC_CLOSED_TWICE, NULL);
  *was_open |= is_open;
}

int tc_model_close(int descriptor) {
  if (tc_replaying_apart())
    note_closing(descriptor, tc_is_descriptor_open(descriptor));
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "close");
  if (!handle)
    return close(descriptor);
  tc_will_close(handle, TC_DESCRIPTOR);
  int result = tc_replaying() ? 0 : close(descriptor);
  if (result != 0)
    tc_refuse(handle, "which fails");
  tc_note_closed(handle);
  return tc_is_disk_full(handle, 0) ? -1 : result;
}

int tc_model_fclose(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "fclose");
  if (!handle)
    return fclose(stream);
  tc_will_close(handle, TC_STREAM);
  if (tc_replaying_apart())
    note_closing(tc_state(handle)->descriptor, true);
  bool is_flushed =
      tc_stream_flushed(handle, tc_replaying() ? tc_is_disk_full(handle, 0) : fclose(stream) != 0);
  tc_note_closed(handle);
  return is_flushed ? 0 : EOF;
}
