/* One call of zlib on a stream. The runtime is not linked to zlib, and has its types from the ABI.
 */
#ifndef TWINCALL_LIBC_ZLIB_STREAM_H
#define TWINCALL_LIBC_ZLIB_STREAM_H

#include "transcript.h"

struct tc_z_stream {
  const unsigned char *next_in;
  unsigned avail_in;
  unsigned long total_in;
  unsigned char *next_out;
  unsigned avail_out;
  unsigned long total_out;
  const char *msg;
  void *state;
  void *(*zalloc)(void *opaque, unsigned items, unsigned size);
  void (*zfree)(void *opaque, void *address);
  void *opaque;
  int data_type;
  unsigned long adler;
  unsigned long reserved;
};

enum tc_zlib_role {
  TC_STARTS_STREAM, /* reads only the allocator's fields */
  TC_RESETS_STREAM,
  TC_MOVES_DATA,
  TC_ONLY_USES_STATE,
};

enum { TC_MOST_ZLIB_ARGUMENTS = 7 };

struct tc_zlib_function {
  const char *name;
  tc_code *model;
  enum tc_zlib_role role;
  int version_at; /* which argument is zlib's version, if it starts a stream */
  tc_code *real;
};

/* The arguments are those after the stream, and then zeros. */
long tc_call_on_stream(const struct tc_zlib_function *function, struct tc_z_stream *stream,
                       const long arguments[TC_MOST_ZLIB_ARGUMENTS]);

bool tc_is_in_zlib(tc_code *function);

#endif
