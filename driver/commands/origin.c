#include "commands/origin.h"

#include "commands/command.h"
#include "revisions/defaults.h"
#include "revisions/open.h"
#include "subject/harness.h"
#include "support/error.h"
#include "support/strings.h"

#include <errno.h>
#include <unistd.h>

static const Syntax *const syntaxes[] = {&check_syntax, &fuzz_syntax, &repair_syntax, &try_syntax};

static const Syntax *syntax_of(const StoredFinding *stored) {
  for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++)
    if (g_str_equal(syntaxes[i]->name, stored->command))
      return syntaxes[i];
  return NULL;
}

bool origins_are_equal(const StoredFinding *a, const StoredFinding *b) {
  g_autoptr(GString) first = strings_pack(a->arguments);
  g_autoptr(GString) second = strings_pack(b->arguments);
  return g_string_equal(first, second) && g_str_equal(a->command, b->command) &&
         g_str_equal(a->folder, b->folder) && g_strcmp0(a->base, b->base) == 0;
}

bool origin_can_replay(const StoredFinding *stored) {
  return syntax_of(stored) != NULL;
}

Finding *origin_sighting(const StoredFinding *stored, int variant, const char *target,
                         GError **error) {
  const GPtrArray *variants = stored->finding->variants;
  const int count = variants ? (int)variants->len : 1;
  if (variant < 0 || variant > count) {
    (void)FAIL(error, "%s has no variant %d; it has %d", stored->finding->id, variant, count);
    return NULL;
  }
  g_autoptr(GPtrArray) sightings =
      finding_split(variant && variants ? variants->pdata[variant - 1] : stored->finding);
  const Finding *sighting =
      target ? ITEMS_FIND(Finding, sightings, seen.target, target) : sightings->pdata[0];
  if (!sighting)
    (void)FAIL(error, "%s was not seen in '%s'; 'twincall show' lists its targets",
               stored->finding->id, target);
  return item_copy(sighting);
}

Options *origin_restore(const StoredFinding *stored, const char *project, bool keeps_head,
                        GError **error) {
  g_autofree char *folder = g_build_filename(project, stored->folder, NULL);
  if (!origin_can_replay(stored)) {
    (void)FAIL(error, "%s was met by 'twincall %s', which keeps no input; run that again",
               stored->finding->id, stored->command);
    return NULL;
  }
  if (chdir(folder) != 0) {
    (void)FAIL(error, "cannot enter %s, where the check ran: %s", folder, g_strerror(errno));
    return NULL;
  }
  g_autoptr(Options) options = options_parse(syntax_of(stored), stored->arguments, error);
  if (!options)
    return NULL;
  if (!keeps_head)
    g_clear_pointer(&options->head, g_free);
  g_free(options->base);
  options->base = g_strdup(stored->base);
  options->no_merge_base = true;
  options->build_origin = FROM_STORE;
  if (!defaults_apply(&options, error))
    return NULL;
  options->max_findings = G_MAXINT;
  return revisions_verify(options, error) && harness_verify(options, error)
             ? g_steal_pointer(&options)
             : NULL;
}
