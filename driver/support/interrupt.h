/* Ctrl-C and SIGTERM become a count that the loops look at, so that they can finish in order. */
#ifndef TWINCALL_SUPPORT_INTERRUPT_H
#define TWINCALL_SUPPORT_INTERRUPT_H

void interrupt_catch(void);
int interrupt_count(void);

#endif
