/* What a worker puts into a side's made-up process. Each of these runs as part of that side, and
 * lasts until the input ends. */
#ifndef TWINCALL_LIBC_GIVEN_H
#define TWINCALL_LIBC_GIVEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Adds bytes to the pipe that is the side's stdin. */
void tc_give_stdin(const void *bytes, size_t size);

/* Sets what getenv answers. The value is copied, and NULL unsets the variable. */
void tc_give_variable(const char *name, const char *value);

/* A relative path that the side has not made leads to the file of that name in `root`/`folder`, or
 * else in the nearest folder above it, up to `root`. Such files cannot be changed. */
void tc_lend_files(const char *root, const char *folder);

/* The side is a whole program, so `exit` will run the handlers that it adds. */
void tc_expect_exit(void);
int tc_add_exit_handler(void (*handler)(void)); /* gives up unless that was called */

/* files/longest.c: the file or stream, other than stderr, to which most was written since the first
 * was called. The second is for the time until the input ends. It returns the size, or 0 if the
 * bytes do not fit. */
void tc_forget_longest_output(void);
size_t tc_copy_longest_output(unsigned char *to, size_t most);

/* wants.c: what sides have asked for, and could be given. The first has a bit for each unset
 * variable that was asked for since its last call, and one for stdin. */
enum { TC_MOST_WANTED_VARIABLES = 32, TC_WANTS_STDIN = TC_MOST_WANTED_VARIABLES };
uint64_t tc_take_wants(void);
const char *tc_unset_variable(size_t index); /* NULL past the last */

/* For the models. */
void tc_note_reading_of_stdin(void);
void tc_note_unset_variable(const char *name);
struct tc_name;
size_t tc_read_given_stdin(off_t *taken, void *to, size_t size, int delimiter, bool *has_ended);
char *const *tc_given_variable(const char *name); /* NULL if none was given */
bool tc_has_lent_files(void);
const char *tc_lent_path(const char *relative, struct stat *status);    /* or NULL */
void tc_look_for_lent_file(struct tc_name *name, const char *function); /* in files/outside.c */
void tc_run_exit_handlers(void);

#endif
