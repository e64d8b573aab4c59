// RUN: %twin %opt %s -o %t && %outcomes %t | %expect
// RUN: %twin -O2 -D_FORTIFY_SOURCE=2 -fsanitize=undefined %s -o %t && %outcomes %t | %expect

// The printf and scanf families write exactly what the real functions write.
#include "Inputs/sides.h"

static char line[2000];

// CHECK-DAG: formats: plausible
TWINCALL_DIFF static int formats(size_t size, int width, short *count) {
  int before = line[0] + line[size / 2] + *count;
  return before +
         OLD_NEW(snprintf(line, size, "%*d%hn|%Lg|%s", width, 7, count, 1.5L, "x"),
                 snprintf(line, size, "%2$*1$d%5$hn|%3$Lg|%4$s", width, 7, 1.5L, "x", count));
}

// CHECK-DAG: counts_elsewhere: diverged; state {{.*}}count{{.*}}
TWINCALL_DIFF static void counts_elsewhere(int *count) {
  sprintf(line, OLD_NEW("a%nb", "ab%n"), count);
}

// CHECK-DAG: allocates: plausible
TWINCALL_DIFF static char *allocates(int width) {
  char *result;
  OLD_NEW(asprintf(&result, "%*d", width, 3), sprintf(result = malloc(4000), "%*d", width, 3));
  return result;
}

// CHECK-DAG: shows_address: inconclusive; {{.*}}%p{{.*}}
TWINCALL_DIFF static void shows_address(void) {
  EDITED;
  int local;
  snprintf(line, 32, "%p", (void *)&local);
}

static _Alignas(16) char targets[3][32];

// CHECK-DAG: scans: plausible
TWINCALL_DIFF static int scans(const char *text, const char *format) {
  EDITED;
  return targets[0][0] * 100 + sscanf(text, format, targets[0], targets[1], targets[2]);
}

// CHECK-DAG: scans_stream: plausible
TWINCALL_DIFF static int scans_stream(FILE *file, const char *format) {
  EDITED;
  return targets[0][0] * 100 + fscanf(file, format, targets[0], targets[1], targets[2]);
}

// CHECK-DAG: scans_new_word: plausible
TWINCALL_DIFF static char *scans_new_word(const char *text) {
  char *word = NULL;
  OLD_NEW(sscanf(text, "%m[a-z]", &word), word = strndup(text, strcspn(text, " ")));
  return word;
}

// CHECK-DAG: scans_octal: diverged; state {{.*}}number{{.*}}
TWINCALL_DIFF static void scans_octal(const char *text, int *number) {
  sscanf(text, OLD_NEW("%d", "%i"), number);
}

static void scan_every_way(void) {
  static const char *const formats[] = {
      "%d %d",    "%hhd,%hd,%lld", "%i%n",       "%x%c",       "%s%s%n",      "%3s%2c", "%c%c%c",
      "%[a-c]%s", "%[^,],%[]x]",   "%f %lf %Lf", "%*d %d",     "%*s%n",       " %n%d",  "a%d",
      "%d%%%d",   "%2d%2d",        "%zu %jd",    "%*[ ]%5c%n", "%d , %d end", "%p",     "",
      "%d%*n%d",  "%1[0-9]%hn"};
  static const char *const texts[] = {
      "",    " ",   "12 34",     "1,2,3", "0x",    "0x1fz",       "abc def", "1e+ 2", "-",    "5%6",
      "a12", "a,]", "1 2.5 3e2", "  ab",  "7 , 8", "99999999999", "nan in",  "12\n",  "(nil)"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    make_file("input", texts[i]);
    for (size_t j = 0; j < sizeof formats / sizeof *formats; j++) {
      memset(targets, '#', sizeof targets);
      printf("%zu %zu %d ", i, j, scans(texts[i], formats[j]));
      dump(targets, sizeof targets);
      FILE *file = fopen("input", "r");
      memset(targets, '#', sizeof targets);
      printf("%d ", scans_stream(file, formats[j]));
      printf("%ld %d ", ftell(file), feof(file));
      dump(targets, sizeof targets);
      fclose(file);
    }
  }
}

int main(void) {
  static const size_t sizes[] = {0, 1, 5, 511, 512, 513, 1900};
  for (int i = 0; i < 7; i++)
    for (int width = 3; width < 1000; width += width < 500 ? 500 : 1 + 400 * (width > 508)) {
      short count = 0;
      memset(line, '#', sizeof line - 1);
      printf("%d ", formats(sizes[i], width, &count));
      printf("%d %s %s\n", count, line, line + strlen(line) + (sizes[i] > 0));
    }
  int number = 0;
  counts_elsewhere(&number);
  puts(allocates(3));
  puts(allocates(3000));
  shows_address();
  scan_every_way();
  puts(scans_new_word("two words"));
  scans_octal("010", &number);
  printf("%d\n", number);
}
