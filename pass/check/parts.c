/* Compiles the parts of a worker in parallel, with the fast register allocator. An object file
 * depends only on its part's bitcode and the tools, and is named by a digest of those. */
#include "parts.h"

#include "ir/bridge_parts.h"
#include "pass.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Support.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the forks of this process share. */
struct progress {
  atomic_uint taken;
  char objects[][sizeof ".o" + 64];
};

static bool compile(LLVMMemoryBufferRef bitcode, const char *path) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = NULL;
  if (LLVMParseBitcodeInContext2(context, bitcode, &module))
    return false;
  if (!LLVMGetNamedGlobal(module, PLAN_SYMBOL))
    LLVMAddGlobal(module, LLVMInt8TypeInContext(context), PLAN_SYMBOL);
  simplify_worker(module, true);
  pass_after_optimizer(module, 0);
  bridge_add_address_sanitizer(module);
  pass_after_sanitizers(module, 0);
  char *error = bridge_emit_unoptimized(module, path);
  if (error)
    fprintf(stderr, "cannot write %s: %s\n", path, error);
  LLVMContextDispose(context);
  return !error;
}

static const char *text_in_plan(const struct check *check, const char *key) {
  const char *text = json_string_value(json_object_get(check->plan, key));
  return text ? text : "";
}

/* Compiles the part unless it is cached. The working directory is the cache, so `name` finds it
 * there. */
static bool provide_object(const struct check *check, const struct part *part, char *name,
                           size_t room) {
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(bridge_take_part(
      check->twin.ir.module, (LLVMValueRef *)part->members->pdata, part->members->len));
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(sum, (const guchar *)text_in_plan(check, "tools"), -1);
  g_checksum_update(sum, (const guchar *)LLVMGetBufferStart(bitcode),
                    (gssize)LLVMGetBufferSize(bitcode));
  g_snprintf(name, room, "%s.o", g_checksum_get_string(sum));
  g_autofree char *folder = g_path_get_dirname(text_in_plan(check, "analysis"));
  g_autofree char *path = g_build_filename(folder, name, NULL);
  const bool ok = access(name, R_OK) == 0 || compile(bitcode, path);
  LLVMDisposeMemoryBuffer(bitcode);
  return ok;
}

static int compare_sizes(const void *a, const void *b) {
  const size_t first = (*(struct part *const *)a)->size;
  const size_t second = (*(struct part *const *)b)->size;
  return (first < second) - (first > second);
}

/* The largest go first, so that the jobs end together. */
static bool work_on(const struct check *check, GPtrArray *parts, struct progress *progress) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_ptr_array_extend(queue, parts, NULL, NULL);
  g_ptr_array_sort(queue, compare_sizes);
  for (guint next, index; (next = progress->taken++) < queue->len;)
    if (!g_ptr_array_find(parts, queue->pdata[next], &index) ||
        !provide_object(check, queue->pdata[next], progress->objects[index],
                        sizeof *progress->objects))
      return false;
  return true;
}

void compile_in_parts(struct check *check) {
  g_autoptr(GPtrArray) parts = partition(&check->twin.ir);
  struct progress *progress =
      mmap(NULL, sizeof *progress + (parts->len * sizeof *progress->objects),
           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  /* Stack safety analysis would spare a few locals their red zones, but costs time in each
   * function. */
  LLVMParseCommandLineOptions(2, (const char *[]){"clang", "-asan-use-stack-safety=false"}, NULL);
  const json_int_t jobs = json_integer_value(json_object_get(check->plan, "jobs"));
  bool ok = progress != MAP_FAILED;
  for (json_int_t job = 1; ok && job < MIN(jobs, (json_int_t)parts->len); job++) {
    if (fork() == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      _exit(!work_on(check, parts, progress));
    }
  }
  ok = ok && work_on(check, parts, progress);
  for (int status; wait(&status) > 0;)
    ok &= status == 0;
  json_t *objects = json_array();
  for (guint i = 0; ok && i < parts->len; i++)
    json_array_append_new(objects, json_string(progress->objects[i]));
  json_object_set_new(check->analysis, "parts", objects);
  if (!ok)
    ir_diagnose(check->twin.ir.module, NULL, LLVMDSError, "cannot compile a part of the worker");
}
