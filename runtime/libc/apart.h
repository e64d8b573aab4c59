/* The world as a side sees it when the sides run apart: made up, and the same in every process.
 * Everything here runs in a replay, so nothing that gives up returns. */
#ifndef TWINCALL_LIBC_APART_H
#define TWINCALL_LIBC_APART_H

#include "libc/files/handle.h"
#include "libc/files/name.h"

/* What getcwd says. Nothing of that name is ever looked for or made. */
#define TC_FOLDER "/twincall"

enum { TC_EPOCH = 1700000000 };

/* As on ext4. A limit keeps offsets from overflowing. */
#define TC_LARGEST_FILE ((off_t)1 << 44)

/* meter.c */

/* Moves one of this side's counters, and returns where it stood. Between calls, the side that is
 * behind catches up, so that a reading which only one side took does not shift all later ones. */
uint64_t tc_advance(const void *source, int64_t detail, uint64_t amount);

/* lookups.c */

/* Notes a question whose answer here tells nothing. It does nothing in a shadow build. */
void tc_note_idle_lookup(const char *what, const char *name);

/* numbering.c */

/* A descriptor that this side does not have open. Both get the same one for the same path. */
int tc_number_descriptor(const char *path, bool only_reads);

/* The address that stands for a descriptor's FILE or DIR. */
void *tc_stream_address(int descriptor);

/* results.c */

/* This side's buffer for one owner, which always asks for the same size. */
void *tc_result_buffer(const void *owner, size_t size);

/* folder.c */

/* Follows a path, which may be null. Every spelling of one place gives the same name. */
struct tc_name *tc_resolve(const char *path, const char *function);

/* Stands for a path at which every function fails with this errno. */
struct tc_name *tc_blocked_name(const char *path, int error);

/* These do nothing in a shadow build. Otherwise they give up on what is not the side's own. */
void tc_will_change_name(const struct tc_name *name, const char *function);
void tc_will_change_file(const struct tc_file *file, const char *function);

bool tc_is_empty_folder(struct tc_name *name);

/* Needs room for PATH_MAX bytes. Returns 0 or an errno. */
int tc_absolute_path(struct tc_name *name, char *to);

/* outside.c */

/* Finds out what a name outside the folder is. Returns the text of a symbolic link, or NULL. */
const char *tc_look_outside(struct tc_name *name, const char *function);

/* Calls back with each entry of a real folder. */
void tc_list_outside(const struct tc_name *name, void (*add)(void *, const struct dirent64 *),
                     void *context);

/* made_up.c */

/* Gives a file the status of one that has just been made. */
void tc_make_up_status(struct tc_file *file, mode_t mode, uint64_t inode);

/* NULL unless the path is that of a device which is simulated. */
struct tc_file *tc_made_up_device(const char *path);

/* Reads from stdin, a device or a folder. */
struct tc_input tc_made_up_input(const struct tc_file *file, void *to, size_t size, int delimiter);

static inline bool tc_is_made_up_device(const struct tc_file *file) {
  return S_ISCHR(file->status.st_mode) && tc_runs_apart();
}

/* random.c. Serves in every mode; the buffer needs no announcing. */
void tc_take_entropy(void *to, size_t size);

/* listing.c */
DIR *tc_open_listing(struct tc_name *name);
struct dirent *tc_read_listing(DIR *stream);
int tc_close_listing(DIR *stream);

#endif
