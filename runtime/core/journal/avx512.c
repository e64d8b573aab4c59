/* Lines on a processor with AVX-512: one register holds a line, and one store puts back any set of
 * its bytes. */
#include "slots.h"

#include <immintrin.h>

#define LINE_CODE static __attribute__((target("avx512bw,bmi2")))

LINE_CODE inline void copy_line(void *to, const void *from) {
  _mm512_storeu_si512(to, _mm512_loadu_si512(from));
}

LINE_CODE inline void clear_line(void *line) {
  _mm512_storeu_si512(line, _mm512_setzero_si512());
}

LINE_CODE inline void mark_bytes(uint8_t *marks, size_t offset, size_t size, bool are_the_first) {
  __m512i range = _mm512_movm_epi8(_bzhi_u64(UINT64_MAX, size) << offset);
  if (!are_the_first)
    range = _mm512_or_si512(range, _mm512_loadu_si512(marks));
  _mm512_storeu_si512(marks, range);
}

LINE_CODE inline uint64_t marked_bytes(const struct tc_line *line) {
  return _mm512_movepi8_mask(_mm512_loadu_si512(line->marks));
}

LINE_CODE inline uint64_t unequal_bytes(const void *a, const void *b) {
  return _mm512_cmpneq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
}

LINE_CODE inline bool are_equal(const void *a, const void *b) {
  return unequal_bytes(a, b) == 0;
}

LINE_CODE inline void put_back(void *memory, const void *values, uint64_t written) {
  __m512i wanted = _mm512_loadu_si512(values);
  _mm512_mask_storeu_epi8(
      memory, _mm512_mask_cmpneq_epi8_mask(written, _mm512_loadu_si512(memory), wanted), wanted);
}

LINE_CODE inline void set_line_aside(struct tc_line *line) {
  void *memory = (void *)line->address;
  __m512i now = _mm512_loadu_si512(memory);
  __m512i before = _mm512_loadu_si512(line->before);
  __mmask64 written = marked_bytes(line);
  _mm512_mask_storeu_epi8(memory, _mm512_mask_cmpneq_epi8_mask(written, now, before), before);
  _mm512_storeu_si512(line->live, now);
  line->live_written = written;
  clear_line(line->marks);
}

#include "loops.h"

const struct tc_line_loops tc_avx512_loops = LINE_LOOPS;
