/* Ctrl-C and SIGTERM only raise a counter. Loops poll it, so that they can stop cleanly. */
#ifndef TWINCALL_SUPPORT_INTERRUPT_H
#define TWINCALL_SUPPORT_INTERRUPT_H

void interrupt_catch(void);
int interrupt_count(void);

#endif
