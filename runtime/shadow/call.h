/* The steps of a twin call that the files of shadow/ share. */
#ifndef TWINCALL_CALL_H
#define TWINCALL_CALL_H

#include "core/thread.h"

/* call.c */
void tc_rewind(struct tc_thread *thread); /* undoes a replay, back to the start of the call */
void tc_replay_again(struct tc_thread *thread, enum tc_side side, size_t stack_shift);
void tc_finish_call(struct tc_thread *thread); /* as tc_finish, and finishes the effects too */

/* explain.c: reports what differs between the two runs, and returns whether anything does. */
enum tc_judgement { TC_AGREED, TC_DIFFERED, TC_UNDECIDED };
enum tc_judgement tc_explain(struct tc_thread *thread, bool reports);
void tc_workspace_free(struct tc_workspace *workspace);

/* constants.c */
void tc_look_for_changed_constants(struct tc_thread *thread);

/* invariants.c */
struct tc_invariant_checks *tc_invariants_prepare(struct tc_thread *thread, bool holds_old_state);
void tc_invariants_check(struct tc_thread *thread, struct tc_invariant_checks *checks);

/* isolation.c: whether the call graph shows that no call of it can enter changed code. */
bool tc_is_cut_off_from_changes(const struct tc_target *target);

#endif
