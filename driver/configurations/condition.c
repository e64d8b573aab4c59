#include "configurations/condition.h"

#include "sources/flags.h"
#include "support/strings.h"

#include <string.h>

static void add_number(Condition *condition, const char *text) {
  gint64 number = g_ascii_strtoll(text, NULL, 0);
  for (gint64 step = -1; step <= 1 && number < G_MAXINT64; step++) {
    g_autofree char *near = g_strdup_printf("%ld", number + step);
    if (number + step >= 0)
      strings_add_once(condition->values, near);
  }
}

/* Sorts a condition's words into macros and values: in `MODE == MODE_FAST`, the second is a value.
 * The argument of `__has_include(...)` and the like is skipped. */
static void add_words(Condition *condition, const Token *first, const Token *end) {
  for (const Token *token = first; token < end; token++) {
    g_autofree char *text = token_text(token);
    bool is_called = token + 1 < end && token_is(token + 1, "(");
    if (g_ascii_isdigit(*text))
      add_number(condition, text);
    else if (token_is_word(token) && !token_is(token, "defined"))
      strings_add_once(strchr("=<>", *token[-1].start) ? condition->values : condition->macros,
                       text);
    while (is_called && g_str_has_prefix(text, "__has_") && token + 1 < end &&
           !token_is(token, ")"))
      token++;
  }
}

static void require(Condition *condition, const Branch *branch, bool holds) {
  const Token *keyword = branch->directive + 1;
  const Token *last = branch->body - 1;
  g_autofree char *name = token_text(keyword);
  const char *test = g_str_has_suffix(name, "ndef")  ? "!defined "
                     : g_str_has_suffix(name, "def") ? "defined "
                                                     : "";
  if (g_str_equal(name, "else") || keyword == last) {
    g_string_append(condition->expression, holds ? "" : " && 0");
    return;
  }
  g_string_append_printf(condition->expression, " && %s(%s%.*s)", holds ? "" : "!", test,
                         (int)(last->start + last->length - keyword[1].start), keyword[1].start);
  condition->is_never_met |= keyword + 1 == last && token_is(last, holds ? "0" : "1");
  add_words(condition, keyword + 1, branch->body);
}

/* An #elif or #else is taken only if the branches before it are not. */
static void require_taken(Condition *condition, const Outline *outline, const Branch *branch) {
  require(condition, branch, true);
  while ((branch = outline_branch_before(outline, branch)))
    require(condition, branch, false);
}

Condition *condition_new(const Subject *subject, const Suspect *suspect) {
  const Outline *outline = revision_outline(subject->revisions[suspect->side], suspect->path);
  Condition *condition = g_new(Condition, 1);
  *condition = (Condition){g_string_new(suspect->must_be_skipped ? "!(1" : "(1"), strings_new(),
                           strings_of(WORDS("1", "0")), false};
  require_taken(condition, outline, suspect->branch);
  g_string_append_c(condition->expression, ')');
  condition->is_never_met &= !suspect->must_be_skipped;
  for (const Branch *branch = suspect->branch; (branch = outline_branch_around(outline, branch));)
    require_taken(condition, outline, branch);
  return condition;
}

void condition_free(Condition *condition) {
  g_string_free(condition->expression, TRUE);
  g_ptr_array_unref(condition->macros);
  g_ptr_array_unref(condition->values);
  g_free(condition);
}

static bool flags_name(const GPtrArray *flags, const char *macro) {
  for (guint i = 1; i < flags->len; i++) {
    const char *value = flags->pdata[i];
    if (g_strv_contains(WORDS("-D", "-U"), flags->pdata[i - 1]) && g_str_has_prefix(value, macro) &&
        strchr("=(", value[strlen(macro)]))
      return true;
  }
  return false;
}

bool user_has_set(const Subject *subject, const char *macro) {
  g_autoptr(GPtrArray) flags = strings_new();
  g_autoptr(GPtrArray) link_flags = strings_new();
  flags_from_user(subject->options->cflags, subject->revisions, flags, link_flags);
  return flags_name(flags, macro);
}

static bool project_defines(const Subject *subject, Side side, const Unit *unit,
                            const char *macro) {
  FOR_EACH (const char *, path, unit->dependencies)
    if (!g_path_is_absolute(path) &&
        g_hash_table_contains(revision_outline(subject->revisions[side], path)->macros, macro))
      return true;
  return flags_name(unit->flags, macro);
}

/* Macros for the byte order, the size of types or the system. They are never varied, since code
 * that is compiled for another machine would just be wrong on this one. */
static bool describes_machine(const char *macro) {
  return g_regex_match_simple(
      "ENDIAN|BYTE_?ORDER|SIZEOF_|WORDSIZE|^(WIN(32|64|DOWS|NT|CE)|MS_?DOS|"
      "DOS|VMS|OS2|AMIGA|VXWORKS|ANDROID|TARGET_OS_\\w+|sun|sgi|hpux|macintosh)$",
      macro, G_REGEX_RAW, 0);
}

/* Names like _WIN32 belong to the compiler, but those like _GNU_SOURCE are for projects to set. */
static bool is_reserved(const char *macro) {
  return macro[0] == '_' && (macro[1] == '_' || g_ascii_isupper(macro[1])) &&
         !ends_with_any(macro, WORDS("_SOURCE", "_BITS", "_DEBUG", "_REENTRANT"));
}

Setter condition_setter_of(const Subject *subject, Side side, const Unit *unit, const char *defined,
                           const char *macro) {
  if (user_has_set(subject, macro))
    return SET_BY_USER;
  if (describes_machine(macro) || is_reserved(macro))
    return SET_BY_PLATFORM;
  g_autofree char *line = g_strdup_printf("#define %s ", macro);
  return strstr(defined, line) && !project_defines(subject, side, unit, macro) ? SET_BY_PLATFORM
                                                                               : SET_BY_PROJECT;
}
