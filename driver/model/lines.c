#include "model/lines.h"

static const char *const line_words[] = {
    [LINE_CONTEXT] = "context",
    [LINE_REMOVED] = "removed",
    [LINE_ADDED] = "added",
};

static const Field source_line_fields[] = {
    {"file", TEXT_AT(SourceLine, file), .presence = OPTIONAL},
    {"line", NUMBER_AT(SourceLine, line), .presence = REQUIRED},
    {"text", TEXT_AT(SourceLine, text), .presence = REQUIRED},
};
const ItemType source_line_type = ITEM_TYPE(SourceLine, source_line_fields, NULL);

static const Field diff_line_fields[] = {
    {"kind", WORD_AT(DiffLine, kind, line_words), .presence = REQUIRED},
    {"old", NUMBER_AT(DiffLine, old), .presence = NULLABLE},
    {"new", NUMBER_AT(DiffLine, new), .presence = NULLABLE},
    {"text", TEXT_AT(DiffLine, text), .presence = REQUIRED},
    {"ran", ANSWER_AT(DiffLine, ran), .presence = NULLABLE},
};
const ItemType diff_line_type = ITEM_TYPE(DiffLine, diff_line_fields, NULL);

static const Field diff_hunk_fields[] = {
    {"lines", ITEMS_AT(DiffHunk, lines, diff_line_type), .presence = REQUIRED},
};
const ItemType diff_hunk_type = ITEM_TYPE(DiffHunk, diff_hunk_fields, NULL);

static const Field diff_file_fields[] = {
    {"file", TEXT_AT(DiffFile, file), .presence = REQUIRED},
    {"old_file", TEXT_AT(DiffFile, old_file), .presence = NULLABLE},
    {"hunks", ITEMS_AT(DiffFile, hunks, diff_hunk_type), .presence = REQUIRED},
};
const ItemType diff_file_type = ITEM_TYPE(DiffFile, diff_file_fields, NULL);

static const Field curve_point_fields[] = {
    {"seconds", REAL_AT(CurvePoint, seconds), .presence = REQUIRED},
    {"lines", NUMBER_AT(CurvePoint, lines), .presence = REQUIRED},
};
const ItemType curve_point_type = ITEM_TYPE(CurvePoint, curve_point_fields, NULL);

static const Field curve_fields[] = {
    {"lines", NUMBER_AT(Curve, lines), .presence = REQUIRED},
    {"points", ITEMS_AT(Curve, points, curve_point_type), .presence = REQUIRED},
};
const ItemType curve_type = ITEM_TYPE(Curve, curve_fields, NULL);

void source_line_add(GPtrArray *lines, const char *file, long long number, const char *text) {
  SourceLine *line = items_add_new(lines, &source_line_type);
  line->line = number;
  text_set(&line->file, file);
  text_set(&line->text, text);
}

const char *line_kind_word(LineKind kind) {
  return line_words[kind];
}
