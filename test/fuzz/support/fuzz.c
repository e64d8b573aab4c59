#include "fuzz.h"

#include "support/files.h"

#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Through the sanitizer, since stderr is closed to the parsers' own messages. */
void fail_property(const char *condition, const char *file, int line) {
  __sanitizer_report_error_summary(g_strdup_printf("%s:%d: failed: %s", file, line, condition));
  abort();
}

char *text_of_input(const uint8_t *data, size_t size) {
  return memcpy(g_malloc0(size + 1), data, size);
}

static char *folder;

static void remove_folder(void) {
  folder_remove(folder);
}

const char *scratch_folder(void) {
  if (!folder) {
    folder = g_dir_make_tmp("twincall-fuzz-XXXXXX", NULL);
    REQUIRE(folder && atexit(remove_folder) == 0);
  }
  return folder;
}

char *scratch_file(const char *name, const void *bytes, size_t size) {
  char *path = g_build_filename(scratch_folder(), name, NULL);
  remove(path); /* replacing a file would wait for the disk */
  REQUIRE(folder_make_parent(path, NULL) && file_write(path, bytes, size, NULL));
  return path;
}
