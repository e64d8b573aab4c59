#include "base.h"

#include "run/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <llvm-c/BitWriter.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <unistd.h>

#define INDEX_TAG "twincall-base-2"

enum {
  FIELD_TAG,
  FIELD_ID,
  FIELD_PATH,
  FIELD_SETTINGS,
  FIELD_MACROS,
  FIELD_CONTENTS,
  FIELD_FIRST_SYMBOL
};
enum { MACRO_DIGITS = 16 };

struct base {
  LLVMModuleRef host;
  char *folder;
  struct base_file self;
  GPtrArray *files;
  GHashTable *definers; /* "E" or "S" and a name, to an array of files */
  char *old_root;       /* what precedes the common end of the two revisions' paths */
  char *new_root;
  bool is_for_run; /* it is fresh, and the patch may have changed the flags */
};

char *source_path_of(LLVMModuleRef module) {
  size_t length;
  return g_canonicalize_filename(LLVMGetSourceFileName(module, &length), NULL);
}

static char *describe_settings(LLVMModuleRef module, unsigned level) {
  bool has_code = false;
  bool asan = false;
  bool fast_math = false;
  FOR_EACH_FUNCTION (function, module) {
    has_code |= !LLVMIsDeclaration(function);
    asan |= ir_has_attribute(function, LLVMAttributeFunctionIndex, "sanitize_address");
    fast_math |= strcmp(ir_string_attribute(function, "no-nans-fp-math"), "true") == 0;
  }
  /* Flags show only on functions; a file without any says no more than its start. */
  g_autofree char *flags =
      g_strconcat(asan ? " -fsanitize=address" : "", fast_math ? " -ffast-math" : "", ";", NULL);
  return g_strdup_printf("clang %d for %s, -O%u%s", LLVM_VERSION_MAJOR, LLVMGetTarget(module),
                         level, has_code ? flags : "");
}

/* The IR does not say which macros were defined, but the compiler's own command line does. */
static char *hash_macros(LLVMModuleRef module) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *line = NULL;
  gsize size = 0;
  g_file_get_contents("/proc/self/cmdline", &line, &size, NULL);
  const char *previous = "";
  for (const char *word = line; word && word < line + size; word += strlen(word) + 1) {
    bool joined = g_str_has_prefix(word, "-D");
    if ((joined || strcmp(previous, "-D") == 0) && !strstr(word, "__GCC_HAVE_DWARF2_CFI_ASM"))
      g_checksum_update(checksum, (const guchar *)word + (joined ? 2 : 0), -1);
    previous = word;
  }
  bool is_executable = LLVMGetModuleFlag(module, "PIE Level", strlen("PIE Level"));
  g_checksum_update(checksum, (const guchar *)(is_executable ? "pie" : "other"), -1);
  const char *variant = g_getenv(RUN_VARIANT_VARIABLE);
  return g_strdup_printf("%.*s%s", MACRO_DIGITS, g_checksum_get_string(checksum),
                         variant ? variant : "");
}

static struct base_file describe_file(LLVMModuleRef module, unsigned level) {
  struct base_file file = {.path = source_path_of(module),
                           .settings = describe_settings(module, level),
                           .macros = hash_macros(module)};
  g_autofree char *key = g_strconcat(file.macros, file.path, NULL);
  file.id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  file.id[24] = '\0';
  return file;
}

static void clear_file(struct base_file *file) {
  g_free(file->id);
  g_free(file->path);
  g_free(file->settings);
  g_free(file->macros);
  if (file->symbols)
    g_ptr_array_unref(file->symbols);
}

static void free_file(void *file) {
  clear_file(file);
  g_free(file);
}

static void list_symbol(GString *line, LLVMValueRef global) {
  if (LLVMIsDeclaration(global) || is_anonymous(global) ||
      LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage)
    return;
  g_autofree char *name = g_strescape(ir_name(global), NULL);
  g_string_append_printf(line, "\t%c%s", ir_is_local(global) ? 'S' : 'E', name);
}

bool append_at_once(const char *path, const GString *text) {
  int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return false;
  bool written = write(descriptor, text->str, text->len) == (ssize_t)text->len;
  return close(descriptor) == 0 && written;
}

static bool append_to_index(LLVMModuleRef module, const struct base_file *file,
                            const char *folder) {
  g_autoptr(GString) line = g_string_new(NULL);
  g_autofree char *path = g_strescape(file->path, NULL);
  g_string_printf(line, INDEX_TAG "\t%s\t%s\t%s\t%s\t%" G_GINT64_MODIFIER "x", file->id, path,
                  file->settings, file->macros, file->contents);
  FOR_EACH_FUNCTION (function, module)
    list_symbol(line, function);
  FOR_EACH_GLOBAL (global, module)
    list_symbol(line, global);
  g_string_append_c(line, '\n');

  g_autofree char *index = g_build_filename(folder, "index", NULL);
  return append_at_once(index, line);
}

void base_record(LLVMModuleRef module, unsigned level, const char *folder) {
  struct base_file file = describe_file(module, level);
  g_autofree char *path = g_strdup_printf("%s/%s.bc", folder, file.id);
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  g_autofree char *digest = g_compute_checksum_for_data(
      G_CHECKSUM_MD5, (const guchar *)LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
  file.contents = shape_of_text(digest);
  g_autoptr(GError) error = NULL;
  if (g_mkdir_with_parents(folder, 0777) != 0 ||
      !g_file_set_contents_full(
          path, LLVMGetBufferStart(bitcode), (gssize)LLVMGetBufferSize(bitcode),
          G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error) ||
      !append_to_index(module, &file, folder))
    ir_diagnose(module, NULL, LLVMDSError, "cannot record into '%s' (TWINCALL_RECORD): %s", folder,
                error ? error->message : g_strerror(errno));
  LLVMDisposeMemoryBuffer(bitcode);
  clear_file(&file);
}

static struct base_file *parse_line(const char *line) {
  g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
  if (g_strv_length(fields) < FIELD_FIRST_SYMBOL || strcmp(fields[FIELD_TAG], INDEX_TAG) != 0)
    return NULL;
  for (char **symbol = fields + FIELD_FIRST_SYMBOL; *symbol; symbol++)
    if (**symbol != 'E' && **symbol != 'S')
      return NULL;
  struct base_file *file = g_new(struct base_file, 1);
  *file = (struct base_file){.id = g_strdup(fields[FIELD_ID]),
                             .path = g_strcompress(fields[FIELD_PATH]),
                             .settings = g_strdup(fields[FIELD_SETTINGS]),
                             .macros = g_strdup(fields[FIELD_MACROS]),
                             .contents = g_ascii_strtoull(fields[FIELD_CONTENTS], NULL, 16),
                             .symbols = g_ptr_array_new_with_free_func(g_free)};
  for (char **symbol = fields + FIELD_FIRST_SYMBOL; *symbol; symbol++)
    g_ptr_array_add(file->symbols, g_strcompress(*symbol));
  return file;
}

static void add_file(struct base *base, struct base_file *file) {
  g_ptr_array_add(base->files, file);
  FOR_EACH (char *, symbol, file->symbols) {
    GPtrArray *definers = g_hash_table_lookup(base->definers, symbol);
    if (!definers) {
      definers = g_ptr_array_new();
      g_hash_table_insert(base->definers, symbol, definers);
    }
    g_ptr_array_add(definers, file);
  }
}

static bool refuse(const struct base *base, const char *problem) {
  ir_diagnose(base->host, NULL, LLVMDSError,
              "cannot use the base '%s' (TWINCALL_BASE): %s; record it with a clean build of the "
              "old revision under TWINCALL_RECORD, with the same compiler and flags",
              base->folder, problem);
  return false;
}

/* Files come out newest first, and a file that was recorded again hides its earlier lines. */
static bool read_index(struct base *base) {
  if (!g_file_test(base->folder, G_FILE_TEST_IS_DIR))
    return refuse(base, "there is no such folder");
  g_autofree char *index = g_build_filename(base->folder, "index", NULL);
  g_autofree char *text = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(index, &text, NULL, &error))
    return refuse(base, error->code == G_FILE_ERROR_NOENT ? "it is empty" : error->message);

  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = g_strv_length(lines); i-- > 0;) {
    struct base_file *file = parse_line(lines[i]);
    if (!file)
      return refuse(base, "its index is damaged, or is from another version of twincall");
    if (g_hash_table_contains(seen, file->id)) {
      free_file(file);
      continue;
    }
    g_hash_table_add(seen, file->id);
    add_file(base, file);
  }
  return base->files->len > 0 || refuse(base, "it is empty");
}

static bool check_settings(const struct base *base, const struct base_file *file, size_t length) {
  length = MIN(length, MIN(strlen(file->settings), strlen(base->self.settings)));
  if (strncmp(file->settings, base->self.settings, length) == 0)
    return true;
  g_autofree char *problem =
      g_strdup_printf("it does not match: %s was built with [%.*s], this file with [%.*s]",
                      file->path, (int)strcspn(file->settings, ";"), file->settings,
                      (int)strcspn(base->self.settings, ";"), base->self.settings);
  return refuse(base, problem);
}

struct base *base_open(LLVMModuleRef module, unsigned level, const char *folder) {
  struct base *base = g_new(struct base, 1);
  *base = (struct base){
      .host = module,
      .folder = g_strdup(folder),
      .self = describe_file(module, level),
      .is_for_run = g_getenv(RUN_VARIABLE) != NULL,
      .files = g_ptr_array_new_with_free_func(free_file),
      .definers =
          g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
  };
  /* Flags may vary from file to file; the compiler may not. */
  if (read_index(base) &&
      check_settings(base, base->files->pdata[0], strcspn(base->self.settings, ",")))
    return base;
  base_close(base);
  return NULL;
}

void base_close(struct base *base) {
  g_hash_table_unref(base->definers);
  g_ptr_array_unref(base->files);
  clear_file(&base->self);
  g_free(base->folder);
  g_free(base->old_root);
  g_free(base->new_root);
  g_free(base);
}

struct unit *base_load(struct base *base, struct base_file *file) {
  bool is_same_file =
      base->old_root && g_str_has_prefix(file->path, base->old_root) &&
      strcmp(file->path + strlen(base->old_root), base->self.path + strlen(base->new_root)) == 0;
  if (is_same_file && !base->is_for_run && !check_settings(base, file, SIZE_MAX))
    return NULL;
  g_autofree char *path = g_strdup_printf("%s/%s.bc", base->folder, file->id);
  char *error = NULL;
  LLVMModuleRef module = bridge_read_bitcode(LLVMGetModuleContext(base->host), path, &error);
  if (!module) {
    g_autofree char *problem =
        g_strdup_printf("the record of %s is unreadable (%s)", file->path, error);
    LLVMDisposeMessage(error);
    refuse(base, problem);
    return NULL;
  }
  file->unit = unit_new(module, TC_OLD, file->path);
  return file->unit;
}

/* In bytes, of whole components. */
static size_t common_suffix(const char *a, const char *b) {
  size_t a_length = strlen(a);
  size_t b_length = strlen(b);
  size_t whole = 0;
  for (size_t i = 1; i <= MIN(a_length, b_length) && a[a_length - i] == b[b_length - i]; i++)
    if (a[a_length - i] == '/')
      whole = i;
  return whole;
}

static size_t closeness(const struct base *base, const struct base_file *file) {
  return 3 * common_suffix(file->path, base->self.path) +
         (strncmp(file->macros, base->self.macros, MACRO_DIGITS) == 0) +
         (strcmp(file->macros, base->self.macros) == 0);
}

/* Decides between files whose paths end alike, such as a/util.c and b/util.c. */
static size_t count_shared(const struct base_file *file, const struct unit *unit) {
  size_t shared = 0;
  FOR_EACH (char *, symbol, file->symbols)
    shared += unit_definition(unit, symbol + 1) != NULL;
  return shared;
}

/* A base that was reused for the new revision holds both, and this file would match itself. */
static void warn_if_recorded_twice(const struct base *base, const struct base_file *match,
                                   const struct unit *new_unit) {
  FOR_EACH (struct base_file *, other, base->files) {
    if (strcmp(match->path, base->self.path) == 0 && strcmp(other->path, match->path) != 0 &&
        common_suffix(other->path, match->path) > 0 && match->symbols->len > 0 &&
        count_shared(other, new_unit) == count_shared(match, new_unit) &&
        !unit_definition(new_unit, "main")) {
      ir_diagnose(base->host, NULL, LLVMDSWarning,
                  "the base holds both this very file and %s, which defines the same; if that is "
                  "the old revision, record it alone into an empty folder",
                  other->path);
      return;
    }
  }
}

struct base_file *base_match(struct base *base, const struct unit *new_unit) {
  struct base_file *best = NULL;
  FOR_EACH (struct base_file *, file, base->files) {
    if (base->is_for_run ? strcmp(file->path, base->self.path) != 0
                         : common_suffix(file->path, base->self.path) == 0)
      continue;
    if (!best || closeness(base, file) > closeness(base, best) ||
        (closeness(base, file) == closeness(base, best) &&
         count_shared(file, new_unit) > count_shared(best, new_unit)))
      best = file;
  }
  if (base->is_for_run) {
    base->old_root = g_strdup("");
    base->new_root = g_strdup("");
  }
  if (!best || base->is_for_run)
    return best;
  warn_if_recorded_twice(base, best, new_unit);
  size_t suffix = common_suffix(best->path, base->self.path);
  base->old_root = g_strndup(best->path, strlen(best->path) - suffix);
  base->new_root = g_strndup(base->self.path, strlen(base->self.path) - suffix);
  return best;
}

static GPtrArray *definers_of(const struct base *base, const char *linkage, const char *name) {
  g_autofree char *key = g_strconcat(linkage, name, NULL);
  return g_hash_table_lookup(base->definers, key);
}

struct base_file *base_definer(const struct base *base, const char *name, bool or_static) {
  GPtrArray *files = definers_of(base, "E", name);
  if (!files) {
    files = or_static ? definers_of(base, "S", name) : NULL;
    return files && files->len == 1 ? files->pdata[0] : NULL;
  }
  struct base_file *best = NULL;
  FOR_EACH (struct base_file *, file, files)
    if (!best || closeness(base, file) > closeness(base, best))
      best = file;
  return best;
}

static int closest_first(const void *a, const void *b, void *base) {
  size_t first = closeness(base, *(struct base_file *const *)a);
  size_t second = closeness(base, *(struct base_file *const *)b);
  return (first < second) - (first > second);
}

GPtrArray *base_definers(const struct base *base, const struct symbol *symbol) {
  GPtrArray *files = definers_of(base, symbol->is_local ? "S" : "E", symbol->name);
  files = files ? g_ptr_array_copy(files, NULL, NULL) : g_ptr_array_new();
  g_ptr_array_sort_with_data(files, closest_first, (void *)base);
  return files;
}

/* The least hash of the extern names: two sets have the same as often as they share a member. */
uint64_t base_project(const struct base *base) {
  uint64_t least = 0;
  FOR_EACH (struct base_file *, file, base->files) {
    FOR_EACH (char *, symbol, file->symbols) {
      uint64_t hash = shape_of_text(symbol);
      if (symbol[0] == 'E' && strcmp(symbol, "Emain") != 0 && (!least || hash < least))
        least = hash;
    }
  }
  return least;
}

uint64_t base_contents(const struct base *base) {
  uint64_t sum = 0;
  FOR_EACH (struct base_file *, file, base->files)
    sum += file->contents;
  return sum;
}

bool base_file_survives(const struct base *base, const struct base_file *file) {
  if (!base->old_root || !g_str_has_prefix(file->path, base->old_root))
    return false;
  g_autofree char *path = g_strconcat(base->new_root, file->path + strlen(base->old_root), NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}
