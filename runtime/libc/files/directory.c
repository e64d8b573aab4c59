/* Listing a directory that the call opens itself. A replay gets the live side's entries, provided
 * that it has changed as many names by the time it asks. */
#include "libc/apart.h"

/* The nth opening of one path. */
struct listing {
  struct tc_name *name;
  DIR *stream;
  struct dirent entry; /* the latest that a replay was given */
  struct listing_state {
    struct tc_file *file; /* NULL unless it is open */
    long position;
  } runs[TC_RUN_COUNT];
};

static void rewind_listing(void *entry) {
  ((struct listing *)entry)->runs[TC_LAST_REPLAY] = (struct listing_state){0};
}

static void compare_listing(void *entry, const struct tc_comparison *comparison) {
  const struct listing *listing = entry;
  const struct listing_state *old = &listing->runs[TC_LAST_REPLAY];
  const struct listing_state *new = &listing->runs[TC_LIVE_RUN];
  if (old->file && new->file)
    tc_compare_listing_positions(comparison, listing->name->path, old->position, new->position);
}

static const struct tc_entry_kind listing_kind = {
    .size = sizeof(struct listing), .rewind = rewind_listing, .compare = compare_listing};

/* Which listing a DIR pointer stands for now: the live side may get one address many times. */
static struct listing **binding_of(const DIR *stream) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct listing *)};
  uintptr_t key[] = {(uintptr_t)stream, tc_this_run()};
  return tc_entry(&kind, key, sizeof key);
}

static DIR *start_listing(struct listing *listing) {
  struct listing **binding = binding_of(listing->stream);
  struct tc_file *file = tc_name_state(listing->name)->file;
  if (!binding)
    return listing->stream;
  if (!file || (*binding && (*binding)->runs[tc_this_run()].file)) {
    tc_refuse_name(listing->name, "opendir", "in an order that cannot be replayed");
    return listing->stream;
  }
  *binding = listing;
  listing->runs[tc_this_run()].file = file;
  tc_contents(file)->open_count++;
  return listing->stream;
}

DIR *tc_model_opendir(const char *path) {
  struct tc_name *name = tc_name(path, "opendir");
  if (!name)
    return opendir(path);
  if (tc_runs_apart())
    return tc_open_listing(name);
  struct tc_question question = tc_name_question(name, "opendir", tc_name_changes());
  struct {
    struct listing *listing;
    int error;
  } answer = {0};
  if (!tc_replaying()) {
    DIR *stream = opendir(path);
    answer.error = errno;
    answer.listing = stream ? tc_unkeyed_entry(&listing_kind) : NULL;
    if (answer.listing)
      *answer.listing = (struct listing){.name = name, .stream = stream};
    tc_remember(&question, &answer, sizeof answer);
    return answer.listing ? start_listing(answer.listing) : stream;
  }
  if (!tc_recall(&question, &answer, sizeof answer) || (answer.listing && tc_repeats(&question)))
    tc_refuse_name(name, "opendir", "when the new revision does not");
  if (answer.listing)
    return start_listing(answer.listing);
  errno = answer.error;
  return NULL;
}

static struct listing *open_listing(const DIR *stream, const char *function) {
  struct listing **binding = binding_of(stream);
  if (binding && *binding && (*binding)->runs[tc_this_run()].file)
    return *binding;
  tc_give_up("calls %s on a directory that the call did not open", function);
  return NULL;
}

struct dirent *tc_model_readdir(DIR *stream) {
  if (tc_replaying_apart())
    return tc_read_listing(stream);
  struct listing *listing = open_listing(stream, "readdir");
  if (!listing)
    return readdir(stream);
  long position = listing->runs[tc_this_run()].position++;
  struct tc_question question = {__func__, listing, {position, tc_name_changes()}};
  if (tc_replaying()) {
    if (!tc_recall(&question, &listing->entry, sizeof listing->entry))
      tc_refuse_name(listing->name, "readdir", "for an entry that the new revision did not read");
    return listing->entry.d_reclen > 0 ? &listing->entry : NULL;
  }
  int saved_errno = errno;
  errno = 0;
  struct dirent *entry = readdir(stream);
  if (errno != 0)
    tc_refuse_name(listing->name, "readdir", "which fails");
  else
    errno = saved_errno;
  struct dirent copy = {0};
  if (entry)
    memcpy(&copy, entry, tc_smaller(entry->d_reclen, sizeof copy));
  tc_remember(&question, &copy, sizeof copy);
  return entry;
}

int tc_model_closedir(DIR *stream) {
  if (tc_replaying_apart())
    return tc_close_listing(stream);
  struct listing *listing = open_listing(stream, "closedir");
  if (listing) {
    tc_contents(listing->runs[tc_this_run()].file)->open_count--;
    listing->runs[tc_this_run()].file = NULL;
  }
  return tc_replaying() ? 0 : closedir(stream);
}
