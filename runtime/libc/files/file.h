/* Each run's view of the files that the call touches.
 *
 * The live side does the real thing and then applies it to its view; a replay only applies it. What
 * is compared is the two views at the end, so it does not matter through which calls, in which
 * chunks or in which order the bytes went. */
#ifndef TWINCALL_LIBC_FILE_H
#define TWINCALL_LIBC_FILE_H

#include "image.h"
#include "libc/record.h"

enum { TC_LABEL_SIZE = 256 };

struct tc_write {
  const struct tc_write *previous;
  off_t offset;
  size_t size;
  uint32_t site;
};

struct tc_contents {
  struct tc_image written;
  struct tc_write *last_write;
  off_t size;        /* of a sequential file, only what this run sent */
  off_t kept;        /* how much of the original has survived truncation */
  off_t sent;        /* bytes written, wherever they went */
  off_t taken;       /* bytes read from a sequential file */
  unsigned rewrites; /* how often bytes that it had were overwritten or cut off */
  int shared_locks, exclusive_locks;
  mode_t mode;
  int name_count;
  int open_count; /* of handles that this run opened */
  uint32_t site;  /* of the latest effect other than a write */
  const struct tc_handle *unflushed_by;
  const struct tc_stop *last_stop;
  const struct tc_failure *last_failure;
};

/* A regular file has contents that can be reached at any offset. Anything else is sequential: its
 * input and its output are two separate sequences, counted from the start of the call. */
struct tc_file {
  bool is_regular;
  bool is_inherited; /* the caller has it open */
  bool is_fresh;     /* a run created it */
  bool is_fixed;     /* a side that runs apart may not change it */
  bool has_status;
  struct stat status;
  const char *path;     /* the first by which it was reached, or NULL */
  const char *pattern;  /* if it is temporary, what its name was made from */
  int descriptor;       /* the caller's, if it is inherited */
  mode_t creation_mode; /* as the live side asked, if it is fresh */
  struct tc_image seen; /* what is known of the original contents, or of the input */
  struct tc_stop *first_stop, *final_stop;
  struct tc_failure *first_failure, *final_failure;
  const struct tc_handle *live_reader;
  int own_reader;             /* a descriptor that a replay opened, plus one */
  struct tc_file *operations; /* one line for each lock and the like */
  struct tc_file *operated;   /* the reverse */
  struct tc_contents runs[TC_RUN_COUNT];
};

static inline struct tc_contents *tc_contents(struct tc_file *file) {
  return &file->runs[tc_this_run()];
}

/* An empty sequential file. */
struct tc_file *tc_new_file(void);

/* The file with this status, which the descriptor or else the path leads to. */
struct tc_file *tc_existing_file(const struct stat *status, int descriptor, const char *path);

/* Tells which inode a fresh file has. */
void tc_identify_file(struct tc_file *file, const struct stat *status);

/* As tc_image_span, of a regular file as a run has it. The absent bytes are original but unseen. */
struct tc_span tc_file_span(const struct tc_file *file, enum tc_run run, off_t offset,
                            size_t limit);

void tc_write_file(struct tc_file *file, off_t offset, const void *bytes, size_t size);
void tc_note_output_to(const struct tc_file *file); /* longest.c */
void tc_truncate_file(struct tc_file *file, off_t size);

/* Notes an effect that leaves the contents alone. Those on one file must agree in order. */
void tc_note_operation(struct tc_file *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Notes that the two times were set, which are as futimens takes them. */
void tc_note_times(struct tc_file *file, const struct timespec *times);

/* Gives up if a stream other than this handle's, if any, may hold bytes meant for the file. */
void tc_require_flushed(struct tc_file *file, const struct tc_handle *handle, const char *function);

/* What a report calls a file, and the same without what varies from run to run. */
struct tc_label {
  char path[TC_LABEL_SIZE];
  char identity[TC_LABEL_SIZE];
  enum tc_place_kind place;
  const char *name; /* by which it can be opened, or NULL */
};

struct tc_label tc_path_label(const char *path, const char *pattern);
struct tc_label tc_file_label(const struct tc_file *file);

/* Reports a difference in one aspect, such as "position of ", of what has this label. */
void tc_report_file(const struct tc_comparison *comparison, const char *aspect,
                    const struct tc_label *label, struct tc_effect_difference difference);

/* Holds one file as the old side left it against another, or the same, as the new side left it. */
void tc_compare_contents(const struct tc_comparison *comparison, const struct tc_label *label,
                         const struct tc_file *old, const struct tc_file *new);
void tc_compare_file(void *entry, const struct tc_comparison *comparison);

/* For sides that run apart: the operations on a file, and how often it is left open. Either file
 * may be NULL. */
void tc_compare_uses(const struct tc_comparison *comparison, const struct tc_file *old,
                     const struct tc_file *new);

void tc_compare_listing_positions(const struct tc_comparison *comparison, const char *path,
                                  long old, long new);

#endif
