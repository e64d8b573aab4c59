/* Lines on any x86-64 processor. */
#include "slots.h"

#include <emmintrin.h>

#define LINE_CODE static

enum { VECTORS = TC_LINE / sizeof(__m128i) };

static inline __m128i vector_of(const void *line, int vector) {
  return _mm_load_si128((const __m128i *)line + vector);
}

static inline void copy_line(void *to, const void *from) {
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    _mm_store_si128((__m128i *)to + i, vector_of(from, i));
}

static inline void clear_line(void *line) {
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    _mm_store_si128((__m128i *)line + i, _mm_setzero_si128());
}

/* It has no branch, because the sizes of a program's writes are hard to predict. */
static inline void mark_bytes(uint8_t *marks, size_t offset, size_t size, bool are_the_first) {
  static const int64_t step[2 * TC_LINE / sizeof(int64_t)] = {-1, -1, -1, -1, -1, -1, -1, -1};
  const __m128i *below_start = (const __m128i *)((const char *)step + TC_LINE - offset);
  const __m128i *below_end = (const __m128i *)((const char *)below_start - size);
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++) {
    __m128i range = _mm_loadu_si128(below_start + i) ^ _mm_loadu_si128(below_end + i);
    if (!are_the_first)
      range |= vector_of(marks, i);
    _mm_store_si128((__m128i *)marks + i, range);
  }
}

static inline uint64_t unequal_bytes(const void *a, const void *b) {
  uint64_t equal = 0;
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    equal |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(vector_of(a, i), vector_of(b, i)))
             << (16 * i);
  return ~equal;
}

static inline uint64_t marked_bytes(const struct tc_line *line) {
  uint64_t marked = 0;
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    marked |= (uint64_t)_mm_movemask_epi8(vector_of(line->marks, i)) << (16 * i);
  return marked;
}

typedef uint64_t any_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t any_u32 __attribute__((aligned(1), may_alias));

/* Up to a line, as overlapping moves of one width. */
static inline void copy_run(uint8_t *to, const uint8_t *from, size_t size) {
  if (size >= sizeof(uint64_t)) {
    for (size_t at = 0; at + sizeof(uint64_t) < size; at += sizeof(uint64_t)) {
      *(any_u64 *)(to + at) = *(const any_u64 *)(from + at);
      __asm__("" : "+r"(at));
    }
    *(any_u64 *)(to + size - 8) = *(const any_u64 *)(from + size - 8);
  } else if (size >= sizeof(uint32_t)) {
    *(any_u32 *)to = *(const any_u32 *)from;
    *(any_u32 *)(to + size - 4) = *(const any_u32 *)(from + size - 4);
  } else {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

__attribute__((always_inline)) static inline void copy_bytes(uint8_t *memory, const uint8_t *values,
                                                             uint64_t written) {
  if (written == UINT64_MAX) {
    copy_line(memory, values);
    return;
  }
  do {
    unsigned start = __builtin_ctzll(written);
    uint64_t past_run = written + (written & -written);
    unsigned end = past_run ? (unsigned)__builtin_ctzll(past_run) : TC_LINE;
    copy_run(memory + start, values + start, end - start);
    written &= past_run;
  } while (written);
}

__attribute__((always_inline)) static inline void put_back(void *memory, const void *values,
                                                           uint64_t written) {
  if (unequal_bytes(memory, values) & written)
    copy_bytes(memory, values, written);
}

static inline bool is_zero(__m128i bytes) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) == UINT16_MAX;
}

static inline void set_line_aside(struct tc_line *line) {
  uint8_t *memory = (uint8_t *)line->address;
  __m128i changed = _mm_setzero_si128();
  uint64_t written = 0;
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++) {
    __m128i marks = vector_of(line->marks, i);
    __m128i now = vector_of(memory, i);
    written |= (uint64_t)_mm_movemask_epi8(marks) << (16 * i);
    _mm_store_si128((__m128i *)line->live + i, now);
    changed |= (now ^ vector_of(line->before, i)) & marks;
  }
  line->live_written = written;
  clear_line(line->marks);
  if (!is_zero(changed))
    copy_bytes(memory, line->before, written);
}

static inline bool are_equal(const void *a, const void *b) {
  __m128i differing = _mm_setzero_si128();
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    differing |= vector_of(a, i) ^ vector_of(b, i);
  return is_zero(differing);
}

#include "loops.h"

const struct tc_line_loops tc_sse2_loops = LINE_LOOPS;
