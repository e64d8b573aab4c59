/* Which handle a descriptor or stream stands for in each run. */
#include "libc/apart.h"

/* Above any real descriptor. */
enum { FIRST_MADE_UP_DESCRIPTOR = 1 << 30 };

static void rewind_handle(void *entry) {
  struct tc_handle *handle = entry;
  handle->runs[TC_LAST_REPLAY] = handle->runs[TC_AT_START];
}

static void compare_handle(void *entry, const struct tc_comparison *comparison) {
  const struct tc_handle *handle = entry;
  tc_compare_handles(comparison, handle->is_inherited, &handle->runs[TC_LAST_REPLAY],
                     &handle->runs[TC_LIVE_RUN]);
}

static const struct tc_entry_kind handle_kind = {
    .size = sizeof(struct tc_handle), .rewind = rewind_handle, .compare = compare_handle};

struct binding {
  bool is_known;
  struct tc_handle *runs[TC_RUN_COUNT]; /* NULL where it is not open */
};

static void rewind_binding(void *entry) {
  struct binding *binding = entry;
  binding->runs[TC_LAST_REPLAY] = binding->runs[TC_AT_START];
}

/* What was sent to a standard descriptor counts even if it has been closed since. */
static const struct tc_handle *compared_handle(const struct binding *binding) {
  if (!binding)
    return NULL;
  return binding->runs[binding->runs[TC_AT_START] ? TC_AT_START : TC_LAST_REPLAY];
}

static void compare_descriptor_apart(const void *old_entry, const void *new_entry,
                                     const struct tc_comparison *comparison) {
  tc_compare_descriptor_apart(comparison, compared_handle(old_entry), compared_handle(new_entry));
}

static const struct tc_entry_kind descriptor_kind = {.size = sizeof(struct binding),
                                                     .rewind = rewind_binding,
                                                     .compare_apart = compare_descriptor_apart};

static struct binding *descriptor_binding(int descriptor) {
  intptr_t key = descriptor;
  return tc_entry(&descriptor_kind, &key, sizeof key);
}

static bool is_standard(int descriptor) {
  return descriptor >= STDIN_FILENO && descriptor <= STDERR_FILENO;
}

bool tc_is_descriptor_open(int descriptor) {
  intptr_t key = descriptor;
  const struct binding *binding = tc_find_entry(&descriptor_kind, &key, sizeof key);
  return binding ? binding->runs[TC_LAST_REPLAY] != NULL : is_standard(descriptor);
}

static struct binding *stream_binding(const FILE *stream) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct binding),
                                            .rewind = rewind_binding};
  uintptr_t key = (uintptr_t)stream;
  return tc_entry(&kind, &key, sizeof key);
}

static void bind_in_this_run(struct binding *binding, struct tc_handle *handle) {
  if (!binding)
    return;
  binding->is_known = true;
  binding->runs[tc_this_run()] = handle;
}

static void bind_from_start(struct binding *binding, struct tc_handle *handle) {
  for (int run = 0; run < TC_RUN_COUNT; run++)
    binding->runs[run] = handle;
  binding->is_known = true;
}

/* Standard output and error are sequential whatever they lead to: they stay apart if they share a
 * file, and printing costs no system calls. So are pipes and devices, one for each descriptor. */
static struct tc_file *inherited_file(int descriptor, int *flags) {
  *flags = O_RDWR;
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)
    return tc_new_file();
  struct stat status;
  *flags = fcntl(descriptor, F_GETFL);
  if (*flags < 0 || fstat(descriptor, &status) != 0)
    return NULL;
  if (S_ISREG(status.st_mode))
    return tc_existing_file(&status, descriptor, NULL);
  struct tc_file *file = tc_new_file();
  if (file) {
    file->status = status;
    file->has_status = true;
  }
  return file;
}

/* A side that runs apart inherits three pipes, and sees none of the process's descriptors. */
static struct tc_file *made_up_pipe(int descriptor, int *flags) {
  if (!is_standard(descriptor))
    return NULL;
  *flags = descriptor == STDIN_FILENO ? O_RDONLY : O_WRONLY;
  struct tc_file *file = tc_new_file();
  tc_make_up_status(file, S_IFIFO | S_IRUSR | S_IWUSR, (uint64_t)descriptor + 2);
  return file;
}

static struct tc_handle *inherit_descriptor(int descriptor) {
  int flags;
  int saved_errno = errno;
  struct tc_file *file =
      tc_runs_apart() ? made_up_pipe(descriptor, &flags) : inherited_file(descriptor, &flags);
  errno = saved_errno;
  struct tc_handle *handle = file ? tc_unkeyed_entry(&handle_kind) : NULL;
  if (!handle)
    return NULL;
  handle->is_inherited = true;
  handle->writes_through = descriptor == STDERR_FILENO && tc_runs_apart();
  for (int run = 0; run < TC_RUN_COUNT; run++)
    handle->runs[run] = (struct tc_handle_state){.file = file,
                                                 .descriptor = descriptor,
                                                 .flags = flags,
                                                 .stream_access = flags & O_ACCMODE,
                                                 .is_open = true};
  if (tc_can_read(&handle->runs[TC_AT_START]))
    file->live_reader = handle;
  file->is_inherited = true;
  file->descriptor = descriptor;
  return handle;
}

struct tc_handle *tc_descriptor_handle(int *descriptor, const char *function) {
  struct binding *binding = descriptor_binding(*descriptor);
  if (!binding)
    return NULL;
  if (!binding->is_known)
    bind_from_start(binding, inherit_descriptor(*descriptor));
  struct tc_handle *handle = binding->runs[tc_this_run()];
  if (handle)
    handle->function = function;
  else if (tc_replaying())
    *descriptor = -1;
  return handle;
}

/* Bytes that the caller wrote before the call may not have reached the file yet. */
static void inherit_unflushed_bytes(struct tc_handle *handle, FILE *stream) {
  struct tc_file *file = handle->runs[TC_AT_START].file;
  off_t end = ftello(stream);
  if (file->path || file->runs[TC_LIVE_RUN].last_write || tc_contents(file)->last_write)
    tc_refuse(handle, TC_UNFLUSHED_BYTES);
  for (int run = 0; run < TC_RUN_COUNT; run++) {
    struct tc_contents *contents = &file->runs[run];
    contents->unflushed_by = handle;
    if (contents->size < end)
      contents->size = contents->kept = end;
  }
}

static struct tc_handle *inherit_stream(FILE *stream, const char *function) {
  int descriptor = fileno(stream);
  struct tc_handle *handle = descriptor < 0 ? NULL : tc_descriptor_handle(&descriptor, function);
  if (!handle) {
    tc_give_up("calls %s on a stream that has no open descriptor, such as one in memory", function);
    return NULL;
  }
  if (!handle->is_inherited || handle->runs[TC_AT_START].stream)
    tc_refuse(handle, "through a second stream");
  int access = !__fwritable(stream) ? O_RDONLY : O_WRONLY;
  if (__fwritable(stream) && __freadable(stream))
    access = O_RDWR;
  for (int run = 0; run < TC_RUN_COUNT; run++) {
    struct tc_handle_state *state = &handle->runs[run];
    state->stream = stream;
    state->stream_access = access;
    state->is_at_end = feof(stream);
    state->has_error = ferror(stream);
  }
  if (tc_state(handle)->file->is_regular && __fpending(stream) > 0)
    inherit_unflushed_bytes(handle, stream);
  return handle;
}

/* The pointer may be generated, so it is never followed. */
static struct tc_handle *stream_handle_apart(FILE *stream, const char *function) {
  struct tc_handle *handle = stream_binding(stream)->runs[TC_LAST_REPLAY];
  if (handle && tc_state(handle)->is_open) {
    handle->function = function;
    return handle;
  }
  if (!stream || (!handle && tc_is_stream_address(stream)))
    tc_fault("use of a stream that is null or closed");
  FILE *const standard[] = {stdin, stdout, stderr};
  int descriptor = STDERR_FILENO;
  while (descriptor >= 0 && standard[descriptor] != stream)
    descriptor--;
  handle = tc_descriptor_handle(&descriptor, function);
  if (!handle)
    tc_give_up("calls %s on a stream that it does not have open", function);
  else if (tc_state(handle)->stream)
    tc_refuse(handle, "through a second stream");
  else
    tc_state(handle)->stream = stream;
  bind_in_this_run(stream_binding(stream), handle);
  return handle;
}

struct tc_handle *tc_stream_handle(FILE *stream, const char *function) {
  if (tc_replaying_apart())
    return stream_handle_apart(stream, function);
  struct binding *binding = stream_binding(stream);
  if (!binding)
    return NULL;
  if (!binding->is_known) {
    int saved_errno = errno;
    bind_from_start(binding, inherit_stream(stream, function));
    errno = saved_errno;
  }
  struct tc_handle *handle = binding->runs[tc_this_run()];
  if (!handle || !tc_state(handle)->is_open) {
    tc_give_up("calls %s on a stream that is closed", function);
    return NULL;
  }
  handle->function = function;
  return tc_mode() == TC_IDLE ? NULL : handle;
}

void tc_refuse(struct tc_handle *handle, const char *complaint) {
  if (tc_mode() == TC_IDLE)
    return;
  int saved_errno = errno;
  struct tc_label label = tc_file_label(tc_state(handle)->file);
  errno = saved_errno;
  tc_give_up("calls %s on %s %s", handle->function, label.path, complaint);
}

/* Descriptors that dup made share one position. Two that start out together are taken for such. */
static void refuse_shared_position(struct tc_handle *handle, off_t position) {
  static const struct tc_entry_kind kind = {.size = sizeof(bool)};
  const struct tc_handle_state *state = &handle->runs[TC_AT_START];
  int64_t key[] = {(intptr_t)state->file, state->flags, position};
  bool *is_taken = tc_entry(&kind, key, sizeof key);
  if (!is_taken)
    return;
  if (*is_taken)
    tc_refuse(handle, "through two descriptors that may share a position");
  *is_taken = true;
}

static void find_start(struct tc_handle *handle, enum tc_layer layer) {
  const struct tc_handle_state *start = &handle->runs[TC_AT_START];
  off_t position = 0;
  if (start->file->is_regular) {
    position = layer == TC_STREAM ? ftello(start->stream) : lseek(start->descriptor, 0, SEEK_CUR);
    if (position < 0)
      tc_refuse(handle, "at an unknown position");
    refuse_shared_position(handle, position);
  }
  for (int run = 0; run < TC_RUN_COUNT; run++) {
    handle->runs[run].layer = layer;
    handle->runs[run].position = position;
  }
}

void tc_will_move(struct tc_handle *handle, enum tc_layer layer, bool is_writing) {
  struct tc_handle_state *state = tc_state(handle);
  if (is_writing && !state->file->is_regular)
    return;
  if (!state->file->is_regular && tc_runs_apart()) /* nothing is read ahead */
    return;
  if (state->layer == TC_NO_LAYER_YET && handle->is_inherited && handle->runs[TC_AT_START].stream)
    find_start(handle, layer);
  else if (state->layer == TC_NO_LAYER_YET && handle->is_inherited)
    find_start(handle, TC_DESCRIPTOR);
  if (state->layer == TC_NO_LAYER_YET)
    state->layer = layer;
  if (state->layer != layer && !is_writing)
    tc_refuse(handle, "both as a stream and as a descriptor");
  tc_require_flushed(state->file, layer == TC_STREAM ? handle : NULL, handle->function);
}

/* The handles that the live side opened by one name, for reading or else for writing. */
struct openings {
  struct tc_handle *first;
  struct tc_handle *last;
  struct tc_handle *matched; /* the latest that this replay took */
};

static void rewind_openings(void *entry) {
  ((struct openings *)entry)->matched = NULL;
}

static int made_up_descriptor(void) {
  static const struct tc_entry_kind kind = {.size = sizeof(unsigned), .rewind = tc_rewind_count};
  unsigned *count = tc_entry(&kind, NULL, 0);
  return FIRST_MADE_UP_DESCRIPTOR + (int)(*count)++;
}

/* A replay that opens and closes in another order may find the live side's name still in use. That
 * matters only if the live side kept the handle, and so may have stored the name. */
static bool is_free_in_replay(struct tc_handle *handle, const struct binding *binding) {
  if (binding->runs[TC_LAST_REPLAY] && handle->runs[TC_LIVE_RUN].is_open)
    tc_give_up("opens and closes files in another order, which gives them other descriptors");
  return !binding->runs[TC_LAST_REPLAY];
}

static struct tc_handle *match_opening(struct openings *openings, int *descriptor) {
  struct tc_handle *next = openings->matched ? openings->matched->next_opened : openings->first;
  if (next)
    openings->matched = next;
  struct tc_handle *handle = openings->matched;
  if (!handle || handle->runs[TC_LAST_REPLAY].is_open) {
    *descriptor = made_up_descriptor();
    return tc_unkeyed_entry(&handle_kind);
  }
  *descriptor = handle->runs[TC_LIVE_RUN].descriptor;
  if (!is_free_in_replay(handle, descriptor_binding(*descriptor)))
    *descriptor = made_up_descriptor();
  return handle;
}

static struct tc_handle *add_opening(struct openings *openings) {
  struct tc_handle *handle = tc_unkeyed_entry(&handle_kind);
  if (!handle)
    return NULL;
  *(openings->last ? &openings->last->next_opened : &openings->first) = handle;
  return openings->last = handle;
}

static struct tc_handle *take_handle(const struct tc_name *name, bool only_reads, int *descriptor) {
  if (tc_replaying_apart()) {
    *descriptor = tc_number_descriptor(name ? name->path : "", only_reads);
    return tc_unkeyed_entry(&handle_kind);
  }
  static const struct tc_entry_kind kind = {.size = sizeof(struct openings),
                                            .rewind = rewind_openings};
  uintptr_t key[] = {(uintptr_t)name, only_reads};
  struct openings *openings = tc_entry(&kind, key, sizeof key);
  if (!openings)
    return NULL;
  return tc_replaying() ? match_opening(openings, descriptor) : add_opening(openings);
}

struct tc_handle *tc_open_handle(const struct tc_name *name, struct tc_file *file, int flags,
                                 int descriptor) {
  struct tc_handle *handle = take_handle(name, (flags & O_ACCMODE) == O_RDONLY, &descriptor);
  if (!handle)
    return NULL;
  struct tc_handle_state *state = tc_state(handle);
  *state = (struct tc_handle_state){
      .file = file, .descriptor = descriptor, .flags = flags, .is_open = true};
  const struct tc_handle *reader = file->live_reader;
  if (!tc_replaying() && tc_can_read(state) && !(reader && reader->runs[TC_LIVE_RUN].is_open))
    file->live_reader = handle;
  tc_contents(file)->open_count++;
  tc_contents(file)->site = tc_site();
  bind_in_this_run(descriptor_binding(descriptor), handle);
  return handle;
}

FILE *tc_attach_stream(struct tc_handle *handle, FILE *stream, int access) {
  if (tc_replaying_apart()) {
    stream = tc_stream_address(tc_state(handle)->descriptor);
  } else if (tc_replaying()) {
    stream = handle->runs[TC_LIVE_RUN].stream;
    if (!stream || !is_free_in_replay(handle, stream_binding(stream)))
      stream = tc_scratch(sizeof(FILE));
  }
  tc_state(handle)->stream = stream;
  tc_state(handle)->stream_access = access;
  if (tc_state(handle)->layer == TC_DESCRIPTOR)
    tc_state(handle)->layer = TC_STREAM;
  bind_in_this_run(stream_binding(stream), handle);
  return stream;
}

void tc_will_close(struct tc_handle *handle, enum tc_layer layer) {
  struct tc_handle_state *state = tc_state(handle);
  if (handle->is_inherited && state->layer == TC_NO_LAYER_YET)
    find_start(handle, layer);
  if (layer == TC_DESCRIPTOR)
    tc_require_flushed(state->file, NULL, handle->function);
}

void tc_note_closed(struct tc_handle *handle) {
  struct tc_handle_state *state = tc_state(handle);
  tc_release_file_lock(handle);
  state->is_open = false;
  state->site = tc_site();
  if (!handle->is_inherited)
    tc_contents(state->file)->open_count--;
  bind_in_this_run(descriptor_binding(state->descriptor), NULL);
  if (state->stream)
    bind_in_this_run(stream_binding(state->stream), NULL);
}

off_t tc_seek(struct tc_handle *handle, off_t offset, int whence) {
  struct tc_handle_state *state = tc_state(handle);
  if (whence == SEEK_DATA || whence == SEEK_HOLE)
    tc_refuse(handle, "to look for holes");
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
    return tc_fail(EINVAL);
  off_t target = whence == SEEK_CUR ? state->position - state->pushed_count : 0;
  if (whence == SEEK_END)
    target = tc_contents(state->file)->size;
  if (__builtin_add_overflow(target, offset, &target) || target < 0)
    return tc_fail(EINVAL);
  state->pushed_count = 0;
  return state->position = target;
}

off_t tc_seek_sequential(struct tc_handle *handle, off_t real_result) {
  const struct tc_file *file = tc_state(handle)->file;
  struct tc_question question = {.source = __func__, .subject = file};
  long result;
  if (tc_is_made_up_device(file))
    return 0;
  if (tc_recall_result(&question, &result))
    return result;
  if (tc_replaying() && (S_ISFIFO(file->status.st_mode) || S_ISSOCK(file->status.st_mode)))
    return tc_fail(ESPIPE);
  if (tc_replaying() || real_result >= 0 || errno != ESPIPE)
    tc_refuse(handle, "where positions are not followed");
  return tc_remember_result(&question, real_result);
}
