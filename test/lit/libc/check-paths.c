// RUN: %check_outcomes %s --runs 3000 | %expect

// Generated names, modes, offsets and descriptors get answers that are the same on both sides.
#include "Inputs/sides.h"

static bool stays_inside(const char *path) {
  return *path != '/' && !strstr(path, "..");
}

// CHECK-DAG: writes: plausible
TWINCALL_DIFF int writes(const char *path, const char *mode, long offset) {
  FILE *file = stays_inside(path) ? fopen(path, mode) : NULL;
  if (!file)
    return -1;
  fseek(file, offset, SEEK_SET);
  OLD_NEW(fputs("ab", file), fwrite("ab", 2, 1, file));
  return fclose(file);
}

// CHECK-DAG: arranges: plausible
TWINCALL_DIFF int arranges(const char *path, bool makes_folder) {
  EDITED;
  if (!stays_inside(path))
    return -1;
  return makes_folder ? mkdir(path, 0777) : remove(path);
}

// CHECK-DAG: uses: plausible
TWINCALL_DIFF long uses(int descriptor, long offset) {
  EDITED;
  char byte = 0;
  return write(descriptor, "x", 1) + pread(descriptor, &byte, 1, offset) + isatty(descriptor) +
         lseek(descriptor, offset, SEEK_SET) + ftruncate(descriptor, offset) + fsync(descriptor);
}

// CHECK-DAG: makes_temporary: plausible
TWINCALL_DIFF int makes_temporary(void) {
  EDITED;
  char pattern[] = "draft-XXXXXX";
  FILE *scratch = tmpfile();
  fprintf(scratch, "%d", close(mkstemp(pattern)));
  rewind(scratch);
  int first = fgetc(scratch);
  fclose(scratch);
  return first + pattern[11];
}
