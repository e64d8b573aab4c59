/* An open descriptor together with its stream, if it has one, and the bytes that pass through them.
 *
 * A replay never follows a FILE pointer or uses a descriptor, except to look at one of the caller's
 * that the live side left alone: either may be closed by now, or never have existed. */
#ifndef TWINCALL_LIBC_HANDLE_H
#define TWINCALL_LIBC_HANDLE_H

#include "file.h"

enum { TC_MAX_PUSHBACK = 16, TC_AT_POSITION = -1, TC_NO_DELIMITER = -1 };

/* A stream reads ahead of its descriptor, so only one of the two can be followed. */
enum tc_layer { TC_NO_LAYER_YET, TC_STREAM, TC_DESCRIPTOR };

/* As setvbuf set it during the call. */
enum tc_buffering { TC_AS_BEFORE, TC_BY_BLOCK, TC_BY_LINE, TC_UNBUFFERED };

struct tc_name;

struct tc_handle_state {
  struct tc_file *file;
  FILE *stream;
  int descriptor;
  int flags;         /* as for open */
  int stream_access; /* O_RDONLY, O_WRONLY or O_RDWR; it may allow less than the descriptor */
  enum tc_buffering buffering;
  size_t buffered;     /* bytes written to the stream since it was last flushed */
  unsigned read_ahead; /* the file's `rewrites` plus one when the buffer was filled, or 0 */
  int lock;            /* LOCK_SH, LOCK_EX or 0, when the sides run apart */
  enum tc_layer layer;
  off_t position;        /* in a regular file */
  bool appends_unawares; /* the descriptor appends, and its stream does not know */
  bool is_open;
  bool is_at_end;
  bool has_error;
  unsigned flag_changes; /* by fcntl */
  uint32_t site;         /* of closing */
  int pushed_count;
  unsigned char pushed[TC_MAX_PUSHBACK];
};

struct tc_handle {
  bool is_inherited;
  bool writes_through;  /* its stream was seen to keep nothing back */
  const char *function; /* the model that is using it */
  struct tc_handle *next_opened;
  struct tc_handle_state runs[TC_RUN_COUNT];
};

static inline struct tc_handle_state *tc_state(struct tc_handle *handle) {
  return &handle->runs[tc_this_run()];
}

static inline bool tc_can_read(const struct tc_handle_state *state) {
  return (state->flags & O_ACCMODE) == O_RDONLY || (state->flags & O_ACCMODE) == O_RDWR;
}

static inline bool tc_can_write(const struct tc_handle_state *state) {
  return (state->flags & O_ACCMODE) == O_WRONLY || (state->flags & O_ACCMODE) == O_RDWR;
}

/* When these return NULL, the model calls the real function. If that is because a replay used a
 * descriptor that it does not have open, the descriptor has been set to -1. */
struct tc_handle *tc_stream_handle(FILE *stream, const char *function);
struct tc_handle *tc_descriptor_handle(int *descriptor, const char *function);

/* For a side that runs apart. */
bool tc_is_descriptor_open(int descriptor);

/* Gives up: "calls <function> on <file> <complaint>". */
void tc_refuse(struct tc_handle *handle, const char *complaint);

/* To be called before the position is used or moved. Writes may mix the layers. */
void tc_will_move(struct tc_handle *handle, enum tc_layer layer, bool is_writing);

/* The live side passes what it really got. A replay passes -1, and is given the descriptor of the
 * matching opening of the same name by the live side, or one that is made up. */
struct tc_handle *tc_open_handle(const struct tc_name *name, struct tc_file *file, int flags,
                                 int descriptor);

/* Likewise, with NULL in a replay. Returns the stream. */
FILE *tc_attach_stream(struct tc_handle *handle, FILE *stream, int access);

/* The two halves of closing, which go before and after the real function. */
void tc_will_close(struct tc_handle *handle, enum tc_layer layer);
void tc_note_closed(struct tc_handle *handle);

/* Applies a seek to a regular file. Returns the new position, or fails as lseek does. */
off_t tc_seek(struct tc_handle *handle, off_t offset, int whence);

/* On the live side, notes how a real seek in a sequential file went. In a replay, fails alike. */
off_t tc_seek_sequential(struct tc_handle *handle, off_t real_result);

/* handle_compare.c */

void tc_compare_handles(const struct tc_comparison *comparison, bool is_inherited,
                        const struct tc_handle_state *old_state,
                        const struct tc_handle_state *new_state);

/* Takes what two sides that run apart have for one descriptor. Either may be NULL. */
void tc_compare_descriptor_apart(const struct tc_comparison *comparison,
                                 const struct tc_handle *old, const struct tc_handle *new);

/* input.c */

enum tc_input_end {
  TC_SATISFIED,
  TC_SHORT_READ,
  TC_END_OF_FILE,
  TC_READ_ERROR, /* with errno */
  TC_UNKNOWN,    /* a replay wants more than can be known */
};

struct tc_input {
  size_t size;
  enum tc_input_end end;
};

/* Where the next read starts. */
off_t *tc_read_position(struct tc_handle *handle);

/* Both move the position if the offset is TC_AT_POSITION. */
void tc_note_input(struct tc_handle *handle, off_t offset, const void *bytes,
                   struct tc_input input);
struct tc_input tc_replay_input(struct tc_handle *handle, off_t offset, void *to, size_t size,
                                int delimiter, enum tc_layer layer);
void tc_refuse_unknown_input(struct tc_handle *handle);

/* output.c. A flush is a write of no bytes. */

/* A real write took fewer bytes than asked, or a real flush failed. */
void tc_note_failure(struct tc_handle *handle, size_t asked, size_t accepted);

/* Counts a write, or with no bytes a flush or a close, that a worker may make fail. */
bool tc_is_disk_full(struct tc_handle *handle, size_t size);

/* Returns false, with errno, if the live side failed here. Sets how many bytes get through. */
bool tc_replay_output(struct tc_handle *handle, off_t offset, size_t asked, size_t *accepted);

void tc_apply_output(struct tc_handle *handle, off_t offset, const void *bytes, size_t size);

/* The same for a write to the descriptor, which overtakes what its stream holds back. */
void tc_apply_direct_output(struct tc_handle *handle, off_t offset, const void *bytes, size_t size);

/* file_locks.c. Drops what flock gave the handle. */
void tc_release_file_lock(struct tc_handle *handle);

/* Serves the commands of fcntl that are about locks. */
int tc_lock_record(struct tc_handle *handle, int command, struct flock *lock);

/* stream.c and stream_read.c. These serve in every mode, and the buffers need no announcing. */

size_t tc_stream_write(FILE *stream, const void *bytes, size_t size, const char *function);

/* Accounts for a flush, or with `failed` for the real one's failure. Returns whether it worked. */
bool tc_stream_flushed(struct tc_handle *handle, bool failed);

struct tc_input tc_stream_read(struct tc_handle *handle, void *to, size_t size, int delimiter);

/* descriptor.c */

/* The live side's descriptor, to which a replay can put a question that the live side did not. */
int tc_descriptor_to_ask(struct tc_handle *handle);

ssize_t tc_descriptor_write(int descriptor, const void *bytes, size_t size, const char *function);

#endif
