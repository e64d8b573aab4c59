/* Turns a command of a test's script into a launch. Where the command reads a file that the project
 * does not have, it gets a sample. */
#include "launches.h"
#include "seeds.h"

#include <string.h>

static const char *last_part_of(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Matches by base name, since the script may run in any folder. */
static const struct tc_seed *file_named(const char *path) {
  const struct tc_seed *seed = NULL;
  for (size_t cursor = 0; *path && (seed = tc_next_seed(&cursor, TC_FILE_SEED, TC_LONGEST_DETAIL));)
    if (tc_is_same_name(last_part_of(seed->file), last_part_of(path)))
      break;
  return seed;
}

static struct tc_input contents_of(const struct tc_seed *file) {
  return file ? (struct tc_input){file->bytes, file->size} : tc_some_sample(TC_LONGEST_DETAIL);
}

static void append(struct tc_launch *launch, struct tc_detail detail) {
  tc_insert_detail(launch, launch->count, detail);
}

static void add_part(struct tc_launch *launch, enum tc_command_part kind, const char *text) {
  const struct tc_seed *file = kind == TC_COMMAND_STDIN ? NULL : file_named(text);
  if (kind == TC_COMMAND_STDIN || kind == TC_COMMAND_STDIN_FILE) {
    struct tc_detail input = tc_argument_detail(text);
    input.kind = TC_STDIN;
    input.value = kind == TC_COMMAND_STDIN ? input.value : contents_of(file);
    if (!tc_detail_of(launch, TC_STDIN))
      append(launch, input);
  } else if (kind == TC_COMMAND_WORD && !file) {
    append(launch, tc_argument_detail(text));
  } else {
    /* An unknown file name, such as "$out", is taken for the output if there is an input file
     * already. */
    const bool is_input = file || !tc_detail_of(launch, TC_FILE);
    const struct tc_detail made = tc_file_detail(launch, contents_of(file), text);
    append(launch, tc_argument_detail(is_input ? made.name : "out"));
    if (is_input)
      append(launch, made);
  }
}

void tc_launch_command(const struct tc_seed *command, struct tc_launch *launch) {
  const char *const end = (const char *)command->bytes + command->size;
  for (const char *part = (const char *)command->bytes; part < end; part += strlen(part) + 1)
    add_part(launch, *part, part + 1);
}
