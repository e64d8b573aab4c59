#include "model/finding.h"

#include "model/invocation.h"

const char *const finding_kind_words[FINDING_KIND_COUNT] = {
    [FINDING_RETURN] = "return",       [FINDING_STATE] = "state", [FINDING_OUTPUT] = "output",
    [FINDING_EXIT] = "exit",           [FINDING_CRASH] = "crash", [FINDING_HANG] = "hang",
    [FINDING_INTERFACE] = "interface", [FINDING_LEAK] = "leak",   [FINDING_INVARIANT] = "invariant",
    [FINDING_SLOW] = "slow",           [FINDING_RACE] = "race",
};

static const char *const parameter_kind_words[] = {
    [PARAMETER_OTHER] = "other",
    [PARAMETER_INT] = "int",
    [PARAMETER_POINTER] = "pointer",
    [PARAMETER_STREAM] = "stream",
};

static const Field parameter_fields[] = {
    {"name", TEXT_AT(Parameter, name), .presence = DEFAULTED},
    {"type", TEXT_AT(Parameter, type), .presence = REQUIRED},
    {"kind", WORD_AT(Parameter, kind, parameter_kind_words), .presence = DEFAULTED},
};
const ItemType parameter_type = ITEM_TYPE(Parameter, parameter_fields, NULL);

static const Field call_fields[] = {
    {"result", TEXT_AT(Call, result), .presence = DEFAULTED},
    {"occurrence", NUMBER_AT(Call, occurrence), .presence = OPTIONAL},
    {"parameters", ITEMS_AT(Call, parameters, parameter_type), .presence = REQUIRED},
    {"setup", TEXT_AT(Call, setup), .presence = OPTIONAL},
    {"expression", TEXT_AT(Call, expression), .presence = OPTIONAL},
};
const ItemType call_type = ITEM_TYPE(Call, call_fields, NULL);

static const Field undefined_fields[] = {
    {"what", TEXT_AT(Undefined, what), .presence = REQUIRED},
    {"file", TEXT_AT(Undefined, file), .presence = DEFAULTED},
    {"line", NUMBER_AT(Undefined, line), .presence = DEFAULTED},
};
static const ItemType undefined_type = ITEM_TYPE(Undefined, undefined_fields, NULL);

static const Field sighting_fields[] = {
    {"target", TEXT_AT(Sighting, target), .presence = REQUIRED},
    {"path", TEXT_AT(Sighting, path), .presence = REQUIRED},
    {"old", TEXT_AT(Sighting, old), .presence = REQUIRED},
    {"new", TEXT_AT(Sighting, new), .presence = REQUIRED},
    {"witness", TEXT_AT(Sighting, witness), .presence = REQUIRED},
    {"prelude", TEXT_AT(Sighting, prelude), .presence = DEFAULTED},
    {"input", TEXT_AT(Sighting, input), .presence = NULLABLE},
    {"program", TEXT_AT(Sighting, program), .presence = OPTIONAL},
    {"call", ITEM_AT(Sighting, call, call_type), .presence = OPTIONAL},
    {"launch", ITEM_AT(Sighting, launch, invocation_type), .presence = OPTIONAL},
    {"place", ITEM_AT(Sighting, place, place_type), .presence = OPTIONAL},
    {"values", ITEM_AT(Sighting, values, values_type), .presence = OPTIONAL},
    {"family", TEXT_AT(Sighting, family), .presence = OPTIONAL},
    {"code", TEXT_AT(Sighting, code), .presence = OPTIONAL},
    {"key", TEXT_AT(Sighting, key), .presence = OPTIONAL},
    {"way", TEXT_AT(Sighting, way), .presence = OPTIONAL},
    {"old_undefined", ITEM_AT(Sighting, old_undefined, undefined_type), .presence = OPTIONAL},
};
const ItemType sighting_type = ITEM_TYPE(Sighting, sighting_fields, NULL);

static const Field site_fields[] = {
    {"file", TEXT_AT(FindingSite, file), .presence = REQUIRED},
    {"line", NUMBER_AT(FindingSite, line), .presence = REQUIRED},
};
const ItemType site_type = ITEM_TYPE(FindingSite, site_fields, NULL);

static const Field tolerance_fields[] = {
    {"ulps", NUMBER_AT(Tolerance, ulps), .presence = OPTIONAL},
    {"rel_tol", REAL_AT(Tolerance, rel_tol), .presence = OPTIONAL},
    {"abs_tol", REAL_AT(Tolerance, abs_tol), .presence = REQUIRED},
};
const ItemType tolerance_type = ITEM_TYPE(Tolerance, tolerance_fields, NULL);

static const Field approval_fields[] = {
    {"as", TEXT_AT(Approval, as), .presence = REQUIRED},
    {"why", TEXT_AT(Approval, why), .presence = REQUIRED},
};
const ItemType approval_type = ITEM_TYPE(Approval, approval_fields, NULL);

/* It repeats the fields of a sighting, since the report has its keys in this order. */
static const Field finding_fields[] = {
    {"id", TEXT_AT(Finding, id), .presence = REQUIRED},
    {"target", TEXT_AT(Finding, seen.target), .presence = REQUIRED},
    {"kind", WORD_AT(Finding, kind, finding_kind_words), .presence = REQUIRED},
    {"path", TEXT_AT(Finding, seen.path), .presence = REQUIRED},
    {"old", TEXT_AT(Finding, seen.old), .presence = REQUIRED},
    {"new", TEXT_AT(Finding, seen.new), .presence = REQUIRED},
    {"file", TEXT_AT(Finding, file), .presence = REQUIRED},
    {"line", NUMBER_AT(Finding, line), .presence = REQUIRED},
    {"witness", TEXT_AT(Finding, seen.witness), .presence = REQUIRED},
    {"input", TEXT_AT(Finding, seen.input), .presence = NULLABLE},
    {"site", ITEM_AT(Finding, site, site_type), .presence = OPTIONAL},
    {"removed", ITEMS_AT(Finding, removed, source_line_type), .presence = DEFAULTED},
    {"added", ITEMS_AT(Finding, added, source_line_type), .presence = DEFAULTED},
    {"sanitizer_report", TEXT_AT(Finding, sanitizer_report), .presence = NULLABLE},
    {"prelude", TEXT_AT(Finding, seen.prelude), .presence = DEFAULTED},
    {"cause", TEXTS_AT(Finding, cause), .presence = DEFAULTED},
    {"also", ITEMS_AT(Finding, also, sighting_type), .presence = DEFAULTED},
    {"code", TEXT_AT(Finding, seen.code), .presence = OPTIONAL},
    {"program", TEXT_AT(Finding, seen.program), .presence = OPTIONAL},
    {"family", TEXT_AT(Finding, seen.family), .presence = OPTIONAL},
    {"call", ITEM_AT(Finding, seen.call, call_type), .presence = OPTIONAL},
    {"launch", ITEM_AT(Finding, seen.launch, invocation_type), .presence = OPTIONAL},
    {"place", ITEM_AT(Finding, seen.place, place_type), .presence = OPTIONAL},
    {"values", ITEM_AT(Finding, seen.values, values_type), .presence = OPTIONAL},
    {"configuration", TEXT_AT(Finding, configuration), .presence = OPTIONAL},
    {"harness", TEXT_AT(Finding, harness), .presence = OPTIONAL},
    {"tolerance", ITEM_AT(Finding, tolerance, tolerance_type), .presence = OPTIONAL},
    {"command", TEXT_AT(Finding, command), .presence = OPTIONAL},
    {"folder", TEXT_AT(Finding, folder), .presence = OPTIONAL},
    {"acceptance", ITEM_AT(Finding, acceptance, approval_type), .presence = OPTIONAL},
    {"key", TEXT_AT(Finding, seen.key), .presence = OPTIONAL},
    {"way", TEXT_AT(Finding, seen.way), .presence = OPTIONAL},
    {"old_undefined", ITEM_AT(Finding, seen.old_undefined, undefined_type), .presence = OPTIONAL},
    {"edits", TEXTS_AT(Finding, edits), .presence = OPTIONAL},
    {"variants", ITEMS_AT(Finding, variants, finding_type), .presence = OPTIONAL},
    {NULL, FLAG_AT(Finding, was_printed), .presence = DEFAULTED},
};
const ItemType finding_type = ITEM_TYPE(Finding, finding_fields, NULL);

static const Field candidate_fields[] = {
    {"private", FLAG_AT(Candidate, is_private), .presence = DEFAULTED},
    {"undefined", FLAG_AT(Candidate, is_undefined), .presence = DEFAULTED},
    {"probes", NUMBERS_AT(Candidate, probes), .presence = DEFAULTED},
    {NULL, FLAG_AT(Candidate, is_stored), .presence = DEFAULTED},
    {NULL, TEXT_AT(Candidate, workers_id), .presence = OPTIONAL},
};
const ItemType candidate_type = ITEM_TYPE(Candidate, candidate_fields, &finding_type);

const char *finding_kind_word(const Finding *finding) {
  return finding->kind == FINDING_UNKNOWN ? item_unknown_word(finding, "kind")
                                          : finding_kind_words[finding->kind];
}

const char *finding_key(const Finding *finding) {
  return finding->seen.key ? finding->seen.key : finding->id;
}

static void add_singles(GPtrArray *singles, const Finding *finding) {
  if (finding->variants && finding->variants->len > 0) {
    FOR_EACH (const Finding *, variant, finding->variants)
      add_singles(singles, variant);
    return;
  }
  Finding *first = items_add_copy(singles, finding);
  g_ptr_array_set_size(first->also, 0);
  FOR_EACH (const Sighting *, other, finding->also)
    item_assign(&sighting_type, items_add_copy(singles, first), other);
}

GPtrArray *finding_split(const Finding *finding) {
  GPtrArray *singles = items_new();
  add_singles(singles, finding);
  return singles;
}

GPtrArray *findings_split(const GPtrArray *findings) {
  GPtrArray *singles = items_new();
  FOR_EACH (const Finding *, finding, findings)
    add_singles(singles, finding);
  return singles;
}

GPtrArray *finding_ids_in(const GPtrArray *singles, const char *target) {
  GPtrArray *ids = strings_new();
  FOR_EACH (const Finding *, single, singles)
    if (g_str_equal(single->seen.target, target))
      strings_add_once(ids, single->id);
  return ids;
}

bool finding_explains(const Finding *simpler, const Finding *wider) {
  if (simpler->cause->len >= wider->cause->len || !simpler->seen.family ||
      g_strcmp0(simpler->seen.family, wider->seen.family) != 0 ||
      g_strcmp0(simpler->seen.way, wider->seen.way) != 0)
    return false;
  FOR_EACH (const char *, name, simpler->cause)
    if (!strings_contain(wider->cause, name))
      return false;
  return true;
}
