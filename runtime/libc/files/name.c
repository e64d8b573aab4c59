/* Paths. They are told apart by their spelling; where two spellings may be one path, and that
 * matters, the comparison is given up. */
#include "libc/apart.h"

#include <limits.h>

enum { PERMISSIONS = 07777, MADE_UP_MASK = 022 };

static void rewind_name(void *entry) {
  struct tc_name *name = entry;
  name->runs[TC_LAST_REPLAY] = name->runs[TC_AT_START];
}

static const char *outcome(const struct tc_name *name, enum tc_run run) {
  const struct tc_file *before = name->runs[TC_AT_START].file;
  const struct tc_file *after = name->runs[run].file;
  if (!after)
    return before ? "removed" : "does not exist";
  if (before)
    return after == before ? "still exists" : "replaced";
  return "created";
}

/* A file that has the name in both runs is compared with itself elsewhere. */
static void compare_name(void *entry, const struct tc_comparison *comparison) {
  const struct tc_name *name = entry;
  const struct tc_name_state *old = &name->runs[TC_LAST_REPLAY];
  const struct tc_name_state *new = &name->runs[TC_LIVE_RUN];
  if (old->file == new->file)
    return;
  struct tc_label label = tc_path_label(name->path, name->pattern);
  if (old->file && new->file)
    tc_compare_contents(comparison, &label, old->file, new->file);
  else
    tc_report_file(comparison, "", &label,
                   (struct tc_effect_difference){.is_output = true,
                                                 .old_value = outcome(name, TC_LAST_REPLAY),
                                                 .new_value = outcome(name, TC_LIVE_RUN),
                                                 .old_site = old->site,
                                                 .new_site = new->site});
}

/* A side that never used a name has no file there, unless it is one that no side can change.
 * /dev/null stands in for a real destination where both sides use it, as they do for a harness. If
 * only one does, it is that side's way to count bytes or to keep quiet. */
static void compare_name_apart(const void *old_entry, const void *new_entry,
                               const struct tc_comparison *comparison) {
  static const struct tc_name unused;
  const struct tc_name *old = old_entry ? old_entry : &unused;
  const struct tc_name *new = new_entry ? new_entry : &unused;
  const struct tc_file *old_file = old->runs[TC_LAST_REPLAY].file;
  const struct tc_file *new_file = new->runs[TC_LAST_REPLAY].file;
  struct tc_name joined = *(new_entry ? new : old);
  bool is_fixed = joined.is_outside || joined.runs[TC_AT_START].file;
  joined.runs[TC_LIVE_RUN] = new->runs[TC_LAST_REPLAY];
  joined.runs[TC_LAST_REPLAY] = old->runs[TC_LAST_REPLAY];
  if (!is_fixed)
    compare_name(&joined, comparison);
  else if (old_file && new_file && !joined.target && tc_is_made_up_device(new_file))
    tc_compare_contents(comparison, NULL, old_file, new_file);
  if (is_fixed ? !joined.target : old_file && new_file)
    tc_compare_uses(comparison, old_file, new_file);
}

static const struct tc_entry_kind name_kind = {.size = sizeof(struct tc_name),
                                               .rewind = rewind_name,
                                               .compare = compare_name,
                                               .compare_apart = compare_name_apart};

/* The last components of the names that a run has removed. */
static const struct tc_entry_kind removal_kind = {.size = sizeof(bool)};

static size_t normalise(char *to, const char *path) {
  char *end = to;
  if (*path == '/')
    *end++ = '/';
  for (const char *part = path; *part;) {
    size_t length = strcspn(part, "/");
    if (length > 1 || (length == 1 && *part != '.')) {
      if (end > to && end[-1] != '/')
        *end++ = '/';
      end = mempcpy(end, part, length);
    }
    part += length + (part[length] == '/');
  }
  if (end == to && *path)
    *end++ = '.';
  *end = '\0';
  return (size_t)(end - to);
}

static const char *keep(const char *text) {
  char *copy = tc_scratch(strlen(text) + 1);
  return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void tc_refuse_name(const struct tc_name *name, const char *function, const char *complaint) {
  tc_give_up("calls %s on %s %s", function, tc_path_label(name->path, NULL).path, complaint);
}

static void refuse_second_spelling(const struct tc_name *name, const char *function) {
  tc_refuse_name(name, function, "which the call may change under another name");
}

void tc_bind_from_start(struct tc_name *name, struct tc_file *file, bool is_link) {
  for (int run = 0; run < TC_RUN_COUNT; run++) {
    name->runs[run] = (struct tc_name_state){.file = file, .is_link = is_link};
    file->runs[run].name_count++;
  }
}

static void look_at(struct tc_name *name, const char *function) {
  struct stat status;
  if (lstat(name->path, &status) != 0) {
    name->absence = errno;
    const char *last = basename(name->path);
    if (tc_find_entry(&removal_kind, last, strlen(last)) && tc_replaying())
      refuse_second_spelling(name, function);
    return;
  }
  bool is_link = S_ISLNK(status.st_mode);
  if (is_link && stat(name->path, &status) != 0) {
    tc_refuse_name(name, function, "which is a dangling link");
    return;
  }
  struct tc_file *file = tc_existing_file(&status, -1, name->path);
  if (!file)
    return;
  if (file->is_fresh || file->runs[TC_LIVE_RUN].name_count < file->runs[TC_AT_START].name_count)
    refuse_second_spelling(name, function);
  if (!file->path)
    file->path = name->path;
  tc_bind_from_start(name, file, is_link);
}

struct tc_name *tc_find_name(const char *path, bool *is_new) {
  char normal[PATH_MAX];
  size_t length = normalise(normal, path);
  struct tc_name *name = tc_entry(&name_kind, normal, length);
  *is_new = name && !name->path;
  if (*is_new) {
    name->absence = ENOENT;
    name->path = keep(normal);
  }
  return name && name->path ? name : NULL;
}

struct tc_name *tc_name(const char *path, const char *function) {
  if (tc_mode() == TC_IDLE)
    return NULL;
  if (tc_runs_apart())
    return tc_resolve(path, function);
  size_t length = path ? tc_string_length(path) : PATH_MAX;
  if (length >= PATH_MAX) {
    tc_give_up("calls %s with a path that is null or too long", function);
    return NULL;
  }
  bool is_new;
  struct tc_name *name = tc_find_name(path, &is_new);
  if (!name)
    return NULL;
  int saved_errno = errno;
  if (is_new)
    look_at(name, function);
  errno = saved_errno;
  const struct tc_name_state *state = tc_name_state(name);
  if (state->file && (state->file->is_regular || state->is_link) && path[length - 1] == '/')
    tc_refuse_name(name, function, "with a slash at the end");
  return tc_mode() == TC_IDLE ? NULL : name;
}

struct tc_name *tc_temporary_name(const char *path, const char *pattern) {
  bool is_new;
  struct tc_name *name = tc_find_name(path, &is_new);
  if (name && is_new)
    name->pattern = keep(pattern);
  return name;
}

/* The umask function can only read the mask by setting it. */
static mode_t creation_mask(void) {
  char text[512] = "";
  int status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const char *line = read(status, text, sizeof text - 1) > 0 ? strstr(text, "\nUmask:") : NULL;
  close(status);
  if (line)
    return (mode_t)strtoul(strchr(line, ':') + 1, NULL, 8);
  tc_give_up("creates a file whose permissions cannot be worked out");
  return 0;
}

static unsigned *change_count(void) {
  static const struct tc_entry_kind kind = {.size = sizeof(unsigned), .rewind = tc_rewind_count};
  return tc_entry(&kind, NULL, 0);
}

unsigned tc_name_changes(void) {
  const unsigned *count = change_count();
  return count ? *count : 0;
}

static void note_change(struct tc_name_state *state) {
  unsigned *count = change_count();
  if (count)
    ++*count;
  state->site = tc_site();
}

/* The nth file that a run creates under a name is the other runs' nth too. */
static struct tc_file *next_fresh_file(struct tc_name *name, mode_t type) {
  static const struct tc_entry_kind count_kind = {.size = sizeof(unsigned),
                                                  .rewind = tc_rewind_count};
  static const struct tc_entry_kind creation_kind = {.size = sizeof(struct tc_file *)};
  unsigned *count = name ? &tc_name_state(name)->creations : tc_entry(&count_kind, NULL, 0);
  uintptr_t key[] = {(uintptr_t)name, count ? (*count)++ : 0, type};
  struct tc_file **file = tc_entry(&creation_kind, key, sizeof key);
  if (file && !*file)
    *file = tc_new_file();
  return file ? *file : NULL;
}

static void set_fresh_mode(struct tc_file *file, mode_t mode, int descriptor) {
  struct stat status;
  if (tc_replaying()) {
    bool is_as_live = file->has_status && file->creation_mode == mode;
    tc_contents(file)->mode = is_as_live ? file->status.st_mode : mode & ~creation_mask();
  } else if ((descriptor < 0 ? stat(file->path, &status) : fstat(descriptor, &status)) == 0) {
    tc_identify_file(file, &status);
    file->creation_mode = mode;
    tc_contents(file)->mode = status.st_mode;
  } else {
    tc_give_up("creates a directory that is gone at once");
  }
}

/* The same for both sides' nth file under one name. */
static uint64_t made_up_inode(struct tc_name *name) {
  static const struct tc_entry_kind kind = {.size = sizeof(unsigned)};
  unsigned *count = name ? &tc_name_state(name)->creations : tc_entry(&kind, NULL, 0);
  const char *path = name ? name->path : "/";
  return tc_hash(name ? *count : ++*count, path, strlen(path)) >> 1;
}

struct tc_file *tc_create_file(struct tc_name *name, mode_t mode, int descriptor) {
  struct tc_file *file = next_fresh_file(name, mode & S_IFMT);
  if (!file)
    return NULL;
  file->is_fresh = true;
  file->is_regular = S_ISREG(mode);
  if (name) {
    file->path = name->path;
    file->pattern = name->pattern;
    struct tc_name_state *state = tc_name_state(name);
    state->file = file;
    state->is_link = false;
    note_change(state);
    tc_contents(file)->site = state->site;
    tc_contents(file)->name_count++;
  }
  int saved_errno = errno;
  mode &= S_IFMT | PERMISSIONS;
  if (tc_replaying_apart())
    tc_make_up_status(file, mode & ~(mode_t)MADE_UP_MASK, made_up_inode(name));
  else
    set_fresh_mode(file, mode, descriptor);
  errno = saved_errno;
  return file;
}

void tc_rebind(struct tc_name *name, const struct tc_name *other) {
  struct tc_name_state *state = tc_name_state(name);
  const struct tc_name_state *target = other ? &other->runs[tc_this_run()] : NULL;
  if (state->file) {
    const char *last = basename(name->path);
    tc_entry(&removal_kind, last, strlen(last));
    tc_contents(state->file)->name_count--;
    if (state->file->runs[TC_AT_START].name_count > 1)
      refuse_second_spelling(name, "remove or rename");
  }
  state->file = target ? target->file : NULL;
  state->is_link = target && target->is_link;
  note_change(state);
  if (state->file)
    tc_contents(state->file)->name_count++;
}

int tc_absence_of(const struct tc_name *name) {
  tc_note_idle_lookup("the file", name->path);
  return name->absence;
}

/* The real file system can say, if the live run left this name as the replay has it. */
int tc_predict_access(struct tc_name *name, int access, const char *function) {
  struct tc_file *file = tc_name_state(name)->file;
  if (!file)
    return tc_absence_of(name);
  mode_t mode = tc_contents(file)->mode;
  if (access == F_OK)
    return 0;
  if (tc_runs_apart() && (!name->is_outside || tc_is_made_up_device(file)))
    return (mode_t)access * S_IXUSR & ~mode ? EACCES : 0;
  if (name->runs[TC_LIVE_RUN].file == file && file->runs[TC_LIVE_RUN].mode == mode) {
    int saved_errno = errno;
    int error = faccessat(AT_FDCWD, name->path, access, AT_EACCESS) == 0 ? 0 : errno;
    errno = saved_errno;
    return error;
  }
  bool is_ours = file->is_fresh || file->status.st_uid == geteuid();
  mode_t needed = (mode_t)access * S_IXUSR;
  if (!is_ours || (mode & needed) != needed)
    tc_refuse_name(name, function, "which the new revision removes or changes");
  return 0;
}

static struct tc_name *parent_of(const struct tc_name *name, const char *function) {
  if (tc_runs_apart())
    return name->parent;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", name->path);
  return tc_name(dirname(path), function);
}

int tc_predict_change(struct tc_name *name, const char *function) {
  if (!tc_name_state(name)->file && (name->absence != ENOENT || !*name->path || name->is_blocked))
    return name->absence;
  return tc_predict_access(parent_of(name, function), W_OK | X_OK, function);
}

struct tc_question tc_name_question(struct tc_name *name, const char *function, int64_t detail) {
  struct tc_file *file = tc_name_state(name)->file;
  struct tc_name *parent = file ? NULL : parent_of(name, function);
  return (struct tc_question){
      function,
      name,
      {detail, file ? tc_contents(file)->mode : 0, parent && tc_name_state(parent)->file}};
}
