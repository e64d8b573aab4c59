#include "run/uncompiled.h"

#include "model/remarks.h"
#include "sources/unit.h"
#include "support/strings.h"
#include "syntax/kinds.h"

typedef struct {
  const Token *first;
  const Token *end;
} Span;

static const Token *past_brackets(const Token *open, const Token *end) {
  int depth = 0;
  do {
    depth += token_is(open, "(") + token_is(open, "{") - token_is(open, ")") - token_is(open, "}");
  } while (++open < end && depth > 0);
  return open;
}

/* From the name to the closing brace; empty if the file defines no such function. */
static Span definition_of(const Outline *outline, const char *name) {
  const Token *token = (const Token *)outline->tokens->data;
  if (!g_hash_table_contains(outline->definitions, name))
    return (Span){0};
  for (const Token *end = token + outline->tokens->len; token + 1 < end; token++) {
    if (token->is_in_directive || !token_is(token, name) || !token_is(token + 1, "("))
      continue;
    const Token *body = past_brackets(token + 1, end);
    if (body < end && token_is(body, "{"))
      return (Span){token, past_brackets(body, end)};
  }
  return (Span){0};
}

static bool is_rewritten(const Subject *subject, const char *path, const char *name) {
  Span old = definition_of(revision_outline(subject->revisions[OLD], path), name);
  Span new = definition_of(revision_outline(subject->revisions[NEW], path), name);
  if (!old.first || !new.first)
    return false;
  while (old.first < old.end && new.first < new.end && tokens_equal(old.first, new.first))
    old.first++, new.first++;
  return old.first != old.end || new.first != new.end;
}

static bool defines(const Subject *subject, Side side, const char *path, const char *name) {
  return g_hash_table_contains(revision_outline(subject->revisions[side], path)->definitions, name);
}

static void add_name(GPtrArray *list, const char *name) {
  g_autofree char *valid = text_make_valid(name);
  strings_add_once(list, valid);
}

/* Without an old build of the file, even an untouched function may have changed by a macro. */
static void judge_unpaired(Subject *subject, const Ledger *ledger, const LoggedSymbol *symbol) {
  const char *name = symbol->name;
  const char *file = symbol->file;
  if (!revision_has(subject->revisions[NEW], file) ||
      ledger_has_symbol(ledger, symbol, SYMBOL_SAME) ||
      ledger_has_symbol(ledger, symbol, SYMBOL_CHANGED))
    return;
  if (!defines(subject, OLD, file, name)) {
    if (strings_contain(subject->changed_files, file))
      add_name(subject->analysis->added, name);
  } else if (ledger_callers_of(ledger, symbol)->len == 0 &&
             (is_rewritten(subject, file, name) ||
              (symbol_is(symbol, SYMBOL_UNPAIRED, SYMBOL_FUNCTION) && subject->hunks->len > 0))) {
    gap_add(subject->gaps, CAUSE_DOES_NOT_BUILD, name,
            "%s (%s:%lld) was not compiled on the old side, so it could not be compared; --build "
            "must build the tests too",
            name, file, symbol->line);
  }
}

/* An inline function of a header that the project never calls is not compiled, so the plugin never
 * sees it change. The library's users may still call it. */
static void find_unused_inlines(Subject *subject, const Ledger *ledger, const char *path) {
  g_autoptr(GHashTable) compiled = string_set_new();
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols)
    if (g_str_equal(symbol->file, path))
      string_set_add(compiled, symbol->name);
  g_autoptr(GPtrArray) names =
      string_set_sorted(revision_outline(subject->revisions[NEW], path)->definitions);
  FOR_EACH (const char *, name, names)
    if (!g_hash_table_contains(compiled, name) && is_rewritten(subject, path, name))
      gap_add(subject->gaps, CAUSE_UNREACHED, name, "%s (%s) changed, but no compiled code uses it",
              name, path);
}

static void find_removed(Subject *subject, const char *path, GHashTable *remaining) {
  g_autoptr(GPtrArray) names =
      string_set_sorted(revision_outline(subject->revisions[OLD], path)->exports);
  FOR_EACH (const char *, name, names)
    if (!g_hash_table_contains(remaining, name))
      add_name(subject->analysis->removed, name);
}

void find_uncompiled_functions(Subject *subject, const Ledger *ledger) {
  FOR_EACH (const LoggedSymbol *, symbol, ledger->symbols)
    if (symbol_is(symbol, SYMBOL_ADDED, SYMBOL_FUNCTION) ||
        symbol_is(symbol, SYMBOL_UNPAIRED, SYMBOL_FUNCTION))
      judge_unpaired(subject, ledger, symbol);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GHashTable) remaining = string_set_new();
  FOR_EACH (const char *, path, subject->changed_files)
    string_set_merge(remaining, revision_outline(subject->revisions[NEW], path)->definitions);
  FOR_EACH (const char *, path, subject->changed_files) {
    if (!is_source(path) && g_hash_table_contains(read, path))
      find_unused_inlines(subject, ledger, path);
    find_removed(subject, path, remaining);
  }
}
