/* What libc/ offers to the layers above it: the models, and their record of outside effects. */
#ifndef TWINCALL_LIBC_H
#define TWINCALL_LIBC_H

#include "core/model.h"

/* A replay is about to start from the state in which the call began. The one before it, if any,
 * may have been stopped anywhere. */
void tc_effects_rewind(struct tc_effects *effects);

/* Compares the effects of the latest replay with those of the live run. With skip_unsteady, output
 * bytes that differ between the two latest replays are uninitialised and do not count. Must not
 * give up. */
void tc_effects_compare(struct tc_effects *effects, bool skip_unsteady, tc_effect_sink *sink,
                        tc_effect_excuse *excuses, void *context);

/* Compares the records of two sides that run apart (see tc_runs_apart), between calls. Either may
 * be NULL. Must not give up. */
void tc_effects_compare_apart(struct tc_effects *old_effects, struct tc_effects *new_effects,
                              tc_effect_sink *sink, tc_effect_excuse *excuses, void *context);

/* Whether the address is in a buffer that a model returned, such as localtime's. Each side has its
 * own, so pointers to it are compared by what they point at. */
bool tc_is_libc_result(uintptr_t address);

/* Whether it stands for a FILE or DIR of a side that runs apart, which only the models can use. */
bool tc_is_stream_address(const void *address);

/* Answers a system call from the side's view of its files, with -1 and errno for a failure. False
 * if no model covers it. */
bool tc_answer_system_call(long number, const long *arguments, long *result);

/* The call is over, compared or not: leave libc as the live run left it, release what replays
 * opened. The program's memory already holds the live run's writes. Must not give up. */
void tc_effects_finish(struct tc_effects *effects);

/* What a side calls in place of a libc function: its model, or itself if pure; else NULL. */
tc_code *tc_libc_by_name(const char *name);
tc_code *tc_libc_by_address(tc_code *function);

/* What a side of a shadow build calls in place of a function that has no row in the table, and
 * would otherwise end the comparison; or NULL. See transcribed/transcript.h. */
tc_code *tc_transcribed_model(tc_code *function, const char *name);

/* The model of malloc, free or another function of allocators.def; NULL for any other name. */
tc_code *tc_allocator_by_name(const char *name);

#endif
