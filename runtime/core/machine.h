/* What C cannot say; machine.S has it for x86-64. */
#ifndef TWINCALL_MACHINE_H
#define TWINCALL_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* Calls function(a, b) on another stack. Until it returns, tc_stack_escape(*way_back) ends it. */
void tc_stack_call(void *a, void *b, void (*function)(void *, void *), void *stack_top,
                   void **way_back);
_Noreturn void tc_stack_escape(void *way_back);

/* Calls function(a, b) on this stack. As with tc_stack_call, an exception on its way out of the
 * function meets tc_personality. */
void tc_live_call(void *a, void *b, void (*function)(void *, void *));

/* Reads a byte. If that faults, the handler must go on at tc_probe_failed. */
bool tc_probe(const void *address);
void tc_probe_failed(void);

/* The stack pointer and the place that a longjmp would go back to. glibc scrambles them. */
uintptr_t tc_unscramble(uintptr_t word);
enum { TC_JUMP_STACK = 6, TC_JUMP_PLACE = 7 };

#endif
