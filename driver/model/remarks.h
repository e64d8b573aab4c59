/* What a report says beside its findings. A gap is something that went unchecked, and makes the
 * verdict inconclusive. A note does not. A waiver is a line by which the patch narrows its own
 * check. */
#ifndef TWINCALL_MODEL_REMARKS_H
#define TWINCALL_MODEL_REMARKS_H

#include "support/item.h"

typedef enum {
  CAUSE_NONE,
  CAUSE_UNREACHED,      /* the code could run, and did not */
  CAUSE_OTHER_PLATFORM, /* it is meant for another system, processor or compiler */
  CAUSE_DOES_NOT_BUILD,
  CAUSE_CANNOT_CALL,    /* no generated call can show it */
  CAUSE_OUTSIDE_EFFECT, /* it does something that cannot be followed */
  CAUSE_OLD_FAULTS,
  CAUSE_FLAKY,
  CAUSE_INTERRUPTED, /* the search, or a part of it, did not run to its end */
  CAUSE_COUNT
} Cause;

/* The name of each cause in reports. These must stay the same in every release. */
extern const char *const cause_words[CAUSE_COUNT];

typedef struct {
  Item item;
  char *name; /* of a function, a file, or whatever else went unchecked */
  Cause cause;
  char *reason;
} Gap;

typedef enum {
  NOTE_UNKNOWN,
  NOTE_ADDED,
  NOTE_REMOVED,
  NOTE_UNREACHED,
  NOTE_SKIPPED,
  NOTE_INACTIVE,
  NOTE_EXCLUDED,
  NOTE_BUILD,
  NOTE_UNCONFINED,
  NOTE_PRIVATE,
  NOTE_FLAKY,
  NOTE_SEARCH,
  NOTE_GONE,
  NOTE_LAPSED,
  NOTE_COVERED,
  NOTE_REPAIR,
  NOTE_NESTED,
  NOTE_PROOF,
} NoteKind;

typedef struct {
  Item item;
  NoteKind kind;
  char *text;
  char *name; /* of the file or the build that it explains, or NULL */

  /* The remaining fields are NULL unless the note describes a difference that is no finding, such
   * as one in private state. */
  char *id;
  char *target;
  char *path;
  char *old;
  char *new;
  char *witness;
  char *prelude;
} Note;

typedef enum {
  WAIVER_UNKNOWN,
  WAIVER_IGNORE,
  WAIVER_ASSUME,
  WAIVER_PURE,
  WAIVER_CONDITIONAL,
  WAIVER_ACCEPTANCE,
  WAIVER_OPTIONS,
} WaiverKind;

typedef struct {
  Item item;
  WaiverKind kind;
  char *file;
  long long line;
  char *text;
} Waiver;

extern const ItemType gap_type;
extern const ItemType note_type;
extern const ItemType waiver_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waiver, item_free)

/* Does nothing if the list already has a gap of this name. */
void gap_add(GPtrArray *gaps, Cause cause, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
const Gap *gaps_find(const GPtrArray *gaps, const char *name);
const Gap *gaps_find_cause(const GPtrArray *gaps, Cause cause);

/* Returns the note, which the list owns. */
Note *note_add(GPtrArray *notes, NoteKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a note that has a `name`. */
void note_about(GPtrArray *notes, NoteKind kind, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
const Note *notes_find_kind(const GPtrArray *notes, NoteKind kind);

void waiver_add(GPtrArray *waivers, WaiverKind kind, const char *file, long long line,
                const char *format, ...) G_GNUC_PRINTF(5, 6);
const char *waiver_kind_word(const Waiver *waiver);

#endif
