#include "run/ledger.h"

#include "support/strings.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *const state_words[] = {[SYMBOL_CHANGED] = "changed",
                                          [SYMBOL_SAME] = "same",
                                          [SYMBOL_ADDED] = "added",
                                          [SYMBOL_UNPAIRED] = "unpaired"};
static const char *const kind_words[] = {
    [SYMBOL_FUNCTION] = "function", [SYMBOL_CONSTANT] = "constant", [SYMBOL_VARIABLE] = "variable"};

static const Field symbol_fields[] = {
    {"state", WORD_AT(LoggedSymbol, state, state_words), .presence = REQUIRED},
    {"kind", WORD_AT(LoggedSymbol, kind, kind_words), .presence = REQUIRED},
    {"name", TEXT_AT(LoggedSymbol, name), .presence = REQUIRED},
    {"symbol", TEXT_AT(LoggedSymbol, symbol), .presence = REQUIRED},
    {"file", TEXT_AT(LoggedSymbol, file), .presence = REQUIRED},
    {"line", NUMBER_AT(LoggedSymbol, line), .presence = DEFAULTED},
    {"local", FLAG_AT(LoggedSymbol, is_local), .presence = DEFAULTED},
    {"constants", TEXTS_AT(LoggedSymbol, constants), .presence = DEFAULTED},
    {"probes", ITEMS_AT(LoggedSymbol, probes, probe_type), .presence = DEFAULTED},
};
static const ItemType symbol_type = ITEM_TYPE(LoggedSymbol, symbol_fields, NULL);

static const Field logged_finding_fields[] = {
    {"command", TEXTS_AT(LoggedFinding, command), .presence = DEFAULTED},
    {"frames", TEXT_AT(LoggedFinding, frames), .presence = DEFAULTED},
    {"writers", TEXTS_AT(LoggedFinding, writers), .presence = DEFAULTED},
    {"probes", TEXTS_AT(LoggedFinding, probes), .presence = DEFAULTED},
    {"trail", TEXTS_AT(LoggedFinding, trail), .presence = DEFAULTED},
    {"classes", NUMBER_AT(LoggedFinding, classes), .presence = DEFAULTED},
    {"last_probes", TEXTS_AT(LoggedFinding, last_probes), .presence = DEFAULTED},
};
static const ItemType logged_finding_type =
    ITEM_TYPE(LoggedFinding, logged_finding_fields, &finding_type);

Ledger *ledger_new(const char *path) {
  Ledger *ledger = g_new(Ledger, 1);
  *ledger = (Ledger){.path = g_strdup(path),
                     .symbols = items_new(),
                     .symbol_keys = string_set_new(),
                     .probes = items_new(),
                     .probe_keys = string_set_new(),
                     .named = string_set_new(),
                     .taken = string_set_new(),
                     .effects = strings_new(),
                     .ran = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                  (GDestroyNotify)g_ptr_array_unref),
                     .tallies = items_new(),
                     .compared = string_set_new(),
                     .unfinished = string_set_new(),
                     .findings = items_new()};
  return ledger;
}

void ledger_free(Ledger *ledger) {
  GPtrArray *const lists[] = {ledger->symbols, ledger->probes, ledger->effects, ledger->findings,
                              ledger->tallies};
  GHashTable *const tables[] = {ledger->symbol_keys, ledger->probe_keys, ledger->named,
                                ledger->taken,       ledger->ran,        ledger->compared,
                                ledger->unfinished};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    g_ptr_array_unref(lists[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    g_hash_table_unref(tables[i]);
  g_free(ledger->path);
  g_free(ledger);
}

static char *key_of(const LoggedSymbol *symbol, SymbolState state) {
  return g_strjoin("\n", symbol->file, symbol->symbol, state_words[state], NULL);
}

static void add_probe(Ledger *ledger, const Probe *probe) {
  if (g_hash_table_add(ledger->probe_keys, g_strdup(probe->key)))
    items_add_copy(ledger->probes, probe);
}

static void add_old_probes(Ledger *ledger, const json_t *event) {
  JSON_FOR_EACH (logged, json_object_get(event, "probes")) {
    Probe *probe = item_from_json(&probe_type, logged, NULL);
    ledger->is_damaged |= !probe;
    if (probe)
      add_probe(ledger, probe);
    item_free(probe);
  }
}

/* A build may compile a file several times with other flags, so one symbol may have two states. */
static void add_symbol(Ledger *ledger, const json_t *event) {
  LoggedSymbol *symbol = item_from_json(&symbol_type, event, NULL);
  if (!symbol) {
    ledger->is_damaged = true;
    return;
  }
  FOR_EACH (const Probe *, probe, symbol->probes)
    add_probe(ledger, probe);
  if (g_hash_table_add(ledger->symbol_keys, key_of(symbol, symbol->state)))
    g_ptr_array_add(ledger->symbols, symbol);
  else
    item_free(symbol);
}

static void add_run(Ledger *ledger, const char *probe, const char *target) {
  if (!g_hash_table_contains(ledger->ran, probe))
    g_hash_table_insert(ledger->ran, g_strdup(probe), strings_new());
  strings_add_once(g_hash_table_lookup(ledger->ran, probe), target);
  string_set_add(ledger->compared, target);
}

static void add_target_event(Ledger *ledger, const char *kind, const json_t *event) {
  g_autoptr(Tally) tally = item_from_json(&tally_type, event, NULL);
  if (!tally) {
    ledger->is_damaged = true;
    return;
  }
  tallies_add(ledger->tallies, tally);
  if (json_get_flag(event, "unfinished"))
    string_set_add(ledger->unfinished, tally->name);
  if (g_str_equal(kind, "ran"))
    add_run(ledger, json_get_text(event, "probe"), tally->name);
}

static bool is_repeat(const Ledger *ledger, const LoggedFinding *finding) {
  g_autofree char *way = strings_join(finding->last_probes, " ");
  FOR_EACH (const LoggedFinding *, known, ledger->findings) {
    if (!g_str_equal(known->claim.id, finding->claim.id) || known->classes != finding->classes)
      continue;
    g_autofree char *known_way = strings_join(known->last_probes, " ");
    if (g_str_equal(way, known_way))
      return true;
  }
  return false;
}

static void add_finding(Ledger *ledger, const json_t *event) {
  LoggedFinding *finding = item_from_json(&logged_finding_type, event, NULL);
  ledger->is_damaged |= !finding;
  if (finding && !is_repeat(ledger, finding))
    g_ptr_array_add(ledger->findings, finding);
  else
    item_free(finding);
}

static void add_event(Ledger *ledger, const json_t *event) {
  const char *kind = json_get_text(event, "event");
  if (g_str_equal(kind, "symbol"))
    add_symbol(ledger, event);
  else if (g_str_equal(kind, "old"))
    add_old_probes(ledger, event);
  else if (g_str_equal(kind, "named"))
    string_set_add(ledger->named, json_get_text(event, "name"));
  else if (g_str_equal(kind, "taken"))
    string_set_add(ledger->taken, json_get_text(event, "symbol"));
  else if (g_str_equal(kind, "effects"))
    strings_add_once(ledger->effects, json_get_text(event, "file"));
  else if (g_str_equal(kind, "counts") || g_str_equal(kind, "ran") ||
           g_str_equal(kind, "inconclusive"))
    add_target_event(ledger, kind, event);
  else if (g_str_equal(kind, "finding"))
    add_finding(ledger, event);
  else
    ledger->is_damaged = true;
}

bool ledger_catch_up(Ledger *ledger) {
  FILE *file = fopen(ledger->path, "rbe");
  if (!file)
    return false;
  off_t before = ledger->consumed;
  char *line = NULL;
  size_t capacity = 0;
  struct stat status;
  ledger->is_damaged |= fstat(fileno(file), &status) != 0 || (status.st_mode & S_IXUSR);
  ledger->is_damaged |= fseeko(file, ledger->consumed, SEEK_SET) != 0;
  for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
    g_autoptr(json_t) event = json_parse(line, (size_t)size, NULL);
    add_event(ledger, event);
    ledger->consumed += size;
  }
  free(line);
  fclose(file);
  return ledger->consumed > before;
}

const GPtrArray *ledger_targets_of_probe(const Ledger *ledger, const char *key) {
  static const GPtrArray none = {0};
  const GPtrArray *targets = key ? g_hash_table_lookup(ledger->ran, key) : NULL;
  return targets ? targets : &none;
}

const GPtrArray *ledger_callers_of(const Ledger *ledger, const LoggedSymbol *symbol) {
  const Probe *entry = symbol->probes->len > 0 ? symbol->probes->pdata[0] : NULL;
  return ledger_targets_of_probe(ledger, entry ? entry->key : NULL);
}

bool ledger_has_symbol(const Ledger *ledger, const LoggedSymbol *symbol, SymbolState state) {
  g_autofree char *key = key_of(symbol, state);
  return g_hash_table_contains(ledger->symbol_keys, key);
}

bool symbol_is(const LoggedSymbol *symbol, SymbolState state, SymbolKind kind) {
  return symbol->state == state && symbol->kind == kind;
}
