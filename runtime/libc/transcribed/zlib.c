/* The functions of the shared zlib that have a model. They are known by where they lie as well as
 * by name, since many projects have an `inflate` or a `crc32` of their own. */
#include "zlib_stream.h"

#include <dlfcn.h>

typedef struct tc_z_stream *stream_pointer;

/* X(name, role, where its version argument is, parameters, arguments after the stream) */
#define EACH_STREAM_FUNCTION(X)                                                                    \
  X(inflateInit_, TC_STARTS_STREAM, 0, (stream_pointer stream, long version, int size), version,   \
    size)                                                                                          \
  X(inflateInit2_, TC_STARTS_STREAM, 1, (stream_pointer stream, int bits, long version, int size), \
    bits, version, size)                                                                           \
  X(deflateInit_, TC_STARTS_STREAM, 1, (stream_pointer stream, int level, long version, int size), \
    level, version, size)                                                                          \
  X(deflateInit2_, TC_STARTS_STREAM, 5,                                                            \
    (stream_pointer stream, int level, int method, int bits, int memory, int strategy,             \
     long version, int size),                                                                      \
    level, method, bits, memory, strategy, version, size)                                          \
  X(inflate, TC_MOVES_DATA, 0, (stream_pointer stream, int flush), flush)                          \
  X(deflate, TC_MOVES_DATA, 0, (stream_pointer stream, int flush), flush)                          \
  X(inflateReset, TC_RESETS_STREAM, 0, (stream_pointer stream), 0)                                 \
  X(inflateReset2, TC_RESETS_STREAM, 0, (stream_pointer stream, int bits), bits)                   \
  X(deflateReset, TC_RESETS_STREAM, 0, (stream_pointer stream), 0)                                 \
  X(inflateValidate, TC_ONLY_USES_STATE, 0, (stream_pointer stream, int checks), checks)           \
  X(deflateBound, TC_ONLY_USES_STATE, 0, (stream_pointer stream, long size), size)                 \
  X(inflateEnd, TC_ONLY_USES_STATE, 0, (stream_pointer stream), 0)                                 \
  X(deflateEnd, TC_ONLY_USES_STATE, 0, (stream_pointer stream), 0)

#define DEFINE_MODEL(name, role, version_at, parameters, ...)                                      \
  static long model_##name parameters;                                                             \
  static struct tc_zlib_function zlib_##name = {#name, (tc_code *)model_##name, role, version_at,  \
                                                NULL};                                             \
  static long model_##name parameters {                                                            \
    return tc_call_on_stream(&zlib_##name, stream, (long[TC_MOST_ZLIB_ARGUMENTS]){__VA_ARGS__});   \
  }
EACH_STREAM_FUNCTION(DEFINE_MODEL)

/* These keep no state, so each side calls the real function. */
typedef int buffer_function(void *to, unsigned long *size, const void *from, unsigned long length,
                            int level);

static int convert_buffer(const struct tc_zlib_function *function, void *to, unsigned long *size,
                          const void *from, unsigned long length, int level) {
  buffer_function *real = (buffer_function *)function->real;
  void *output = to ? tc_workspace(*size) : NULL;
  tc_will_write(size, sizeof *size);
  int result = real(output ? output : to, size, from, length, level);
  if (output)
    tc_deliver(to, output, *size);
  return result;
}

#define EACH_BUFFER_FUNCTION(X) X(compress) X(compress2) X(uncompress)

#define DEFINE_BUFFER_MODEL(function)                                                              \
  static buffer_function model_##function;                                                         \
  static struct tc_zlib_function zlib_##function = {.name = #function,                             \
                                                    .model = (tc_code *)model_##function};         \
  static int model_##function(void *to, unsigned long *size, const void *from,                     \
                              unsigned long length, int level) {                                   \
    return convert_buffer(&zlib_##function, to, size, from, length, level);                        \
  }
EACH_BUFFER_FUNCTION(DEFINE_BUFFER_MODEL)

bool tc_is_in_zlib(tc_code *function) {
  Dl_info place;
  return dladdr(function, &place) && tc_after_prefix(basename(place.dli_fname), "libz.so");
}

/* The name is looked at first, since dladdr is slow and every unknown function comes here. */
tc_code *tc_zlib_model(tc_code *function, const char *name) {
  static const char *const pure[] = {"adler32",         "adler32_z",        "adler32_combine",
                                     "crc32",           "crc32_z",          "crc32_combine",
                                     "zError",          "zlibVersion",      "compressBound",
                                     "crc32_combine64", "adler32_combine64"};
#define ROW(name, ...) &zlib_##name,
#define BUFFER_ROW(name) &zlib_##name,
  static struct tc_zlib_function *const modelled[] = {EACH_STREAM_FUNCTION(ROW)
                                                          EACH_BUFFER_FUNCTION(BUFFER_ROW)};
  for (size_t i = 0; i < sizeof pure / sizeof *pure; i++)
    if (tc_is_text(name, pure[i]) && tc_is_in_zlib(function))
      return function;
  for (size_t i = 0; i < sizeof modelled / sizeof(void *); i++)
    if (tc_is_text(name, modelled[i]->name) && tc_is_in_zlib(function)) {
      modelled[i]->real = function;
      return modelled[i]->model;
    }
  return NULL;
}
