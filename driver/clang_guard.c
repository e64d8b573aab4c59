/* twincall-guard.so stops a clang of the wrong major version with a message that says so.
 *
 * The pass cannot do that itself: in another clang it fails to load, or crashes, before any of its
 * code runs. This library needs nothing of LLVM, and clang opens an -fplugin before any pass
 * plugin. An #error in a forced include would come too late for clang 22, and would also show up
 * in editors that read the same flags with a clang of their own. */
#include "build_info.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef void GetVersion(unsigned *major, unsigned *minor, unsigned *patch);

__attribute__((constructor)) static void refuse_other_clang(void) {
  GetVersion *get_version = (GetVersion *)dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  char found[32] = "older than 16"; /* the release that added LLVMGetVersion */
  if (get_version) {
    unsigned major = 0;
    get_version(&major, NULL, NULL);
    if (major == BUILD_LLVM_MAJOR)
      return;
    snprintf(found, sizeof found, "clang %u", major);
  }
  fprintf(stderr,
          "twincall: error: the plugin is for clang %d, but this compiler is %s\n"
          "twincall: note: compile with $(twincall config --cc), or --cxx for C++\n",
          BUILD_LLVM_MAJOR, found);
  _Exit(EXIT_FAILURE);
}
