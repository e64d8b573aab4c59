/* Listing a folder when the sides run apart. The entries are those that it had when it was opened.
 */
#include "libc/apart.h"

struct item {
  struct item *next;
  struct dirent entry;
};

struct listing {
  struct tc_handle *handle; /* NULL unless it is open */
  struct item *unread;
  long position;
};

static void compare_listing(const void *old_entry, const void *new_entry,
                            const struct tc_comparison *comparison) {
  const struct listing *before = old_entry;
  const struct listing *now = new_entry;
  if (before && now && before->handle && now->handle)
    tc_compare_listing_positions(comparison, now->handle->runs[TC_LAST_REPLAY].file->path,
                                 before->position, now->position);
}

static const struct tc_entry_kind listing_kind = {.size = sizeof(struct listing),
                                                  .compare_apart = compare_listing};

static void add_item(struct item **place, const char *name, ino_t inode, unsigned char type) {
  struct item *item = tc_scratch(sizeof *item);
  *item = (struct item){*place, {.d_ino = inode, .d_reclen = sizeof item->entry, .d_type = type}};
  snprintf(item->entry.d_name, sizeof item->entry.d_name, "%s", name);
  *place = item;
}

static void add_real_item(void *list, const struct dirent64 *entry) {
  add_item(list, entry->d_name, entry->d_ino, entry->d_type);
}

/* Sorted, so that the order in which a side made its files does not show. */
static void add_own_item(struct item **list, const char *name, const struct tc_file *file) {
  while (*list && strcmp((*list)->entry.d_name, name) < 0)
    list = &(*list)->next;
  add_item(list, name, file->status.st_ino, IFTODT(file->status.st_mode));
}

static void list_own(struct tc_name *name, struct item **list) {
  add_own_item(list, ".", tc_name_state(name)->file);
  add_own_item(list, "..", tc_name_state(name->parent ? name->parent : name)->file);
  for (struct tc_name *child = name->first_child; child; child = child->next_sibling)
    if (tc_name_state(child)->file)
      add_own_item(list, basename(child->path), tc_name_state(child)->file);
}

DIR *tc_open_listing(struct tc_name *name) {
  name = name->target ? name->target : name;
  struct tc_file *file = tc_name_state(name)->file;
  int error = file && !S_ISDIR(tc_contents(file)->mode) ? ENOTDIR
                                                        : tc_predict_access(name, R_OK, "opendir");
  if (error) {
    errno = error;
    return NULL;
  }
  struct item *items = NULL;
  if (name->is_outside)
    tc_list_outside(name, add_real_item, &items);
  else
    list_own(name, &items);
  struct tc_handle *handle = tc_open_handle(name, file, O_RDONLY | O_CLOEXEC, -1);
  void *stream = tc_stream_address(tc_state(handle)->descriptor);
  struct listing *listing = tc_entry(&listing_kind, &stream, sizeof stream);
  *listing = (struct listing){.handle = handle, .unread = items};
  return stream;
}

static struct listing *listing_of(const void *stream, const char *function) {
  struct listing *listing = tc_find_entry(&listing_kind, &stream, sizeof stream);
  if (!stream || (listing && !listing->handle))
    tc_fault("use of a directory stream that is null or closed");
  if (!listing || !tc_state(listing->handle)->is_open)
    tc_give_up("calls %s on a directory that it does not have open", function);
  return listing;
}

struct dirent *tc_read_listing(DIR *stream) {
  struct listing *listing = listing_of(stream, "readdir");
  struct item *item = listing->unread;
  if (!item)
    return NULL;
  listing->unread = item->next;
  item->entry.d_off = ++listing->position;
  return memcpy(tc_result_buffer(stream, sizeof item->entry), &item->entry, sizeof item->entry);
}

int tc_close_listing(DIR *stream) {
  if (!stream)
    return tc_fail(EINVAL);
  struct listing *listing = listing_of(stream, "closedir");
  tc_note_closed(listing->handle);
  listing->handle = NULL;
  return 0;
}
