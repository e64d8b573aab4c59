#include "model/remarks.h"

#include <stdarg.h>

const char *const cause_words[CAUSE_COUNT] = {
    [CAUSE_UNREACHED] = "unreached",
    [CAUSE_OTHER_PLATFORM] = "other-platform",
    [CAUSE_DOES_NOT_BUILD] = "does-not-build",
    [CAUSE_CANNOT_CALL] = "cannot-call",
    [CAUSE_OUTSIDE_EFFECT] = "outside-effect",
    [CAUSE_OLD_FAULTS] = "old-faults",
    [CAUSE_FLAKY] = "flaky",
    [CAUSE_INTERRUPTED] = "interrupted",
};

static const char *const note_words[] = {
    [NOTE_ADDED] = "added",     [NOTE_REMOVED] = "removed",       [NOTE_UNREACHED] = "unreached",
    [NOTE_SKIPPED] = "skipped", [NOTE_INACTIVE] = "inactive",     [NOTE_EXCLUDED] = "excluded",
    [NOTE_BUILD] = "build",     [NOTE_UNCONFINED] = "unconfined", [NOTE_PRIVATE] = "private",
    [NOTE_FLAKY] = "flaky",     [NOTE_SEARCH] = "search",         [NOTE_GONE] = "gone",
    [NOTE_LAPSED] = "lapsed",   [NOTE_COVERED] = "covered",       [NOTE_REPAIR] = "repair",
    [NOTE_NESTED] = "nested",   [NOTE_PROOF] = "proof",
};

static const char *const waiver_words[] = {
    [WAIVER_IGNORE] = "ignore",
    [WAIVER_ASSUME] = "assume",
    [WAIVER_PURE] = "pure",
    [WAIVER_CONDITIONAL] = "conditional",
    [WAIVER_ACCEPTANCE] = "acceptance",
    [WAIVER_OPTIONS] = "options",
};

static const Field gap_fields[] = {
    {"name", TEXT_AT(Gap, name), .presence = REQUIRED},
    {"cause", WORD_AT(Gap, cause, cause_words), .presence = OPTIONAL},
    {"reason", TEXT_AT(Gap, reason), .presence = REQUIRED},
};
const ItemType gap_type = ITEM_TYPE(Gap, gap_fields, NULL);

static const Field note_fields[] = {
    {"kind", WORD_AT(Note, kind, note_words), .presence = REQUIRED},
    {"text", TEXT_AT(Note, text), .presence = REQUIRED},
    {"name", TEXT_AT(Note, name), .presence = OPTIONAL},
    {"id", TEXT_AT(Note, id), .presence = OPTIONAL},
    {"target", TEXT_AT(Note, target), .presence = OPTIONAL},
    {"path", TEXT_AT(Note, path), .presence = OPTIONAL},
    {"old", TEXT_AT(Note, old), .presence = OPTIONAL},
    {"new", TEXT_AT(Note, new), .presence = OPTIONAL},
    {"witness", TEXT_AT(Note, witness), .presence = OPTIONAL},
    {"prelude", TEXT_AT(Note, prelude), .presence = OPTIONAL},
};
const ItemType note_type = ITEM_TYPE(Note, note_fields, NULL);

static const Field waiver_fields[] = {
    {"kind", WORD_AT(Waiver, kind, waiver_words), .presence = REQUIRED},
    {"file", TEXT_AT(Waiver, file), .presence = REQUIRED},
    {"line", NUMBER_AT(Waiver, line), .presence = REQUIRED},
    {"text", TEXT_AT(Waiver, text), .presence = REQUIRED},
};
const ItemType waiver_type = ITEM_TYPE(Waiver, waiver_fields, NULL);

void gap_add(GPtrArray *gaps, Cause cause, const char *name, const char *format, ...) {
  if (gaps_find(gaps, name))
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  Gap *gap = items_add_new(gaps, &gap_type);
  gap->cause = cause;
  text_set(&gap->name, name);
  text_set(&gap->reason, text);
}

const Gap *gaps_find(const GPtrArray *gaps, const char *name) {
  g_autofree char *valid = text_make_valid(name);
  return ITEMS_FIND(Gap, gaps, name, valid);
}

const Gap *gaps_find_cause(const GPtrArray *gaps, Cause cause) {
  FOR_EACH (const Gap *, gap, gaps)
    if (gap->cause == cause)
      return gap;
  return NULL;
}

Note *note_add(GPtrArray *notes, NoteKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  Note *note = items_add_new(notes, &note_type);
  note->kind = kind;
  text_set(&note->text, text);
  return note;
}

void note_about(GPtrArray *notes, NoteKind kind, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  text_set(&note_add(notes, kind, "%s", text)->name, name);
}

const Note *notes_find_kind(const GPtrArray *notes, NoteKind kind) {
  FOR_EACH (const Note *, note, notes)
    if (note->kind == kind)
      return note;
  return NULL;
}

void waiver_add(GPtrArray *waivers, WaiverKind kind, const char *file, long long line,
                const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  Waiver *waiver = items_add_new(waivers, &waiver_type);
  waiver->kind = kind;
  waiver->line = line;
  text_set(&waiver->file, file);
  text_set(&waiver->text, text);
}

const char *waiver_kind_word(const Waiver *waiver) {
  return waiver->kind == WAIVER_UNKNOWN ? item_unknown_word(waiver, "kind")
                                        : waiver_words[waiver->kind];
}
