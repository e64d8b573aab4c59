#include "compile/link.h"
#include "export/export.h"
#include "search/worker.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

/* Adds the "key/way" pairs that must not abort. An acceptance covers every combination of the
 * finding's places and ways. */
static void add_known(GPtrArray *known, const Finding *finding) {
  g_autoptr(GPtrArray) singles = finding_split(finding);
  FOR_EACH (const Finding *, place, singles) {
    FOR_EACH (const Finding *, way, singles) {
      g_autofree char *pair = g_strconcat(finding_key(place), "/", way->seen.way, NULL);
      strings_add_once(known, pair);
    }
  }
}

static GPtrArray *settings_for(const Options *options, const GPtrArray *accepted) {
  g_autoptr(GPtrArray) ids = strings_new();
  FOR_EACH (const Finding *, finding, accepted)
    add_known(ids, finding);
  g_autofree char *known = strings_join(ids, ",");
  GPtrArray *settings = worker_environment(options);
  strings_add(settings, "TWINCALL_WORKER_CRASH_ON_FINDING=1");
  strings_add_printf(settings, "TWINCALL_WORKER_KNOWN=%s", known);
  return settings;
}

/* A fuzzing cluster starts the program without our variables, so a constructor sets them before the
 * runtime's constructors read them. The sanitizers' variables are left to the cluster. */
static GString *source_for(const GPtrArray *settings) {
  GString *source = g_string_new("#include <stdlib.h>\n"
                                 "__attribute__((constructor(101))) static void set_up() {\n");
  FOR_EACH (const char *, setting, settings) {
    g_autofree char *literal = g_strescape(setting, NULL);
    g_string_append_printf(source, "  putenv(const_cast<char *>(\"%s\"));\n", literal);
  }
  return g_string_append(source, "}\n");
}

bool export_program(Subject *subject, const GPtrArray *accepted, const char *path, GError **error) {
  g_autoptr(GPtrArray) settings = settings_for(subject->options, accepted);
  g_autoptr(GString) source = source_for(settings);
  /* The file name is a digest of the settings, since a worker's cache key includes its link flags
   * but not the contents of the files that they name. */
  g_autofree char *digest = strings_digest(settings);
  g_autofree char *source_path = g_strdup_printf("%s/%s.cpp", subject->workspace->cache, digest);
  strings_add(subject->link_flags, source_path);
  g_clear_pointer(&subject->analysis, item_free);
  g_clear_pointer(&subject->worker, g_free);
  return file_write(source_path, source->str, source->len, error) && link_worker(subject, error) &&
         file_copy(subject->worker, path, error);
}
