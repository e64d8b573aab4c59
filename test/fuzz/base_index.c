/* The index of a recorded base. It is refused with an error, or each of its symbols leads to a file
 * that defines it. */
#include "revisions/base.h"
#include "support/fuzz.h"

static void count_errors(LLVMDiagnosticInfoRef diagnostic, void *count) {
  *(int *)count += LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError;
}

static void check_definers(struct base *base, LLVMContextRef context) {
  struct unit *unit = unit_new(LLVMModuleCreateWithNameInContext("", context), TC_NEW, "/new/a.c");
  const struct base_file *match = base_match(base, unit);
  REQUIRE(!match || g_str_has_suffix(match->path, "/a.c"));
  for (guint i = 0; match && i < match->symbols->len; i++) {
    char *symbol = match->symbols->pdata[i];
    g_autoptr(GPtrArray) files =
        base_definers(base, &(struct symbol){.name = symbol + 1, .is_local = *symbol == 'S'});
    REQUIRE(g_ptr_array_find(files, match, NULL));
  }
  unit_free(unit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = scratch_file("index", data, size);
  int errors = 0;
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, count_errors, &errors);
  struct base *base =
      base_open(LLVMModuleCreateWithNameInContext("/new/a.c", context), 0, scratch_folder());
  REQUIRE(errors == !base);
  if (base) {
    check_definers(base, context);
    base_close(base);
  }
  LLVMContextDispose(context);
  return 0;
}
