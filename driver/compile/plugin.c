#include "compile/plugin.h"

#include "support/files.h"
#include "support/installation.h"
#include "support/strings.h"

#include <string.h>

static char *digest_of_tools(GError **error) {
  g_autofree char *clang = installation_find_compiler("clang", error);
  g_autofree char *plugin = clang ? installation_find(PART_PASS, error) : NULL;
  g_autofree char *library = plugin ? installation_find(PART_WORKER, error) : NULL;
  if (!library)
    return NULL;
  g_autoptr(GPtrArray) parts = strings_new();
  for (const char *const *tool = WORDS(clang, plugin, library); *tool; tool++)
    g_ptr_array_add(parts, file_identity(*tool));
  return strings_digest(parts);
}

char *plugin_cache_entry(const Subject *subject, const json_t *plan, GError **error) {
  g_autofree char *tools = digest_of_tools(error);
  if (!tools)
    return NULL;
  g_autoptr(GPtrArray) parts = strings_of(WORDS(tools));
  g_ptr_array_add(parts, json_print(plan, JSON_COMPACT));
  strings_extend(parts, subject->link_flags);
  g_autofree char *digest = strings_digest(parts);
  return g_build_filename(subject->workspace->cache, digest, NULL);
}

/* clang runs in the cache folder, so that the plan can name bitcode without a folder. The user's
 * path need not be UTF-8, which JSON requires. */
Process *plugin_start(const Subject *subject, json_t *plan, const char *answer, const char *object,
                      GError **error) {
  g_autofree char *tools = digest_of_tools(error);
  if (!tools)
    return NULL;
  json_object_set_new(plan, "analysis", json_text(answer));
  g_autofree char *root = g_uri_escape_string(subject->revisions[NEW]->root, "/", FALSE);
  json_object_set_new(plan, "root", json_string(root));
  json_object_set_new(plan, "jobs", json_integer(subject->options->jobs));
  json_object_set_new(plan, "tools", json_string(tools));
  g_autofree char *plan_path = workspace_scratch_path(subject->workspace, "plan.json");
  g_autofree char *text = json_print(plan, JSON_COMPACT);
  if (!file_write(plan_path, text, strlen(text), error))
    return NULL;
  g_autofree char *clang = installation_find_compiler("clang", NULL);
  g_autofree char *plugin = installation_find(PART_PASS, NULL);
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(clang, "-c", "-x", "c", "/dev/null", "-o", object, "-g", "-O1",
                       "-fsanitize=address,fuzzer-no-link", "-fno-crash-diagnostics"));
  /* Otherwise each unit would be verified again as it is read. */
  strings_add_all(argv, WORDS("-mllvm", "-disable-auto-upgrade-debug-info"));
  strings_add_printf(argv, "-fpass-plugin=%s", plugin);
  g_autoptr(GPtrArray) environment =
      strings_of(WORDS(g_getenv("TWINCALL_VERIFY") ? "TWINCALL_VERIFY=1" : NULL));
  strings_add_printf(environment, "TWINCALL_PLAN=%s", plan_path);
  /* LLVM frees and allocates millions of small blocks, which glibc would sort and merge, and walks
   * them in an order that is slow on small pages. */
  strings_add(environment, "GLIBC_TUNABLES=glibc.malloc.tcache_count=60000:"
                           "glibc.malloc.top_pad=0x4000000:glibc.malloc.hugetlb=1");
  strings_add_printf(environment, "TMPDIR=%s", subject->compiler_folder);
  return process_start(&(Launch){.argv = argv,
                                 .folder = subject->workspace->cache,
                                 .environment = environment,
                                 .confinement = subject->compilers},
                       error);
}
