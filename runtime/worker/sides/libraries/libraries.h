/* Runs code that has no model: other libraries, and the rest of libc. It guarantees:
 *
 * 1. Each side has its own copy of the libraries' variables and heap, at the same addresses, and
 *    starts each input with a fresh one. A side gets it when it first calls such code.
 * 2. The libraries' calls into libc go to the models. A system call is answered by a model too, or
 *    ends the comparison; the kernel never carries it out.
 * 3. What they write into a side's memory is in the journal when that side's run ends. */
#ifndef TWINCALL_WORKER_LIBRARIES_H
#define TWINCALL_WORKER_LIBRARIES_H

#include "section.h"
#include "worker/sides/sides.h"

void tc_open_libraries(struct tc_sides *opened);

/* Around each run of a side. The second may turn its outcome into a fault. */
void tc_resume_libraries(enum tc_side side);
void tc_suspend_libraries(struct tc_outcome *outcome);

/* Restores the initial state after an input, in place of tc_journal_rewind. */
void tc_rewind_with_libraries(void);

/* The rest is for the time between runs. */

/* Where a side's copy of the libraries' memory lies, from this address to its end. It is empty for
 * any other memory. */
struct tc_range tc_library_bytes(enum tc_side side, uintptr_t address);

/* The block of the libraries' heap around the address. Its size is 0 if there is none. */
struct tc_range tc_library_block(enum tc_side side, uintptr_t address);
bool tc_is_in_library_heap(uintptr_t address);

/* A side's copy of the libraries' variables (part 0) and heap (part 1); empty if it has none. */
enum { TC_LIBRARY_PARTS = 2 };
struct tc_range tc_library_part(enum tc_side side, int part);

/* Whether the two sides' copies of the libraries' state differ, other than in addresses. */
bool tc_libraries_differ(void);
const char *tc_latest_library_call(void);

#pragma GCC visibility push(default)

/* A side passes each pointer through this on its way to a function without a model. */
void *__twincall_hand_over(void *pointer);

#pragma GCC visibility pop

#endif
