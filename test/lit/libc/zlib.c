// RUN: %twin %opt %s -lz -o %t && %outcomes %t | %expect
// RUN: %twin %opt -fsanitize=address %s -lz -o %t.asan && %outcomes %t.asan | %expect
// RUN: %twin %opt -DHEADER %s -lz -o %t.header
// RUN: %outcomes %t.header | FileCheck %s --check-prefix=HEADER

// zlib runs once. The old side gets its answers for as long as it asks the same.
#include "Inputs/sides.h"
#include <setjmp.h>
#include <zlib.h>

enum { SIZE = 100000 };
static unsigned char text[SIZE], packed[SIZE], unpacked[SIZE];
static uLong packed_size;
static z_stream reader;

static _Alignas(16) char arena[1 << 20];
static size_t arena_used;
static int blocks;
static jmp_buf no_memory;

static void *from_arena(void *opaque, uInt items, uInt size) {
  (void)opaque;
  arena_used += (size_t)items * size;
  return arena + arena_used - (size_t)items * size;
}

static void to_arena(void *opaque, void *address) {
  (void)opaque, (void)address;
}

static void *counted(void *opaque, uInt items, uInt size) {
  if (opaque && blocks > 0)
    longjmp(no_memory, 1);
  blocks++;
  return calloc(items, size);
}

static void uncounted(void *opaque, void *address) {
  (void)opaque;
  blocks--;
  free(address);
}

static uLong pack_with(z_stream *stream, int level, const unsigned char *from) {
  deflateInit(stream, level);
  stream->next_in = (unsigned char *)from;
  stream->avail_in = SIZE;
  stream->next_out = packed;
  stream->avail_out = deflateBound(stream, SIZE / 2);
  deflate(stream, Z_FINISH);
  deflateEnd(stream);
  return stream->total_out;
}

// CHECK-DAG: packs: plausible
TWINCALL_DIFF static uLong packs(alloc_func allocate, free_func release) {
  z_stream stream = {.zalloc = allocate, .zfree = release};
  return pack_with(&stream, OLD_NEW(6, 2 * 3), text) OLD_NEW(, +crc32(0, NULL, 0));
}

// CHECK-DAG: opens: plausible
TWINCALL_DIFF static z_stream *opens(z_stream *stream) {
  EDITED;
  *stream = (z_stream){.zalloc = counted, .zfree = uncounted};
  stream->next_in = packed;
  stream->avail_in = packed_size;
  return inflateInit(stream) == Z_OK ? stream : NULL;
}

// CHECK-DAG: reads_on: plausible
// HEADER: reads_on: inconclusive; {{.*}}gz_header
TWINCALL_DIFF static int reads_on(unsigned char *to, unsigned size) {
  EDITED;
  reader.next_out = to;
  reader.avail_out = size;
  return inflate(&reader, Z_NO_FLUSH);
}

// CHECK-DAG: runs_out: inconclusive; {{.*}}did not return on the new side
TWINCALL_DIFF static int runs_out(unsigned char *to, unsigned size) {
  return reads_on(to, size);
}

// CHECK-DAG: closes: plausible
TWINCALL_DIFF static int closes(void) {
  EDITED;
  return inflateEnd(&reader);
}

// CHECK-DAG: misuses_output: diverged; return{{.*}}
TWINCALL_DIFF static int misuses_output(void) {
  unsigned char line[8];
  reader.next_out = line;
  reader.avail_out = sizeof line;
  inflate(&reader, Z_NO_FLUSH);
  reader.next_out = NULL;
  return line[OLD_NEW(6, 7)];
}

// The block that zlib gave back is the program's again, and what is written there counts.
// CHECK-DAG: reuses_memory: diverged; state arena[{{.*}}
TWINCALL_DIFF static void reuses_memory(void) {
  arena_used = 0;
  pack_with(&(z_stream){.zalloc = from_arena, .zfree = to_arena}, 1, text);
  arena[100] = OLD_NEW(1, 2);
}

// CHECK-DAG: other_level: inconclusive; {{.*}}makes a call of deflateInit_ that{{.*}}
TWINCALL_DIFF static void other_level(void) {
  pack_with(&(z_stream){0}, OLD_NEW(1, 9), text);
}

// CHECK-DAG: other_input: inconclusive; {{.*}}gives deflate other input{{.*}}
TWINCALL_DIFF static void other_input(void) {
  unsigned char copy[SIZE];
  memcpy(copy, text, SIZE);
  copy[SIZE - 1] = OLD_NEW('a', 'b');
  pack_with(&(z_stream){0}, 6, copy);
}

// CHECK-DAG: one_more_call: inconclusive; {{.*}}calls inflateValidate where{{.*}}
TWINCALL_DIFF static void one_more_call(void) {
  OLD_NEW((void)0, inflateValidate(&reader, 0));
}

// CHECK-DAG: whole_buffers: plausible
TWINCALL_DIFF static int whole_buffers(void) {
  uLong size = SIZE;
  packed_size = SIZE;
  OLD_NEW(compress(packed, &packed_size, text, SIZE),
          compress2(packed, &packed_size, text, SIZE, Z_DEFAULT_COMPRESSION));
  return uncompress(unpacked, &size, packed, packed_size);
}

// CHECK-DAG: other_checksum: diverged; return{{.*}}
TWINCALL_DIFF static uLong other_checksum(void) {
  return adler32(1, text, OLD_NEW(SIZE, SIZE - 1));
}

static void show_reader(void) {
  printf("%lu %lu %lx %d %d %d\n", reader.total_in, reader.total_out, reader.adler, blocks,
         reader.zalloc == counted, (int)(reader.next_out - unpacked));
}

int main(void) {
  for (int i = 0; i < SIZE; i++)
    text[i] = 'a' + (i + i / 7 + i / 500) % 26;
  printf("%lu %lu\n", packs(NULL, NULL), packs(counted, uncounted));
  packed_size = packs(from_arena, to_arena);
  opens(&reader);
#ifdef HEADER
  gz_header header = {0};
  inflateGetHeader(&reader, &header);
#endif
  size_t done = 0;
  for (unsigned size = 1; done < SIZE / 2; done += size, size *= 3)
    printf("%d\n", reads_on(unpacked + done, size));
  show_reader();
  printf("%d %d\n", memcmp(text, unpacked, done), misuses_output());
  one_more_call();
  printf("%d\n", closes());

  opens(&reader);
  reader.opaque = &reader;
  memset(unpacked, 0, SIZE);
  if (!setjmp(no_memory))
    runs_out(unpacked, 20);
  show_reader();
  dump(unpacked, 24);
  closes();

  reuses_memory();
  other_level();
  other_input();
  printf("%d\n", whole_buffers());
  printf("%lx %lx\n", other_checksum(), crc32(0, unpacked, SIZE));
}
