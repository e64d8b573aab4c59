// RUN: %twin %opt -fno-builtin %s -o %t && %outcomes %t | %expect
// RUN: %twin -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %outcomes %t | %expect

// Whatever a string function writes is undone for the old side, and compared.
#include "Inputs/sides.h"
#include <arpa/inet.h>
#include <libgen.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>

static char text[24][16];
static wchar_t wide[8][8];
static double reals[4];
static long numbers[12];

// Each side first reads what it is about to write: a write that was not undone changes the sum.
static unsigned checksum(const void *bytes, size_t size) {
  unsigned sum = 0;
  for (size_t i = 0; i < size; i++)
    sum = sum * 31 + ((const unsigned char *)bytes)[i];
  return sum;
}

// CHECK-DAG: copies: plausible
TWINCALL_DIFF static unsigned copies(const char *word, size_t size) {
  EDITED;
  unsigned before = checksum(text, sizeof text);
  memcpy(text[0], word, size);
  memmove(text[0] + 1, text[0], size);
  *(char *)mempcpy(text[1], word, size) = '!';
  memccpy(text[2], word, 'l', size);
  memset(text[3], *word, size);
  explicit_bzero(text[4], size);
  strcat(strcpy(text[5], word), word);
  *stpcpy(text[6], word) = '?';
  strncpy(text[7], word, size + 6);
  *stpncpy(text[8], word, size) = '.';
  strncat(strcpy(text[9], "x"), word, size - 1);
  strxfrm(text[10], word, sizeof text[10]);
  strerror_r(9999, text[11], sizeof text[11]);
  dirname(strcpy(text[12], "/usr/lib/"));
  basename(strcpy(text[13], "usr/lib/"));
  inet_pton(AF_INET, "192.0.2.1", text[17]);
  inet_ntop(AF_INET, text[17], text[18], sizeof text[18]);
  char *rest = strcpy(text[14], "a,,b c");
  strsep(&rest, ",");
  strtok_r(rest, ", ", &rest);
  return before + (unsigned)(rest - text[14]);
}

// CHECK-DAG: converts: plausible
TWINCALL_DIFF static unsigned converts(const char *bytes, const wchar_t *word) {
  EDITED;
  unsigned before = checksum(text, sizeof text) + checksum(wide, sizeof wide);
  mbstate_t state = {0};
  numbers[0] = (long)mbstowcs(wide[0], bytes, 8);
  numbers[1] = (long)mbstowcs(wide[1], "ab\xff", 8);
  numbers[2] = (long)wcstombs(text[15], word, 2);
  numbers[3] = (long)mbrtowc(wide[2], bytes + 1, 1, &state);
  numbers[4] = (long)mbrtowc(wide[2], bytes + 2, 1, &state);
  numbers[5] = mbtowc(wide[3], bytes + 1, 2) + (long)wcrtomb(text[16], word[1], &state);
  wcsncat(wcscpy(wide[4], word), word, 2);
  wcsncpy(wide[5], word, 6);
  wmemset(wide[6], *word, 3);
  return before;
}

// CHECK-DAG: computes: plausible
TWINCALL_DIFF static unsigned computes(const char *number, char **end, int *exponent) {
  EDITED;
  unsigned before = checksum(reals, sizeof reals) + (unsigned)*exponent + (*end != NULL);
  double x = strtod(number, end);
  reals[0] = frexp(x, exponent) + modf(x, &reals[1]) + lgamma(-x) + pow(x, 1.5) + atoi(number);
  sincos(x, &reals[2], &reals[3]);
  return before + (unsigned)strtoul(number, NULL, 0);
}

// CHECK-DAG: pads: diverged; state text{{.*}}
TWINCALL_DIFF static void pads(const char *word) {
  OLD_NEW(strncpy(text[20], word, sizeof text[20]), strcpy(text[20], word));
}

// CHECK-DAG: pads_by_hand: plausible
TWINCALL_DIFF static void pads_by_hand(const char *word) {
  OLD_NEW(strncpy(text[21], word, 16), strcpy(memset(text[21], 0, 16), word));
}

// CHECK-DAG: same_token: plausible
TWINCALL_DIFF static char *same_token(void) {
  return strtok(NULL, OLD_NEW(" ,", ", "));
}

// CHECK-DAG: skips_token: diverged; {{.*}}state strtok()
TWINCALL_DIFF static void skips_token(void) {
  OLD_NEW(strtok(NULL, " "), (void)0);
}

// CHECK-DAG: own_tokens: plausible
TWINCALL_DIFF static int own_tokens(const char *line) {
  char copy[32], *rest;
  int count = 0;
  for (char *from = strcpy(copy, line); OLD_NEW(strtok(from, " "), strtok_r(from, " ", &rest));
       from = NULL)
    count++;
  return count;
}

// CHECK-DAG: takes_over_tokens: diverged; state strtok()
TWINCALL_DIFF static int takes_over_tokens(void) {
  char copy[] = "a b", *rest;
  return *OLD_NEW(strtok_r(copy, " ", &rest), strtok(copy, " "));
}

// CHECK-DAG: first_to_use_tokens: plausible
TWINCALL_DIFF static int first_to_use_tokens(void) {
  char copy[] = "a b", *rest;
  return *OLD_NEW(strtok_r(copy, " ", &rest), strtok(copy, " "));
}

int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  memset(text, '#', sizeof text);
  memset(wide, '#', sizeof wide);
  char *end = NULL, line[] = "one two,three four five";
  int exponent = 0;
  printf("%u\n", copies("hello", 5));
  printf("%u\n", converts("a\xc3\xa9z", L"a\xe9z"));
  printf("%u\n", computes("12.5kg", &end, &exponent));
  pads("short");
  pads_by_hand("short");
  first_to_use_tokens();
  first_to_use_tokens();
  puts(strtok(line, " "));
  puts(same_token());
  skips_token();
  printf("%d\n", own_tokens("a b c"));
  puts(strtok(NULL, " "));
  takes_over_tokens();
  printf("%s %d\n", end, exponent);
  dump(text, sizeof text);
  dump(wide, sizeof wide);
  dump(reals, sizeof reals);
  dump(numbers, sizeof numbers);
}
