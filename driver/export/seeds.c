#include "export/export.h"
#include "search/inputs.h"
#include "subject/harness.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

/* Names the file by its SHA-1, as libFuzzer does, so that duplicates collapse. */
static bool add_seed(const char *seeds, const char *bytes, size_t size, GError **error) {
  g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
  g_autofree char *path = g_build_filename(seeds, name, NULL);
  return file_write(path, bytes, size, error);
}

/* Like libFuzzer, this descends into folders, but not into hidden or linked ones. */
static bool add_folder(const char *seeds, const char *folder, GError **error) {
  g_autoptr(GPtrArray) names = folder_names(folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
      if (!g_file_get_contents(path, &bytes, &size, error) || !add_seed(seeds, bytes, size, error))
        return false;
    } else if (*name != '.' && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
               !add_folder(seeds, path, error)) {
      return false;
    }
  }
  return true;
}

/* A witness is a seed only if it was made with the same harness, or likewise with none. */
static bool add_witnesses(const char *seeds, const Subject *subject, const GPtrArray *findings,
                          GError **error) {
  g_autofree char *harness = harness_name(subject);
  g_autoptr(GPtrArray) sightings = findings_split(findings);
  FOR_EACH (const Finding *, sighting, sightings) {
    g_autoptr(GString) input = hex_decode(text_or_empty(sighting->seen.input));
    if (input && g_str_equal(text_or_empty(sighting->harness), harness ? harness : "") &&
        !add_seed(seeds, input->str, input->len, error))
      return false;
  }
  return true;
}

static bool pack(const Subject *subject, const char *seeds, const char *path, GError **error) {
  g_autofree char *archive = workspace_scratch_path(subject->workspace, "seeds.zip");
  g_autoptr(GPtrArray) argv = strings_of(WORDS("zip", "-qrX", archive, "."));
  /* Unset these, since zip reads more options from them. */
  g_autoptr(GPtrArray) environment = strings_of(WORDS("ZIP", "ZIPOPT"));
  g_autoptr(Process) zip = process_run(
      &(Launch){.argv = argv, .folder = seeds, .environment = environment, .merges_output = true},
      error);
  if (!zip || process_exit_status(zip) == 0)
    return zip && file_copy(archive, path, error);
  g_autofree char *output = process_errors(zip);
  return FAIL(error, "zip cannot pack the seed corpus: %s", g_strstrip(output));
}

/* The empty input is always there, since zip makes no empty archive. */
bool export_seeds(const Subject *subject, const GPtrArray *findings, const char *path,
                  GError **error) {
  g_autofree char *seeds = workspace_scratch_path(subject->workspace, "seeds");
  g_autofree char *kept = inputs_load_kept(subject, G_MAXDOUBLE, error);
  const char *given = subject->options->corpus;
  return kept && folder_make(seeds, error) && add_seed(seeds, "", 0, error) &&
         add_folder(seeds, kept, error) && (!given || add_folder(seeds, given, error)) &&
         add_witnesses(seeds, subject, findings, error) && pack(subject, seeds, path, error);
}
