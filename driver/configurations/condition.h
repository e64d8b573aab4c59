/* The condition under which the preprocessor reaches a suspect (suspects.h), and the macros in
 * it. */
#ifndef TWINCALL_CONFIGURATIONS_CONDITION_H
#define TWINCALL_CONFIGURATIONS_CONDITION_H

#include "configurations/suspects.h"

typedef struct {
  GString *expression; /* for an #if */
  GPtrArray *macros;   /* that it tests, the innermost first */
  GPtrArray *values;   /* that it compares them with: numbers and other macros */
  bool is_never_met;   /* one of its parts is `#if 0`, or the #else of `#if 1` */
} Condition;

Condition *condition_new(const Subject *subject, const Suspect *suspect);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* Who decides whether a macro is defined, and as what. */
typedef enum { SET_BY_PROJECT, SET_BY_USER, SET_BY_PLATFORM } Setter;

/* `defined` is what suspects_preprocess gave for the unit. */
Setter condition_setter_of(const Subject *subject, Side side, const Unit *unit, const char *defined,
                           const char *macro);

/* Whether the user gave it with -D or -U. */
bool user_has_set(const Subject *subject, const char *macro);

#endif
