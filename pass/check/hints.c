/* The one table of what names say about roles. */
#include "hints.h"

#include <glib.h>
#include <string.h>

/* Each list is separated by spaces, and one match in any list is enough. Case is ignored, except in
 * prefixes and suffixes. */
struct row {
  const char *whole;              /* "n" matches n, but not n_items */
  const char *words;              /* "ref" matches blob_ref and blobRef, but not prefix */
  const char *parts;              /* "len" matches buflen */
  const char *prefixes;           /* "qsort" matches qsort_r */
  const char *suffixes;           /* "free" matches sdsfree */
  const char *tails;              /* all after the last underscore: "end" matches end and src_end */
  const char *endings;            /* ignoring trailing digits and _: "init" matches inflateInit2_ */
  bool (*rule)(const char *name); /* for what no list can say */
  enum hint unless;               /* a name that suggests this does not match */
};

static bool is_n_of_something(const char *name);
static bool drops_reference(const char *name);

static const struct row table[HINT_COUNT] = {
    [HINT_LENGTH] = {.whole = "n sz cap max argc cb nb cnt",
                     .parts = "len size count num capacity nmemb nelem _sz bytes _cap nitems",
                     .rule = is_n_of_something},
    [HINT_LENGTH_SUFFIX] = {.whole = "len"},
    [HINT_REMAINDER] = {.words = "left room rest", .parts = "avail remain"},
    [HINT_POSITION] = {.whole = "i j k at from to start row col",
                       .parts = "index idx pos off shift key value"},
    [HINT_ELEMENT_COUNT] = {.whole = "n nel nmemb nelem nelems nitems", .words = "count num"},
    [HINT_ELEMENT_SIZE] = {.whole = "es esz esize isize"},
    [HINT_SIZE] = {.parts = "size sz width"},
    [HINT_ELEMENT] = {.parts = "elem elt item member obj record key value"},
    [HINT_DIMENSION] = {.whole = "w h rows cols columns",
                        .parts = "nrow ncol _rows _cols width height stride"},
    [HINT_CHANNELS] = {.whole = "comp bpp ncomp", .parts = "channels components"},
    [HINT_AXIS] = {.whole = "x y"},

    [HINT_END] = {.tails = "end last limit stop"},
    [HINT_SHORT_END] = {.whole = "e"},
    [HINT_SHORT_START] = {.whole = "b s p"},
    [HINT_ARRAY] = {.parts = "mem buf storage array base"},
    [HINT_ONE_ITEM] = {.words = "key item"},
    [HINT_RAW_MEMORY] = {.parts = "mem buf storage place"},
    [HINT_CONTEXT] = {.words = "arg ud udata priv state self",
                      .parts = "ctx context user opaque cookie closure"},
    [HINT_FORMAT] = {.words = "fmt format"},
    [HINT_BACK_LINK] = {.words = "up", .parts = "prev parent back owner last tail"},

    [HINT_CONSTRUCTOR] = {.words = "begin start empty",
                          .parts = "init new create open setup alloc make construct"},
    [HINT_INITIALISER] = {.endings = "init initialize initialise", .unless = HINT_NOT_INITIALISER},
    [HINT_INITIALISER_OR_SETTER] = {.words = "init initialize initialise",
                                    .suffixes = "setup",
                                    .unless = HINT_NOT_INITIALISER},
    [HINT_NOT_INITIALISER] = {.parts = "deinit uninit reinit initialized initialised"},
    [HINT_RESETS] = {.words = "reset clear"},
    [HINT_DESTRUCTOR] = {.words = "free destroy delete close release dispose deinit uninit fini "
                                  "finalize cleanup unref decref term terminate shutdown",
                         .suffixes = "free",
                         .rule = drops_reference},
    [HINT_FREES_BLOCK] = {.parts = "free"},
    [HINT_ADDS_REFERENCE] = {.words = "ref retain incref addref acquire",
                             .unless = HINT_NOT_ADDING_REFERENCE},
    [HINT_NOT_ADDING_REFERENCE] = {.words = "count get is dec drop release"},
    [HINT_TAKES_OUT] = {.parts = "remove detach unlink erase replace"},
    [HINT_MAKES_CURSOR] = {.parts = "iter cursor"},
    [HINT_INTERNAL] = {.parts = "__", .prefixes = "_"},
    [HINT_INTERRUPTS] = {.words = "pause stop suspend abort cancel halt interrupt break skip quit"},

    [HINT_LIBC_SORTS] = {.prefixes = "qsort"},
    [HINT_LIBC_FREES] = {.whole = "free realloc", .prefixes = "_Zdl" /* operator delete */},
    [HINT_LIBC_PRINTS_LIST] = {.whole =
                                   "vprintf vfprintf vdprintf vsprintf vsnprintf vasprintf "
                                   "__vprintf_chk __vfprintf_chk __vdprintf_chk __vsprintf_chk "
                                   "__vsnprintf_chk __vasprintf_chk vsyslog __vsyslog_chk "
                                   "vwarn vwarnx verr verrx"},
    [HINT_LIBC_READS_STRING] = {.whole = "strlen strnlen strcmp strncmp strcasecmp strdup strndup "
                                         "strchr strrchr strstr strspn strcspn atoi puts fputs"},
    [HINT_LIBC_TAKES_PATH] = {.whole = "fopen fopen64 open open64 creat stat stat64 lstat access "
                                       "remove unlink opendir"},
    [HINT_LIBC_MAKES_DESCRIPTOR] = {.whole =
                                        "open open64 openat openat64 fileno mkstemp mkstemp64"},
    [HINT_LIBC_READS_DESCRIPTOR] = {.whole = "read pread pread64 readv fdopen"},

    [HINT_CALLBACK_ALLOCATES] = {.parts = "alloc"},
    [HINT_CALLBACK_RESIZES] = {.parts = "realloc resize"},
    [HINT_CALLBACK_FREES] = {.parts = "free dealloc release"},
    [HINT_CALLBACK_DISPOSES] = {.parts = "free dealloc release destroy destruct dtor dispose "
                                         "delete clean"},
    [HINT_CALLBACK_LOOKS_UP] = {.words = "at", .parts = "get"},
    [HINT_CALLBACK_HASHES] = {.parts = "hash", .unless = HINT_CALLBACK_NOT_HASHING},
    [HINT_CALLBACK_NOT_HASHING] = {.words = "visit each iter walk", .parts = "cmp compar eq"},
    [HINT_CALLBACK_COMPARES] = {.words = "eq lt same", .parts = "cmp compar equal less order"},
    [HINT_CALLBACK_TESTS_ORDER] = {.words = "lt", .parts = "less before"},
    [HINT_CALLBACK_TESTS_EQUALITY] = {.words = "eq same match", .parts = "equal"},
    [HINT_CALLBACK_VISITS] = {.parts = "visit each iter walk"},
    [HINT_CALLBACK_READS] = {.parts = "read fill source input recv get",
                             .unless = HINT_CALLBACK_WRITES},
    [HINT_CALLBACK_WRITES] = {.words = "out put emit",
                              .parts = "write sink output send flush append print dump"},
    [HINT_CALLBACK_WRITES_TEXT] = {.words = "out put puts putc putchar",
                                   .parts = "write sink output",
                                   .unless = HINT_CALLBACK_TAKES_LINES},
    [HINT_CALLBACK_EMITS] = {.words = "emit"},
    [HINT_CALLBACK_TAKES_RECORDS] = {.parts = "token field word line record packet frame message "
                                              "visit"},
    [HINT_CALLBACK_TAKES_LINES] = {.parts = "line"},

    [HINT_ARGUMENT_BUFFER] = {.parts = "buf data ptr bytes dst dest"},
    [HINT_ARGUMENT_OFFSET] = {.parts = "off addr pos"},
    [HINT_ARGUMENT_COUNT] = {.parts = "count num"},
    [HINT_ARGUMENT_CONTEXT] = {.parts = "ctx context user"},
    [HINT_ARGUMENT_ALLOCATOR_CONTEXT] = {.parts = "ctx context user opaque"},
    [HINT_ARGUMENT_NOT_NEW_SIZE] = {.parts = "align old line"},

    [HINT_SIZE_TYPE] = {.parts = "size_t"},
    [HINT_OFFSET_TYPE] = {.parts = "off_t"},
};

/* Whether a name matches one item of a list. The item has `length` bytes, and no terminator. */
typedef bool matcher(const char *name, const char *item, size_t length);

static bool is_whole(const char *name, const char *item, size_t length) {
  return strlen(name) == length && g_ascii_strncasecmp(name, item, length) == 0;
}

/* The R of blobRef starts a word, and so does the P of XMLParser. */
static bool starts_word(const char *at) {
  return g_ascii_isupper(at[0]) && (g_ascii_islower(at[-1]) || g_ascii_islower(at[1]));
}

static size_t length_of_word(const char *start) {
  size_t letters = 0;
  while (g_ascii_isalpha(start[letters]) && !(letters && starts_word(start + letters)))
    letters++;
  return letters;
}

static bool has_word(const char *name, const char *item, size_t length) {
  for (; *name; name += MAX(length_of_word(name), 1))
    if (length_of_word(name) == length && g_ascii_strncasecmp(name, item, length) == 0)
      return true;
  return false;
}

unsigned count_shared_words(const char *one, const char *other) {
  enum { SHORTEST = 4 };
  unsigned count = 0;
  for (; *one; one += MAX(length_of_word(one), 1))
    count += length_of_word(one) >= SHORTEST && has_word(other, one, length_of_word(one));
  return count;
}

static bool has_part(const char *name, const char *item, size_t length) {
  for (; *name; name++)
    if (g_ascii_strncasecmp(name, item, length) == 0)
      return true;
  return false;
}

static bool has_prefix(const char *name, const char *item, size_t length) {
  return strncmp(name, item, length) == 0;
}

static bool has_suffix(const char *name, const char *item, size_t length) {
  size_t end = strlen(name);
  return end >= length && strncmp(name + end - length, item, length) == 0;
}

static bool has_tail(const char *name, const char *item, size_t length) {
  const char *underscore = strrchr(name, '_');
  return is_whole(underscore ? underscore + 1 : name, item, length);
}

static bool has_ending(const char *name, const char *item, size_t length) {
  size_t end = strlen(name);
  while (end > 0 && (g_ascii_isdigit(name[end - 1]) || name[end - 1] == '_'))
    end--;
  return end >= length && g_ascii_strncasecmp(name + end - length, item, length) == 0;
}

static bool matches_any(const char *name, matcher *matches, const char *list) {
  for (size_t length; list && *list; list += length + (list[length] == ' ')) {
    length = strcspn(list, " ");
    if (matches(name, list, length))
      return true;
  }
  return false;
}

/* As in n_points and nPoints. */
static bool is_n_of_something(const char *name) {
  return name[0] == 'n' && (name[1] == '_' || g_ascii_isupper(name[1]));
}

/* As in blob_dec_ref and blob_ref_drop. */
static bool drops_reference(const char *name) {
  return matches_any(name, has_word, "ref") && matches_any(name, has_word, "dec drop");
}

bool name_suggests(const char *name, enum hint hint) {
  const struct row *row = &table[hint];
  if (row->unless != HINT_NONE && name_suggests(name, row->unless))
    return false;
  return matches_any(name, is_whole, row->whole) || matches_any(name, has_word, row->words) ||
         matches_any(name, has_part, row->parts) || matches_any(name, has_prefix, row->prefixes) ||
         matches_any(name, has_suffix, row->suffixes) || matches_any(name, has_tail, row->tails) ||
         matches_any(name, has_ending, row->endings) || (row->rule && row->rule(name));
}
