/* What the core of the runtime offers to the libc models in libc/.
 *
 * A twin call runs the new revision once for real (TC_LIVE), undoes its writes, and runs the old
 * revision against the record (TC_REPLAY). To explain a difference, either revision may then be
 * replayed again, so a replay must leave the record as it found it. */
#ifndef TWINCALL_MODEL_H
#define TWINCALL_MODEL_H

#include "abi.h"
#include "place.h"

enum tc_mode {
  TC_IDLE,   /* no comparison, or one that was given up: behave as the real function */
  TC_LIVE,   /* do the real thing, and record what a replay will need */
  TC_REPLAY, /* touch nothing outside the process: answer from the record, capture effects */
};

/* Any function below may end the comparison. In a replay it then does not return; on the live
 * side it returns with the mode at TC_IDLE. All of them keep errno and are safe in TC_IDLE. */
enum tc_mode tc_mode(void);

/* Announces a write to the program's memory, before it happens. The range counts as initialised,
 * and as out of bounds where ASan says so, so it must be exact. */
void tc_will_write(void *address, size_t size);

/* Under ASan, makes a bad read a fault of this side before an interceptor can end the process. */
void tc_will_read(const void *address, size_t size);
void tc_will_read_string(const char *text, size_t limit); /* to the terminator, or limit bytes */
bool tc_checks_reads(void);

/* The real function reads this many bytes for certain, which a worker counts as steps. */
void tc_count_reading(size_t size);

/* Never compare this range in this call. Announced writes to it are still undone. */
void tc_ignore_range(const void *address, size_t size);

/* The call cannot be compared. The reason is a clause, such as "calls fork, which ...". */
void tc_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the reason for a file that is used while it is still being written. */
#define TC_UNFLUSHED_BYTES "while a stream holds unflushed bytes for it"

/* Gives up if another thread is running, which could otherwise see a rolled-back value. */
void tc_synchronise(const char *what);

/* This side ends. On the live side the caller then lets it take its normal course. */
void tc_fault(const char *what);
void tc_exit(const char *function, int status);
void tc_longjmp(const void *jump_buffer,
                int value); /* just returns if the jump stays in the side */

/* This side's version of a function that the program passed by pointer. */
tc_code *tc_callback(tc_code *function);

/* The program's heap. Live blocks come from the real allocator, and frees wait for the end of the
 * call. An alignment of 0 is malloc's. */
enum tc_allocator { TC_MALLOC, TC_NEW_OBJECT, TC_NEW_ARRAY, TC_GENERATED_HOOK };
void *tc_allocate(enum tc_allocator allocator, size_t size, size_t alignment);
void *tc_allocate_zeroed(size_t size);
void *tc_allocate_aligned_zeros(size_t size, size_t alignment); /* for a worker's arguments */
void *tc_reallocate(void *address, size_t size);
void tc_release(enum tc_allocator allocator, void *address);
size_t tc_usable_size(void *address);

/* Zeroed memory of our own, 16-byte aligned, that stays until the next twin call on this thread
 * begins. At the memory limit it gives up, and on the live side returns NULL. */
void *tc_scratch(size_t size);

/* Numbers an outside effect, so that a report can name the source line behind it. A model must call
 * this equally often in the live run and in a replay, or the numbers would not match. Never 0. */
uint32_t tc_site(void);

/* A hash of what the running side has written so far. `cost` gains the lines that were read. */
uint64_t tc_digest_of_writes(unsigned *cost);

/* The record of one call's outside effects. It belongs to libc/ and lives in scratch memory. The
 * slot is NULL when a call begins; while it stays so, the call has had no effects. */
struct tc_effects;
struct tc_effects **tc_effects_slot(void);

/* Where two outputs differ. At the end of the shorter one, `offset` is -1 and `old_value` is the
 * size of the old one. */
struct tc_output_spot {
  int64_t offset;
  int64_t old_value;
  bool is_longer; /* the new one, at that end */
};

struct tc_effect_difference {
  bool is_output;       /* else it is hidden state of libc, such as the position of a file */
  bool is_only_asked;   /* in a worker: the sides looked up different missing names */
  const char *path;     /* "stdout", "file \"log.txt\"", "rand()" */
  const char *identity; /* path without what varies from run to run, such as a temporary name */
  const char *old_value;
  const char *new_value;
  uint32_t old_site; /* from tc_site, or 0 */
  uint32_t new_site;
  enum tc_place_kind place;
  const char *file; /* its name, or NULL */
  size_t old_mark;  /* the column of the first differing byte in each value, or 0 */
  size_t new_mark;
  const struct tc_output_spot *spot; /* NULL unless bytes differ */
};
typedef void tc_effect_sink(const struct tc_effect_difference *difference, void *context);

/* Whether to pass over one byte of output. Only `identity`, `is_output` and `spot` are set. */
typedef bool tc_effect_excuse(const struct tc_effect_difference *difference, void *context);

/* `twincall check` keeps the sides apart. There is no live run: each side is one long replay, over
 * several calls, against a record of its own that starts empty, and the core swaps the records in
 * the slot. Both sides, in every process, must get the same answers from the outside world, and
 * nothing may reach it. */
bool tc_runs_apart(void);

#endif
