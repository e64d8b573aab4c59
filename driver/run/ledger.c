#include "run/ledger.h"

#include <stdlib.h>
#include <sys/stat.h>

Ledger *ledger_new(const char *path) {
  Ledger *ledger = g_new(Ledger, 1);
  *ledger = (Ledger){.path = g_strdup(path),
                     .symbols = json_object(),
                     .probes = json_object(),
                     .named = json_object(),
                     .taken = json_object(),
                     .effects = json_object(),
                     .ran = json_object(),
                     .tallies = items_new(),
                     .compared = string_set_new(),
                     .unfinished = string_set_new(),
                     .findings = json_object()};
  return ledger;
}

void ledger_free(Ledger *ledger) {
  json_t *const tables[] = {ledger->symbols, ledger->probes, ledger->named,   ledger->taken,
                            ledger->effects, ledger->ran,    ledger->findings};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    json_decref(tables[i]);
  g_ptr_array_unref(ledger->tallies);
  g_hash_table_unref(ledger->compared);
  g_hash_table_unref(ledger->unfinished);
  g_free(ledger->path);
  g_free(ledger);
}

static json_t *entry_of(json_t *table, const char *key) {
  if (!json_object_get(table, key))
    json_object_set_new(table, key, json_object());
  return json_object_get(table, key);
}

/* A file may be compiled many times, and its functions may come out differently each time. */
static void add_symbol(Ledger *ledger, json_t *event) {
  g_autofree char *key =
      g_strjoin("\n", json_get_text(event, "file"), json_get_text(event, "symbol"),
                json_get_text(event, "state"), NULL);
  if (!json_object_get(ledger->symbols, key))
    json_object_set(ledger->symbols, key, event);
  JSON_FOR_EACH (probe, json_object_get(event, "probes")) {
    json_object_set(probe, "function", json_object_get(event, "name"));
    json_object_set(probe, "file", json_object_get(event, "file"));
    json_object_set(ledger->probes, json_get_text(probe, "key"), probe);
  }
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
  if (g_str_equal(kind, "ran")) {
    json_object_set_new(entry_of(ledger->ran, json_get_text(event, "probe")), tally->name,
                        json_true());
    string_set_add(ledger->compared, tally->name);
  }
}

static void add_finding(Ledger *ledger, json_t *event) {
  g_autoptr(Finding) claim = item_from_json(&finding_type, event, NULL);
  if (!claim)
    ledger->is_damaged = true;
  else if (!json_object_get(ledger->findings, claim->id))
    json_object_set(ledger->findings, claim->id, event);
}

static void add_event(Ledger *ledger, json_t *event) {
  const char *kind = json_get_text(event, "event");
  if (g_str_equal(kind, "symbol"))
    add_symbol(ledger, event);
  else if (g_str_equal(kind, "named"))
    json_object_set_new(ledger->named, json_get_text(event, "name"), json_true());
  else if (g_str_equal(kind, "taken"))
    json_object_set_new(ledger->taken, json_get_text(event, "symbol"), json_true());
  else if (g_str_equal(kind, "effects"))
    json_object_set_new(ledger->effects, json_get_text(event, "file"), json_true());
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

json_t *ledger_callers_of(const Ledger *ledger, const json_t *symbol) {
  const json_t *entry = json_array_get(json_object_get(symbol, "probes"), 0);
  return json_object_get(ledger->ran, json_get_text(entry, "key"));
}

bool symbol_is_changed(const json_t *symbol) {
  return g_str_equal(json_get_text(symbol, "state"), "changed");
}

bool symbol_is(const json_t *symbol, const char *state, const char *kind) {
  return g_str_equal(json_get_text(symbol, "state"), state) &&
         g_str_equal(json_get_text(symbol, "kind"), kind);
}
