/* The file in which the driver hands the worker its seeds: inputs that the project already has. */
#ifndef TWINCALL_SEED_FILE_H
#define TWINCALL_SEED_FILE_H

#include <stdint.h>

enum tc_seed_kind {
  TC_FILE_SEED = 1 << 0,    /* all of a data file or a script */
  TC_TEXT_SEED = 1 << 1,    /* a literal of a test, an example in the docs, a passage of a file */
  TC_WORD_SEED = 1 << 2,    /* a keyword of the code, or an entry of a dictionary */
  TC_COMMAND_SEED = 1 << 3, /* how a test's script runs some tool */
};

/* A command is a list of parts. Each is one of these bytes, followed by a terminated text. */
enum tc_command_part {
  TC_COMMAND_WORD = 'w',       /* an argument, which may name one of the project's files */
  TC_COMMAND_FILE = 'f',       /* an argument that the shell expands, taken for a file name */
  TC_COMMAND_STDIN = 's',      /* the text to give as stdin */
  TC_COMMAND_STDIN_FILE = '<', /* the name of a file, or "" for another command's output */
};

/* Each header is followed by the terminated name of the seed's file, and then by the seed's bytes.
 * The most promising seeds come first. */
struct tc_seed_header {
  uint32_t size;
  uint16_t name_size;
  uint8_t kind;
  uint8_t is_of_patch; /* the patch adds or removes it */
};

#endif
