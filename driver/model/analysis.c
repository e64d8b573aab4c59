#include "model/analysis.h"

#include "model/adapter.h"

static const char *const source_words[] = {
    [BLIND_DESCRIPTOR] = "descriptor",
    [BLIND_SETTING] = "setting",
};

static const Field changed_symbol_fields[] = {
    {"name", TEXT_AT(ChangedSymbol, name), .presence = REQUIRED},
    {"file", TEXT_AT(ChangedSymbol, file), .presence = DEFAULTED},
    {"line", NUMBER_AT(ChangedSymbol, line), .presence = DEFAULTED},
    {"symbol", TEXT_AT(ChangedSymbol, symbol), .presence = OPTIONAL},
};
const ItemType changed_symbol_type = ITEM_TYPE(ChangedSymbol, changed_symbol_fields, NULL);

static const Field target_fields[] = {
    {"name", TEXT_AT(Target, name), .presence = REQUIRED},
    {"file", TEXT_AT(Target, file), .presence = OPTIONAL},
    {"line", NUMBER_AT(Target, line), .presence = OPTIONAL},
    {"reaches", TEXTS_AT(Target, reaches), .presence = REQUIRED},
    {"is_helper", FLAG_AT(Target, is_helper), .presence = DEFAULTED},
    {"obstacle", TEXT_AT(Target, obstacle), .presence = NULLABLE},
    {"prototype", TEXT_AT(Target, prototype), .presence = NULLABLE},
    {"sketch", TEXT_AT(Target, sketch), .presence = NULLABLE},
};
const ItemType target_type = ITEM_TYPE(Target, target_fields, NULL);

static const Field probe_fields[] = {
    {"function", TEXT_AT(Probe, function), .presence = REQUIRED},
    {"file", TEXT_AT(Probe, file), .presence = DEFAULTED},
    {"lines", NUMBERS_AT(Probe, lines), .presence = REQUIRED},
    {"key", TEXT_AT(Probe, key), .presence = DEFAULTED},
    {"changes", TEXTS_AT(Probe, changes), .presence = DEFAULTED},
    {"is_old", FLAG_AT(Probe, is_old), .presence = DEFAULTED},
    {"is_data", FLAG_AT(Probe, is_data), .presence = DEFAULTED},
    {"is_changed", FLAG_AT(Probe, is_changed), .presence = DEFAULTED},
    {"is_dead", FLAG_AT(Probe, is_dead), .presence = DEFAULTED},
    {"is_proved", FLAG_AT(Probe, is_proved), .presence = DEFAULTED},
    {"aborts", FLAG_AT(Probe, aborts), .presence = DEFAULTED},
    {"changed", NUMBERS_AT(Probe, changed), .presence = DEFAULTED},
    {"jumps", NUMBERS_AT(Probe, jumps), .presence = DEFAULTED},
    {"label_before", NUMBER_AT(Probe, label_before), .presence = DEFAULTED},
    {"novelty", TEXT_AT(Probe, novelty), .presence = OPTIONAL},
};
const ItemType probe_type = ITEM_TYPE(Probe, probe_fields, NULL);

static const Field blind_spot_fields[] = {
    {"function", TEXT_AT(BlindSpot, function), .presence = REQUIRED},
    {"source", WORD_AT(BlindSpot, source, source_words), .presence = REQUIRED},
    {"variable", TEXT_AT(BlindSpot, variable), .presence = NULLABLE},
};
const ItemType blind_spot_type = ITEM_TYPE(BlindSpot, blind_spot_fields, NULL);

static const char *const fate_words[] = {
    [FATE_KEPT] = "kept",
    [FATE_GONE] = "gone",
    [FATE_STATIC] = "static",
    [FATE_HIDDEN] = "hidden",
    [FATE_OTHER_PARAMETERS] = "other-parameters",
    [FATE_RETYPED] = "retyped",
};

static const Field export_fields[] = {
    {"name", TEXT_AT(Export, name), .presence = REQUIRED},
    {"fate", WORD_AT(Export, fate, fate_words), .presence = REQUIRED},
    {"file", TEXT_AT(Export, file), .presence = DEFAULTED},
    {"line", NUMBER_AT(Export, line), .presence = DEFAULTED},
    {"old_type", TEXT_AT(Export, old_type), .presence = DEFAULTED},
    {"new_type", TEXT_AT(Export, new_type), .presence = DEFAULTED},
};
const ItemType export_type = ITEM_TYPE(Export, export_fields, NULL);

static const Field analysis_fields[] = {
    {"changed", ITEMS_AT(Analysis, changed, changed_symbol_type), .presence = REQUIRED},
    {"targets", ITEMS_AT(Analysis, targets, target_type), .presence = REQUIRED},
    {"gaps", ITEMS_AT(Analysis, gaps, gap_type), .presence = REQUIRED},
    {"probes", ITEMS_AT(Analysis, probes, probe_type), .presence = REQUIRED},
    {"blind_spots", ITEMS_AT(Analysis, blind_spots, blind_spot_type), .presence = DEFAULTED},
    {"exports", ITEMS_AT(Analysis, exports, export_type), .presence = DEFAULTED},
    {"adapters", ITEMS_AT(Analysis, adapters, adapter_type), .presence = DEFAULTED},
    {"unknown", TEXTS_AT(Analysis, unknown), .presence = DEFAULTED},
    {"functions", TEXTS_AT(Analysis, functions), .presence = DEFAULTED},
    {"added", TEXTS_AT(Analysis, added), .presence = DEFAULTED},
    {"removed", TEXTS_AT(Analysis, removed), .presence = DEFAULTED},
    {"builders", TEXTS_AT(Analysis, builders), .presence = DEFAULTED},
    {"unreached", TEXTS_AT(Analysis, unreached), .presence = DEFAULTED},
    {"dictionary", TEXTS_AT(Analysis, dictionary), .presence = DEFAULTED},
    {"automatic", ANSWER_AT(Analysis, automatic), .presence = OPTIONAL},
    {"has_worker", FLAG_AT(Analysis, has_worker), .presence = DEFAULTED},
    {"parts", TEXTS_AT(Analysis, parts), .presence = DEFAULTED},
};
const ItemType analysis_type = ITEM_TYPE(Analysis, analysis_fields, NULL);

const Probe *analysis_probe(const Analysis *analysis, long long index) {
  return index >= 0 && index < analysis->probes->len ? analysis->probes->pdata[index] : NULL;
}

const Target *analysis_target(const Analysis *analysis, const char *name) {
  return ITEMS_FIND(Target, analysis->targets, name, name);
}

const ChangedSymbol *analysis_change(const Analysis *analysis, const char *name) {
  return ITEMS_FIND(ChangedSymbol, analysis->changed, name, name);
}
