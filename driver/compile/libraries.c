/* A build is recorded only as far as the change needs, and often links nothing. So libraries are
 * found by their symbols, in the folders where the build's linker would look. */
#include "compile/libraries.h"

#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <elf.h>
#include <string.h>

static const char *const system_folders[] = {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib",
                                             NULL};

typedef struct {
  char *name; /* as after -l */
  char *folder;
  GHashTable *supplies; /* the unresolved symbols that it defines */
} Library;

static void library_free(void *data) {
  Library *library = data;
  g_free(library->name);
  g_free(library->folder);
  g_hash_table_unref(library->supplies);
  g_free(library);
}

static bool lies_within(guint64 offset, guint64 size, gsize total) {
  return offset <= total && size <= total - offset;
}

/* Adds the external symbols that an ELF file defines, or else those that it needs. With `among`,
 * only those in that set. False if it is no such file. */
static bool read_symbols(const char *path, bool wants_defined, GHashTable *among,
                         GHashTable *found) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  const gsize size = file ? g_mapped_file_get_length(file) : 0;
  const char *bytes = size >= sizeof(Elf64_Ehdr) ? g_mapped_file_get_contents(file) : NULL;
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
  if (!bytes || memcmp(bytes, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64 ||
      !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
    return false;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    const Elf64_Shdr *names = table->sh_link < header->e_shnum ? sections + table->sh_link : NULL;
    if (table->sh_type != (header->e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM) || !names ||
        !lies_within(table->sh_offset, table->sh_size, size) ||
        !lies_within(names->sh_offset, names->sh_size, size) || !names->sh_size ||
        bytes[names->sh_offset + names->sh_size - 1])
      continue;
    const Elf64_Sym *first = (const Elf64_Sym *)(bytes + table->sh_offset);
    for (const Elf64_Sym *symbol = first; symbol < first + table->sh_size / sizeof *first;
         symbol++) {
      const char *name = bytes + names->sh_offset + MIN(symbol->st_name, names->sh_size - 1);
      if (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
          (symbol->st_shndx != SHN_UNDEF) == wants_defined &&
          (!among || g_hash_table_contains(among, name)))
        string_set_add(found, name);
    }
  }
  return true;
}

static gboolean is_in_set(void *name, void *unused, void *set) {
  (void)unused;
  return g_hash_table_contains(set, name);
}

static void take_away(GHashTable *set, GHashTable *taken) {
  g_hash_table_foreach_remove(set, is_in_set, taken);
}

static bool overlap(GHashTable *set, GHashTable *other) {
  return g_hash_table_find(set, is_in_set, other) != NULL;
}

static gboolean is_the_runtimes(void *name, void *unused, void *also_unused) {
  (void)unused, (void)also_unused;
  return starts_with_any(name, WORDS("__", "_GLOBAL_", "_Unwind_")) || g_str_equal(name, "atexit");
}

static GHashTable *unresolved_symbols(const GPtrArray *objects) {
  GHashTable *wanted = string_set_new();
  g_autoptr(GHashTable) defined = string_set_new();
  FOR_EACH (const char *, object, objects)
    read_symbols(object, false, NULL, wanted);
  FOR_EACH (const char *, object, objects)
    read_symbols(object, true, wanted, defined);
  for (const char *const *folder = system_folders; *folder; folder++) {
    for (const char *const *name = WORDS("libc.so.6", "libm.so.6", "libstdc++.so.6"); *name;
         name++) {
      g_autofree char *path = g_build_filename(*folder, *name, NULL);
      read_symbols(path, true, wanted, defined);
    }
  }
  take_away(wanted, defined);
  g_hash_table_foreach_remove(wanted, is_the_runtimes, NULL);
  return wanted;
}

/* The library for PREFIX/include/x.h lies in PREFIX/lib. Only the old revision's flags count. */
static void add_folders_beside_headers(const Subject *subject, GPtrArray *folders) {
  g_autoptr(GRegex) headers =
      g_regex_new("^(-I|-isystem)?(/.*)/include(/|$)", G_REGEX_RAW, 0, NULL);
  FOR_EACH (const Unit *, unit, subject->units[options_are_single(subject->options) ? NEW : OLD]) {
    FOR_EACH (const char *, word, unit->flags) {
      g_autoptr(GMatchInfo) match = NULL;
      g_autofree char *prefix =
          g_regex_match(headers, word, 0, &match) ? g_match_info_fetch(match, 2) : NULL;
      g_autofree char *folder = prefix ? g_build_filename(prefix, "lib", NULL) : NULL;
      if (folder && !g_str_has_prefix(folder, "/proc/") && !g_str_equal(prefix, "/usr"))
        strings_add_once(folders, folder);
    }
  }
}

static GPtrArray *folders_to_search(const Subject *subject) {
  GPtrArray *folders = strings_new();
  g_auto(GStrv) flags = g_strsplit(text_or_empty(g_getenv("LDFLAGS")), " ", -1);
  g_auto(GStrv) path = g_strsplit(text_or_empty(g_getenv("LIBRARY_PATH")), ":", -1);
  for (char **flag = flags; *flag; flag++)
    if (g_str_has_prefix(*flag, "-L/"))
      strings_add_once(folders, *flag + strlen("-L"));
  for (char **folder = path; *folder; folder++)
    if (g_path_is_absolute(*folder))
      strings_add_once(folders, *folder);
  add_folders_beside_headers(subject, folders);
  strings_add_once(folders, "/usr/local/lib");
  strings_add_all(folders, system_folders);
  return folders;
}

/* libx.so may be a linker script that names libx.so.6. */
static bool read_library(const Library *library, const GPtrArray *files, GHashTable *among,
                         GHashTable *found) {
  g_autofree char *prefix = g_strdup_printf("lib%s.so", library->name);
  FOR_EACH (const char *, file, files) {
    g_autofree char *path =
        g_str_has_prefix(file, prefix) ? g_build_filename(library->folder, file, NULL) : NULL;
    if (path && read_symbols(path, true, among, found))
      return true;
  }
  return false;
}

static bool is_named_by_build(const Subject *subject, const Library *library) {
  Revision *revision = subject->revisions[NEW];
  g_autofree char *escaped = g_regex_escape_string(library->name, -1);
  g_autofree char *pattern = g_strdup_printf("-l%s(?![\\w.+-])", escaped);
  FOR_EACH (const char *, path, revision->files) {
    g_autofree char *file = g_build_filename(revision->root, path, NULL);
    g_autofree char *text = NULL;
    if (is_build_script(path) && file_is_plain(file) &&
        g_file_get_contents(file, &text, NULL, NULL) &&
        g_regex_match_simple(pattern, text, G_REGEX_RAW, 0))
      return true;
  }
  return false;
}

/* The names that the project declares and defines. A name that it declares and does not define is
 * most likely its own, from a missing source, so only a library that the build names may supply
 * it. */
typedef struct {
  GHashTable *declared;
  GHashTable *defined;
} OwnNames;

static bool may_be_linked(const Subject *subject, const Library *library, const GPtrArray *files,
                          const OwnNames *own) {
  if (!overlap(library->supplies, own->declared))
    return g_hash_table_size(library->supplies) > 0;
  g_autoptr(GHashTable) shared = string_set_new();
  read_library(library, files, own->defined, shared);
  return g_hash_table_size(shared) == 0 && is_named_by_build(subject, library);
}

static GPtrArray *find_candidates(const Subject *subject, const Analysis *analysis,
                                  GHashTable *wanted) {
  g_autoptr(GHashTable) declared = string_set_new();
  g_autoptr(GHashTable) defined = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
    g_autoptr(GPtrArray) paths = string_set_sorted(read);
    FOR_EACH (const char *, path, paths)
      if (!g_path_is_absolute(path))
        string_set_merge(declared, revision_outline(subject->revisions[side], path)->declarations);
  }
  FOR_EACH (const char *, name, analysis->functions)
    string_set_add(defined, name);
  GPtrArray *candidates = g_ptr_array_new_with_free_func(library_free);
  g_autoptr(GPtrArray) folders = folders_to_search(subject);
  FOR_EACH (const char *, folder, folders) {
    g_autoptr(GPtrArray) files = folder_names(folder);
    FOR_EACH (const char *, file, files) {
      if (!g_str_has_prefix(file, "lib") || !g_str_has_suffix(file, ".so"))
        continue;
      Library *library = g_new(Library, 1);
      *library = (Library){g_strndup(file + strlen("lib"), strlen(file) - strlen("lib.so")),
                           g_strdup(folder), string_set_new()};
      g_ptr_array_add(candidates, library);
      if (!read_library(library, files, wanted, library->supplies) ||
          !may_be_linked(subject, library, files, &(OwnNames){declared, defined}))
        g_ptr_array_remove_index(candidates, candidates->len - 1);
    }
  }
  return candidates;
}

static bool is_linked(const Subject *subject, const Library *library) {
  g_autofree char *flag = g_strconcat("-l", library->name, NULL);
  return strings_contain(subject->link_flags, flag) ||
         strings_contain(subject->link_flags, library->name);
}

/* First what the user named, then what supplies most, then what the build names. */
static Library *best_candidate(const Subject *subject, const GPtrArray *candidates) {
  Library *best = NULL;
  FOR_EACH (Library *, library, candidates) {
    guint count = g_hash_table_size(library->supplies);
    guint most = best ? g_hash_table_size(best->supplies) : 0;
    if (count > 0 && is_linked(subject, library))
      return library;
    if (count > most || (best && count == most && is_named_by_build(subject, library) &&
                         !is_named_by_build(subject, best)))
      best = library;
  }
  return best;
}

GPtrArray *libraries_find(const Subject *subject, const Analysis *analysis,
                          const GPtrArray *objects) {
  GPtrArray *flags = strings_new();
  g_autoptr(GHashTable) wanted = unresolved_symbols(objects);
  if (g_hash_table_size(wanted) == 0)
    return flags;
  g_autoptr(GPtrArray) candidates = find_candidates(subject, analysis, wanted);
  for (const Library *best; (best = best_candidate(subject, candidates));) {
    const char *folder = best->folder;
    if (!is_linked(subject, best) && !g_strv_contains(system_folders, folder))
      strings_add_all(flags, WORDS("-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder));
    if (!is_linked(subject, best))
      strings_add_printf(flags, "-l%s", best->name);
    g_autoptr(GHashTable) supplied = string_set_new();
    string_set_merge(supplied, best->supplies);
    FOR_EACH (const Library *, other, candidates)
      take_away(other->supplies, supplied);
  }
  return flags;
}
