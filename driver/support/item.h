/* Structs that are described by a table of their fields. One row for each field is all it takes to
 * make, copy, compare and free such an item, and to turn it into JSON and back. */
#ifndef TWINCALL_SUPPORT_ITEM_H
#define TWINCALL_SUPPORT_ITEM_H

#include "support/json.h"
#include "support/strings.h"

#include <stddef.h>

/* A number that is not known. Text, lists and items are then NULL, and a real number is NaN. */
enum { NO_NUMBER = -1 };

typedef enum { UNANSWERED, NO, YES } Answer;

typedef enum {
  FIELD_TEXT,
  FIELD_TEXTS,
  FIELD_NUMBER,
  FIELD_NUMBERS, /* a GArray of long long */
  FIELD_REAL,
  FIELD_FLAG,
  FIELD_ANSWER,
  FIELD_WORD, /* an enum; it is 0 if the word is missing or unknown */
  FIELD_ITEM,
  FIELD_ITEMS,
} FieldKind;

typedef enum {
  REQUIRED,  /* JSON that lacks it is refused */
  DEFAULTED, /* JSON may lack it, and it is then empty, 0 or false */
  NULLABLE,  /* it may be unknown, which is written as null */
  OPTIONAL,  /* it may be unknown, and is then left out */
} Presence;

typedef struct ItemType ItemType;

typedef struct {
  const char *key; /* NULL if JSON does not hold it */
  FieldKind kind;
  size_t offset;
  const ItemType *type;     /* of an item, or of those in a list */
  const char *const *words; /* of an enum, by value */
  size_t word_count;
  Presence presence;
  bool (*is_written)(const void *item); /* NULL for always */
} Field;

struct ItemType {
  size_t size;
  const Field *fields;
  size_t field_count;
  const ItemType *base; /* or NULL: the type of its first member, whose fields it inherits */
};

/* The first member of every such struct. */
typedef struct {
  const ItemType *type;
  json_t *other_keys; /* JSON keys that this release does not know, to write back; or NULL */
} Item;

/* For the rows of a table of Fields. OFFSET_OF compiles only if the member has the given type. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define OFFSET_OF(Struct, member, Type)                                                            \
  _Generic(((Struct *)0)->member, Type: offsetof(Struct, member))
// NOLINTEND(bugprone-macro-parentheses)
#define TEXT_AT(S, member) FIELD_TEXT, OFFSET_OF(S, member, char *)
#define TEXTS_AT(S, member) FIELD_TEXTS, OFFSET_OF(S, member, GPtrArray *)
#define NUMBER_AT(S, member) FIELD_NUMBER, OFFSET_OF(S, member, long long)
#define NUMBERS_AT(S, member) FIELD_NUMBERS, OFFSET_OF(S, member, GArray *)
#define REAL_AT(S, member) FIELD_REAL, OFFSET_OF(S, member, double)
#define FLAG_AT(S, member) FIELD_FLAG, OFFSET_OF(S, member, bool)
#define ANSWER_AT(S, member) FIELD_ANSWER, OFFSET_OF(S, member, Answer)
#define WORD_AT(S, member, list)                                                                   \
  FIELD_WORD, OFFSET_OF(S, member, unsigned), .words = (list), .word_count = G_N_ELEMENTS(list)
#define ITEM_AT(S, member, of) FIELD_ITEM, offsetof(S, member), .type = &(of)
#define ITEMS_AT(S, member, of) FIELD_ITEMS, OFFSET_OF(S, member, GPtrArray *), .type = &(of)
#define ITEM_TYPE(S, fields, base) {sizeof(S), (fields), G_N_ELEMENTS(fields), (base)}

/* Required and defaulted fields start empty, and the others unknown. */
void *item_new(const ItemType *type);

/* Both take NULL. */
void item_free(void *item);
void *item_copy(const void *item);

/* Replaces the fields that `type` has. Both items are of that type, or begin with it. */
void item_assign(const ItemType *type, void *to, const void *from);

/* A copy in which each text, at any depth, is what `change` returns for it. */
void *item_copy_changing_texts(const void *item, char *(*change)(const char *text));

bool items_are_equal(const void *a, const void *b);

/* Fails if a required key is missing or holds another type, at any depth. */
void *item_from_json(const ItemType *type, const json_t *object, GError **error);
json_t *item_to_json(const void *item);

/* The JSON string of the enum field `key`, if this release has no such value; else "". */
const char *item_unknown_word(const void *item, const char *key);

/* Lists that own their items. */
GPtrArray *items_new(void);
void *items_add_new(GPtrArray *list, const ItemType *type);
void *items_add_copy(GPtrArray *list, const void *item);
void items_extend(GPtrArray *list, const GPtrArray *more);
bool items_contain(const GPtrArray *list, const void *item);

/* The first item whose `member` is this text, or NULL. */
#define ITEMS_FIND(S, list, member, text)                                                          \
  ((S *)items_find(list, OFFSET_OF(S, member, char *), text))
void *items_find(const GPtrArray *list, size_t offset, const char *text);

/* Replace a field by a copy that is valid UTF-8, as JSON needs. The value may be NULL. */
void text_set(char **field, const char *text);
void texts_set(GPtrArray **field, const GPtrArray *texts);

/* Replaces a field by a copy of the items. */
void items_set(GPtrArray *field, const GPtrArray *items);

#endif
