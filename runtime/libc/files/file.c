/* Files, and the changes that a run makes to its view of them. */
#include "file.h"

#include "libc/apart.h"
#include "support/text.h"

#include <linux/magic.h>
#include <sys/vfs.h>

static void rewind_file(void *entry) {
  struct tc_file *file = entry;
  file->runs[TC_EARLIER_REPLAY] = file->runs[TC_LAST_REPLAY];
  file->runs[TC_LAST_REPLAY] = file->runs[TC_AT_START];
}

static void finish_file(void *entry) {
  struct tc_file *file = entry;
  if (file->own_reader)
    close(file->own_reader - 1);
  file->own_reader = 0;
}

static const struct tc_entry_kind file_kind = {.size = sizeof(struct tc_file),
                                               .rewind = rewind_file,
                                               .compare = tc_compare_file,
                                               .finish = finish_file};

struct tc_file *tc_new_file(void) {
  return tc_unkeyed_entry(&file_kind);
}

static struct tc_file **inode_slot(const struct stat *status) {
  static const struct tc_entry_kind inode_kind = {.size = sizeof(struct tc_file *)};
  uint64_t key[] = {status->st_dev, status->st_ino};
  return tc_entry(&inode_kind, key, sizeof key);
}

void tc_identify_file(struct tc_file *file, const struct stat *status) {
  struct tc_file **slot = inode_slot(status);
  if (slot)
    *slot = file;
  file->status = *status;
  file->has_status = true;
}

/* The kernel makes up these files as they are read, so their size says nothing. */
static bool is_made_up(const struct stat *status, int descriptor, const char *path) {
  struct statfs system;
  if (status->st_blocks > 0 || (path ? statfs(path, &system) : fstatfs(descriptor, &system)) != 0)
    return false;
  return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
         system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC;
}

struct tc_file *tc_existing_file(const struct stat *status, int descriptor, const char *path) {
  struct tc_file **slot = inode_slot(status);
  if (!slot || *slot)
    return slot ? *slot : NULL;
  struct tc_file *file = tc_new_file();
  if (!file)
    return NULL;
  file->is_regular = S_ISREG(status->st_mode) && !is_made_up(status, descriptor, path);
  off_t size = file->is_regular ? status->st_size : 0;
  for (int run = 0; run < TC_RUN_COUNT; run++)
    file->runs[run] = (struct tc_contents){.size = size, .kept = size, .mode = status->st_mode};
  tc_identify_file(file, status);
  return file;
}

struct tc_span tc_file_span(const struct tc_file *file, enum tc_run run, off_t offset,
                            size_t limit) {
  static const unsigned char hole[TC_IMAGE_PAGE_SIZE];
  const struct tc_contents *contents = &file->runs[run];
  struct tc_span span = tc_image_span(&contents->written, offset, limit);
  if (span.bytes)
    return span;
  if (offset >= contents->kept)
    return (struct tc_span){hole, span.size};
  return tc_image_span(&file->seen, offset,
                       tc_smaller(span.size, (size_t)(contents->kept - offset)));
}

static void log_write(struct tc_contents *contents, off_t offset, size_t size) {
  uint32_t site = tc_site();
  struct tc_write *last = contents->last_write;
  if (last && last->site == site && last->offset + (off_t)last->size == offset) {
    last->size += size;
    return;
  }
  struct tc_write *write = tc_scratch(sizeof *write);
  if (!write)
    return;
  *write = (struct tc_write){last, offset, size, site};
  contents->last_write = write;
}

void tc_write_file(struct tc_file *file, off_t offset, const void *bytes, size_t size) {
  if (size == 0 || tc_mode() == TC_IDLE)
    return;
  struct tc_contents *contents = tc_contents(file);
  log_write(contents, offset, size);
  tc_image_store(&contents->written, offset, bytes, size);
  contents->sent += (off_t)size;
  contents->rewrites += offset < contents->size;
  if (contents->size < offset + (off_t)size)
    contents->size = offset + (off_t)size;
}

void tc_truncate_file(struct tc_file *file, off_t size) {
  struct tc_contents *contents = tc_contents(file);
  contents->rewrites += size < contents->size;
  if (size < contents->size)
    tc_image_cut(&contents->written, size, contents->size);
  if (size < contents->kept)
    contents->kept = size;
  contents->size = size;
  contents->site = tc_site();
}

void tc_note_operation(struct tc_file *file, const char *format, ...) {
  if (!file->operations)
    file->operations = tc_new_file();
  if (!file->operations)
    return;
  file->operations->operated = file;
  char line[128];
  struct tc_text text = tc_text_in(line, sizeof line);
  va_list arguments;
  va_start(arguments, format);
  tc_vprint(&text, format, arguments);
  va_end(arguments);
  tc_print(&text, "\n");
  tc_write_file(file->operations, tc_contents(file->operations)->size, line, text.length);
}

void tc_note_times(struct tc_file *file, const struct timespec *times) {
  static const struct timespec now[] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
  struct timespec *const kept[] = {&file->status.st_atim, &file->status.st_mtim};
  times = times ? times : now;
  tc_will_read(times, sizeof now);
  for (int i = 0; i < 2 && tc_mode() != TC_IDLE; i++) {
    const char *which = i ? "modification" : "access";
    if (times[i].tv_nsec == UTIME_OMIT)
      continue;
    bool is_now = times[i].tv_nsec == UTIME_NOW;
    if (tc_runs_apart())
      *kept[i] = is_now ? (struct timespec){.tv_sec = TC_EPOCH} : times[i];
    if (is_now)
      tc_note_operation(file, "time of %s: now", which);
    else
      tc_note_operation(file, "time of %s: %jd.%09ld", which, (intmax_t)times[i].tv_sec,
                        times[i].tv_nsec);
  }
}

void tc_require_flushed(struct tc_file *file, const struct tc_handle *handle,
                        const char *function) {
  const struct tc_handle *writer = tc_contents(file)->unflushed_by;
  if (file->is_regular && writer && writer != handle)
    tc_give_up("calls %s on %s " TC_UNFLUSHED_BYTES, function, tc_file_label(file).path);
}
