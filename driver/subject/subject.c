#include "subject/subject.h"

#include "revisions/diff.h"
#include "subject/overlay.h"
#include "support/files.h"
#include "support/strings.h"

static const Field fix_input_fields[] = {
    {"file", TEXT_AT(FixInput, file), .presence = REQUIRED},
    {"input", TEXT_AT(FixInput, input), .presence = REQUIRED},
};
const ItemType fix_input_type = ITEM_TYPE(FixInput, fix_input_fields, NULL);

Guest *guests_add(GPtrArray *guests, bool is_tool) {
  Guest *guest = g_new(Guest, 1);
  *guest = (Guest){strings_new(), strings_new(), is_tool};
  g_ptr_array_add(guests, guest);
  return guest;
}

static void guest_free(void *data) {
  Guest *guest = data;
  g_ptr_array_unref(guest->paths);
  g_ptr_array_unref(guest->new_names);
  g_free(guest);
}

/* Initialises the fields that are not shared between configurations. */
static void begin_own_part(Subject *subject, Configuration *configuration) {
  subject->configuration = configuration;
  subject->further = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    subject->overlays[side] = strings_new();
    subject->units[side] = units_new();
    subject->included[side] = units_new();
    subject->spares[side] = units_new();
    subject->harness[side] = units_new();
    subject->guest_units[side] = units_new();
    subject->indexes[side] = NULL;
  }
  subject->guests = g_ptr_array_new_with_free_func(guest_free);
  subject->hunks = hunks_new();
  subject->diff = items_new();
  subject->wrapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  subject->adapters = items_new();
  subject->analysis = NULL;
  subject->worker = NULL;
  subject->gaps = items_new();
  subject->notes = items_new();
  subject->waivers = items_new();
  subject->fixes = items_new();
}

void subject_make_indexes(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    subject->indexes[side] =
        index_new(subject->revisions[side], subject->units[side], subject->harness[side]);
}

Subject *subject_new(const Options *options, const Workspace *workspace) {
  Subject *subject = g_new(Subject, 1);
  *subject = (Subject){.options = options,
                       .workspace = workspace,
                       .start_time = g_get_real_time(),
                       .differing_files = strings_new(),
                       .changed_files = strings_new(),
                       .sources = sources_new(),
                       .link_flags = strings_new(),
                       .harness_hunks = hunks_new(),
                       .has_chosen_targets = options->functions != NULL};
  begin_own_part(subject, NULL);
  return subject;
}

/* Copies units with the configuration's flags. The generated wrappers and adapters, whose sources
 * lie in the cache, are skipped: each subject makes its own. */
static void add_units_again(Subject *subject, Side side, const GPtrArray *from, GPtrArray *units) {
  const Configuration *configuration = subject->configuration;
  FOR_EACH (const Unit *, unit, from) {
    const Unit *entry = configuration->model ? sources_entry_like(subject->sources, side,
                                                                  unit->path, configuration->model)
                                             : NULL;
    if (!path_below(subject->workspace->cache, unit->path))
      strings_extend(units_add_copy(units, entry ? entry : unit)->flags, configuration->flags);
  }
}

Subject *subject_add_further(Subject *first, Configuration *configuration, GError **error) {
  Subject *subject = g_memdup2(first, sizeof *first);
  begin_own_part(subject, configuration);
  subject_make_indexes(subject);
  g_ptr_array_add(first->further, subject);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    add_units_again(subject, side, first->units[side], subject->units[side]);
    add_units_again(subject, side, first->harness[side], subject->harness[side]);
    if (!overlay_forced_macros(subject, side, first->units[side], configuration->forced,
                               subject->overlays[side], error))
      return NULL;
  }
  return subject;
}

static void free_shared_part(Subject *subject) {
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_clear_pointer(&subject->revisions[side], revision_free);
  g_ptr_array_unref(subject->differing_files);
  g_ptr_array_unref(subject->changed_files);
  sources_free(subject->sources);
  g_ptr_array_unref(subject->link_flags);
  g_ptr_array_unref(subject->harness_hunks);
  g_clear_pointer(&subject->acceptances, g_ptr_array_unref);
  g_clear_pointer(&subject->compilers, confinement_free);
  g_clear_pointer(&subject->workers, confinement_free);
  g_free(subject->compiler_folder);
}

void subject_free(Subject *subject) {
  g_ptr_array_unref(subject->further);
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_clear_pointer(&subject->indexes[side], index_free);
    g_ptr_array_unref(subject->overlays[side]);
    g_ptr_array_unref(subject->units[side]);
    g_ptr_array_unref(subject->included[side]);
    g_ptr_array_unref(subject->spares[side]);
    g_ptr_array_unref(subject->harness[side]);
    g_ptr_array_unref(subject->guest_units[side]);
  }
  g_ptr_array_unref(subject->guests);
  g_ptr_array_unref(subject->hunks);
  g_ptr_array_unref(subject->diff);
  g_hash_table_unref(subject->wrapped);
  g_ptr_array_unref(subject->adapters);
  item_free(subject->analysis);
  g_free(subject->worker);
  g_ptr_array_unref(subject->gaps);
  g_ptr_array_unref(subject->notes);
  g_ptr_array_unref(subject->waivers);
  g_ptr_array_unref(subject->fixes);
  if (subject->configuration)
    configuration_free(subject->configuration);
  else
    free_shared_part(subject);
  g_free(subject);
}

const Subject *subject_in_configuration(const Subject *first, const char *name) {
  FOR_EACH (const Subject *, subject, first->further) {
    g_autofree char *valid = g_utf8_make_valid(subject->configuration->name, -1);
    if (g_str_equal(valid, name))
      return subject;
  }
  return first;
}

void subject_trust_flags(const Subject *subject, const GPtrArray *flags) {
  const char *previous = "";
  FOR_EACH (const char *, word, flags) {
    if (g_path_is_absolute(word) && !g_str_equal(previous, "-D")) {
      confinement_allow_reading(subject->compilers, word);
      confinement_allow_reading(subject->workers, word);
    }
    previous = word;
  }
}

void subject_trust_units(const Subject *subject, const GPtrArray *units) {
  FOR_EACH (const Unit *, unit, units) {
    g_autofree char *folder = g_path_get_dirname(unit->path);
    subject_trust_flags(subject, unit->flags);
    if (g_path_is_absolute(folder))
      confinement_allow_reading(subject->compilers, folder);
  }
}

char *subject_compiler_output(const Subject *subject, const char *name) {
  g_autofree char *unused = workspace_scratch_path(subject->workspace, name);
  return g_build_filename(subject->compiler_folder, path_name(unused), NULL);
}
