/* The start and the end of the process: options and hooks; the summary and the exit status. */
#ifndef TWINCALL_PROCESS_H
#define TWINCALL_PROCESS_H

void tc_set_process_hooks(void);
void tc_read_options(const char *text); /* a mistake in them ends the process */
void tc_halt_if_diverged(void);

#endif
