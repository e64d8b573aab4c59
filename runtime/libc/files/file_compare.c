/* Finds the first byte at which two views of a file differ, and words the difference. The cost
 * follows what the runs wrote, not the size of the file. */
#include "file.h"

#include "support/excerpt.h"

enum { CONTEXT_BEFORE = 32, CONTEXT_AFTER = 40, VALUE_SIZE = 400 };

struct tc_label tc_path_label(const char *path, const char *pattern) {
  struct tc_label label = {.place = TC_PLACE_FILE, .name = path};
  const char *steady = pattern ? pattern : path;
  struct tc_text text = tc_text_in(label.path, sizeof label.path);
  tc_print(&text, "file ");
  tc_print_quoted(&text, path, strlen(path));
  text = tc_text_in(label.identity, sizeof label.identity);
  tc_print(&text, "file ");
  tc_print_quoted(&text, steady, strlen(steady));
  return label;
}

static struct tc_label plain_label(const char *name) {
  struct tc_label label = {.place = TC_PLACE_FILE};
  snprintf(label.path, sizeof label.path, "%s", name);
  snprintf(label.identity, sizeof label.identity, "%s", name);
  return label;
}

/* The caller's descriptor may have been closed since, and its number used again. */
static struct tc_label descriptor_label(const struct tc_file *file) {
  struct tc_label label = plain_label("descriptor");
  struct tc_text text = tc_text_in(label.path, sizeof label.path);
  tc_print(&text, "descriptor %d", file->descriptor);
  char link[32];
  char target[TC_LABEL_SIZE];
  struct stat status;
  snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
  ssize_t length = readlink(link, target, sizeof target);
  if (length > 0 && fstat(file->descriptor, &status) == 0 && status.st_ino == file->status.st_ino) {
    tc_print(&text, " (");
    tc_print_quoted(&text, target, (size_t)length);
    tc_print(&text, ")");
  }
  return label;
}

struct tc_label tc_file_label(const struct tc_file *file) {
  static const char *const standard[] = {"stdin", "stdout", "stderr"};
  if (file->operated)
    file = file->operated;
  if (file->path)
    return tc_path_label(file->path, file->pattern);
  if (!file->is_inherited)
    return plain_label("temporary file");
  if (file->descriptor > STDERR_FILENO)
    return descriptor_label(file);
  struct tc_label label = plain_label(standard[file->descriptor]);
  if (file->descriptor != STDIN_FILENO)
    label.place = file->descriptor == STDOUT_FILENO ? TC_PLACE_STDOUT : TC_PLACE_STDERR;
  return label;
}

void tc_report_file(const struct tc_comparison *comparison, const char *aspect,
                    const struct tc_label *label, struct tc_effect_difference difference) {
  char path[2 * TC_LABEL_SIZE];
  char identity[2 * TC_LABEL_SIZE];
  snprintf(path, sizeof path, "%s%s", aspect, label->path);
  snprintf(identity, sizeof identity, "%s%s", aspect, label->identity);
  difference.path = path;
  difference.identity = identity;
  difference.file = label->name;
  if (difference.is_output)
    difference.place = *aspect ? TC_PLACE_FILE : label->place;
  comparison->sink(&difference, comparison->context);
}

struct search {
  const struct tc_file *old;
  const struct tc_file *new;
  enum tc_run new_run;
  const struct tc_comparison *comparison;
  const char *identity; /* NULL unless the comparison is asked for excuses */
  off_t end;            /* the first difference so far, or the end of the shorter view */
};

static bool is_excused(const struct search *search, struct tc_output_spot spot) {
  return search->identity &&
         search->comparison->excuses(&(struct tc_effect_difference){.is_output = true,
                                                                    .identity = search->identity,
                                                                    .spot = &spot},
                                     search->comparison->context);
}

static bool is_unsteady(const struct search *search, off_t offset, unsigned char byte) {
  if (is_excused(search, (struct tc_output_spot){.offset = offset, .old_value = byte}))
    return true;
  if (!search->comparison->skip_unsteady)
    return false;
  const struct tc_image *earlier = &search->old->runs[TC_EARLIER_REPLAY].written;
  struct tc_span span = tc_image_span(earlier, offset, 1);
  return span.bytes && *span.bytes != byte;
}

/* An original byte that nobody read is equal only to itself. */
static size_t equal_length(const struct search *search, off_t offset, struct tc_span old,
                           struct tc_span new) {
  if (!old.bytes || !new.bytes)
    return old.bytes == new.bytes && search->old == search->new ? new.size : 0;
  if (memcmp(old.bytes, new.bytes, new.size) == 0)
    return new.size;
  size_t i = 0;
  while (i < new.size &&
         (old.bytes[i] == new.bytes[i] || is_unsteady(search, offset + (off_t)i, old.bytes[i])))
    i++;
  return i;
}

static void search_range(struct search *search, off_t offset, off_t end) {
  while (offset < end && offset < search->end) {
    size_t limit = (size_t)((end < search->end ? end : search->end) - offset);
    struct tc_span old = tc_file_span(search->old, TC_LAST_REPLAY, offset, limit);
    struct tc_span new = tc_file_span(search->new, search->new_run, offset, old.size);
    size_t length = equal_length(search, offset, old, new);
    offset += (off_t)length;
    if (length < new.size)
      search->end = offset;
  }
}

/* Neighbouring writes are searched as one. */
static void search_writes(struct search *search, const struct tc_write *write) {
  while (write) {
    off_t end = write->offset + (off_t)write->size;
    off_t start = end;
    for (; write && write->offset + (off_t)write->size == start; write = write->previous)
      start = write->offset;
    search_range(search, start, end);
  }
}

static off_t first_difference(struct search search) {
  const struct tc_contents *old = &search.old->runs[TC_LAST_REPLAY];
  const struct tc_contents *new = &search.new->runs[search.new_run];
  off_t least_kept = old->kept < new->kept ? old->kept : new->kept;
  off_t most_kept = old->kept < new->kept ? new->kept : old->kept;
  search.end = old->size < new->size ? old->size : new->size;
  search_range(&search, search.old == search.new ? least_kept : 0, most_kept);
  search_writes(&search, old->last_write);
  search_writes(&search, new->last_write);
  return search.end;
}

static int byte_at(const struct tc_file *file, enum tc_run run, off_t offset) {
  if (offset < 0 || offset >= file->runs[run].size)
    return EOF;
  struct tc_span span = tc_file_span(file, run, offset, 1);
  return span.bytes ? *span.bytes : EOF;
}

/* Shows the line around an offset, as far as it is known. Returns the column of that byte, or 0. */
static size_t show_excerpt(char *value, const struct tc_file *file, enum tc_run run, off_t offset) {
  off_t start = offset;
  while (offset - start < CONTEXT_BEFORE && byte_at(file, run, start - 1) != EOF &&
         byte_at(file, run, start - 1) != '\n')
    start--;
  char excerpt[CONTEXT_BEFORE + CONTEXT_AFTER];
  size_t length = 0;
  for (int byte = 0; length < sizeof excerpt && byte != '\n' && byte != EOF;) {
    byte = byte_at(file, run, start + (off_t)length);
    if (byte != EOF)
      excerpt[length++] = (char)byte;
  }
  struct tc_text text = tc_text_in(value, VALUE_SIZE);
  off_t size = file->runs[run].size;
  int before = byte_at(file, run, start - 1);
  bool goes_on =
      length == sizeof excerpt && excerpt[length - 1] != '\n' && start + (off_t)length < size;
  size_t mark = 0;
  if (length > 0)
    mark = tc_print_excerpt(&text, (struct tc_excerpt){excerpt, length, (size_t)(offset - start),
                                                       before != EOF && before != '\n', goes_on});
  else
    tc_print(&text, "%s", offset < size ? "what was there before" : "nothing");
  if (start > 0 || (off_t)length < size)
    tc_print(&text, " (at byte %jd of %jd)", (intmax_t)start, (intmax_t)size);
  return mark;
}

static uint32_t site_of(const struct tc_contents *contents, off_t offset) {
  for (const struct tc_write *write = contents->last_write; write; write = write->previous)
    if (offset >= write->offset && offset - write->offset < (off_t)write->size)
      return write->site;
  return contents->last_write ? contents->last_write->site : contents->site;
}

/* Asks for excuses. Returns whether a difference is left, and moves `offset` to it. */
static bool find_spot(struct search search, const char *identity, off_t *offset,
                      struct tc_output_spot *spot) {
  const off_t old_size = search.old->runs[TC_LAST_REPLAY].size;
  const off_t new_size = search.new->runs[search.new_run].size;
  if (search.comparison->excuses) {
    search.identity = identity;
    *offset = first_difference(search);
  }
  if (*offset < old_size && *offset < new_size) {
    *spot = (struct tc_output_spot){*offset, byte_at(search.old, TC_LAST_REPLAY, *offset), false};
    return true;
  }
  *spot = (struct tc_output_spot){-1, old_size, new_size > old_size};
  return old_size != new_size && !is_excused(&search, *spot);
}

void tc_compare_contents(const struct tc_comparison *comparison, const struct tc_label *label,
                         const struct tc_file *old, const struct tc_file *new) {
  const struct tc_contents *old_run = &old->runs[TC_LAST_REPLAY];
  const struct tc_contents *new_run = &new->runs[comparison->new_run];
  const struct search search = {old, new, comparison->new_run, comparison, NULL, 0};
  off_t offset = first_difference(search);
  if (offset == old_run->size && offset == new_run->size && old_run->mode == new_run->mode)
    return;
  char old_value[VALUE_SIZE];
  char new_value[VALUE_SIZE];
  char identity[2 * TC_LABEL_SIZE];
  const char *aspect = new->operated ? "operations on " : "";
  struct tc_label own_label = label ? *label : tc_file_label(new);
  struct tc_output_spot spot;
  struct tc_effect_difference difference = {
      .is_output = true, .old_value = old_value, .new_value = new_value, .spot = &spot};
  snprintf(identity, sizeof identity, "%s%s", aspect, own_label.identity);
  if (find_spot(search, identity, &offset, &spot)) {
    difference.old_mark = show_excerpt(old_value, old, TC_LAST_REPLAY, offset);
    difference.new_mark = show_excerpt(new_value, new, comparison->new_run, offset);
    difference.old_site = site_of(old_run, offset);
    difference.new_site = site_of(new_run, offset);
    tc_report_file(comparison, aspect, &own_label, difference);
  }
  if (old_run->mode != new_run->mode) {
    snprintf(old_value, VALUE_SIZE, "%#o", old_run->mode);
    snprintf(new_value, VALUE_SIZE, "%#o", new_run->mode);
    difference.old_mark = difference.new_mark = 0;
    difference.spot = NULL;
    difference.old_site = old_run->site;
    difference.new_site = new_run->site;
    tc_report_file(comparison, "mode of ", &own_label, difference);
  }
}

/* A file that a run made and removed again, or that it replaced, is of no concern to anyone. */
static bool outlives(const struct tc_file *file, enum tc_run run) {
  if (file->runs[run].name_count > 0 || file->runs[run].open_count > 0)
    return true;
  return !file->is_fresh && (!file->is_regular || file->is_inherited || file->status.st_nlink > 1);
}

static void compare_open_counts(const struct tc_comparison *comparison, const struct tc_file *file,
                                const struct tc_contents *old, const struct tc_contents *new) {
  if (old->open_count == new->open_count)
    return;
  char old_value[32];
  char new_value[32];
  snprintf(old_value, sizeof old_value, "%d left open", old->open_count);
  snprintf(new_value, sizeof new_value, "%d left open", new->open_count);
  struct tc_label label = tc_file_label(file);
  tc_report_file(comparison, "descriptors of ", &label,
                 (struct tc_effect_difference){.is_output = true,
                                               .old_value = old_value,
                                               .new_value = new_value,
                                               .old_site = old->site,
                                               .new_site = new->site});
}

void tc_compare_file(void *entry, const struct tc_comparison *comparison) {
  const struct tc_file *file = entry;
  if (outlives(file, TC_LAST_REPLAY) && outlives(file, TC_LIVE_RUN))
    tc_compare_contents(comparison, NULL, file, file);
  compare_open_counts(comparison, file, &file->runs[TC_LAST_REPLAY], &file->runs[TC_LIVE_RUN]);
}

static void compare_operations(const struct tc_comparison *comparison, const struct tc_file *old,
                               const struct tc_file *new) {
  struct tc_file none = {.operated = (old ? old : new)->operated};
  tc_compare_contents(comparison, NULL, old ? old : &none, new ? new : &none);
}

void tc_compare_uses(const struct tc_comparison *comparison, const struct tc_file *old,
                     const struct tc_file *new) {
  static const struct tc_file unused;
  const struct tc_file *labelled = new ? new : old;
  old = old ? old : &unused;
  new = new ? new : &unused;
  if (old->operations || new->operations)
    compare_operations(comparison, old->operations, new->operations);
  compare_open_counts(comparison, labelled, &old->runs[TC_LAST_REPLAY], &new->runs[TC_LAST_REPLAY]);
}

void tc_compare_listing_positions(const struct tc_comparison *comparison, const char *path,
                                  long old, long new) {
  if (old == new)
    return;
  char old_value[32];
  char new_value[32];
  snprintf(old_value, sizeof old_value, "entry %ld", old);
  snprintf(new_value, sizeof new_value, "entry %ld", new);
  struct tc_label label = tc_path_label(path, NULL);
  tc_report_file(comparison, "position of ", &label,
                 (struct tc_effect_difference){.old_value = old_value, .new_value = new_value});
}
