// RUN: %check_outcomes %s --runs 3000 | %expect

// What libc holds for a side is state like any other, even in a program that has no variables.
#include "Inputs/sides.h"
#include <time.h>

// CHECK-DAG: truncates: diverged; output file "log"
TWINCALL_DIFF void truncates(void) {
  FILE *file = fopen("log", OLD_NEW("a", "w"));
  fputs("line\n", file);
  fclose(file);
}

// CHECK-DAG: returns_buffer: plausible
TWINCALL_DIFF const char *returns_buffer(int number, bool is_date) {
  EDITED;
  return is_date ? ctime(&(time_t){number}) : strerror(number);
}

// CHECK-DAG: other_date: diverged; return {{.*}}tm_year
TWINCALL_DIFF struct tm *other_date(int when) {
  struct tm *fields = gmtime(&(time_t){when});
  fields->tm_year += OLD_NEW(1900, 2000);
  return fields;
}

struct record {
  char tag;
  long value;
};

// CHECK-DAG: clears_padding: plausible
TWINCALL_DIFF void clears_padding(char tag, long value) {
  struct record record;
  OLD_NEW((void)0, memset(&record, 0, sizeof record));
  record.tag = tag;
  record.value = value;
  fwrite(&record, sizeof record, 1, stdout);
}

// CHECK-DAG: other_field: diverged; output stderr
TWINCALL_DIFF void other_field(char tag, long value) {
  struct record record;
  record.tag = tag;
  record.value = value ^ OLD_NEW(0, 1);
  fwrite(&record, sizeof record, 1, stderr);
}
