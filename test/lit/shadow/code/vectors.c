// REQUIRES: avx2
// RUN: %twin -O3 -mavx2 %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Masked and streaming stores are undone like any other. Each call adds, so twice would show.
#include <immintrin.h>
#include <story.h>

_Alignas(32) int numbers[256];

// CHECK-DAG: vectorised: plausible
TWINCALL_DIFF void vectorised(int *restrict to, const int *restrict when) {
  for (int i = 0; i < 256; i++)
    if (when[i])
      to[i] += IS_OLD ? when[i] : 1;
}

// CHECK-DAG: masked: diverged: state numbers[7]
TWINCALL_DIFF void masked(void) {
  __m256i sum = _mm256_add_epi32(_mm256_load_si256((void *)numbers), _mm256_set1_epi32(1));
  _mm256_maskstore_epi32(numbers, _mm256_setr_epi32(-1, 0, -1, 0, 0, 0, 0, OPAQUE(-IS_OLD)), sum);
}

// CHECK-DAG: streaming: plausible
TWINCALL_DIFF void streaming(void) {
  _mm_stream_si32(numbers, numbers[0] + 1);
}

// CHECK-DAG: masked_bytes: {{plausible|inconclusive}}
TWINCALL_DIFF void masked_bytes(void) {
  _mm_maskmoveu_si128(_mm_set1_epi8(numbers[0] + 1), _mm_set_epi32(0, 0, 0, 0x80), (char *)numbers);
}

// CHECK-DAG: wide_result: diverged: return result[3]
TWINCALL_DIFF __m256d wide_result(__m256d x) {
  x[3] += IS_OLD;
  return x;
}

int main(void) {
  int when[256];
  for (int i = 0; i < 256; i++)
    when[i] = i % 3 == 0;
  vectorised(numbers, when), masked(), streaming(), masked_bytes();
  for (int i = 0; i < 256; i++)
    printf("%d", numbers[i]);
  printf(" %f\n", wide_result(_mm256_set1_pd(2))[3]);
}
