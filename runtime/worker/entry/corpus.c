/* Inputs in files. A corpus is kept as programs, and libFuzzer works on bytes. */
#include "entry.h"
#include "worker/program/syntax.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

enum { FILES_BETWEEN_REPORTS = 16 };

struct tc_input tc_read_file(const char *path) {
  static struct tc_vector room;
  const struct tc_text buffer = tc_open_text(&room, TC_PROGRAM_BYTES + 1);
  FILE *file = fopen(path, "rbe");
  if (!file)
    return (struct tc_input){0};
  const struct tc_input read = {room.items, fread(buffer.bytes, 1, buffer.capacity, file)};
  (void)fclose(file);
  return read;
}

static void write_file(const char *path, struct tc_input contents) {
  FILE *file = fopen(path, "wbe");
  if (!file || fwrite(contents.bytes, 1, contents.size, file) != contents.size || fclose(file) != 0)
    tc_die("cannot write an input");
}

static struct tc_input as_program(struct tc_runner *runner, struct tc_input input) {
  tc_execute(runner, input, &(struct tc_trial){.patience = TC_PATIENT, .is_observed = true});
  const struct tc_text *text = tc_program_of(runner->caller, input);
  return text ? (struct tc_input){(const uint8_t *)text->bytes, text->length}
              : (struct tc_input){0};
}

static struct tc_input as_bytes(struct tc_runner *runner, struct tc_input contents) {
  char unheard[1];
  struct tc_text why = tc_text_in(unheard, sizeof unheard);
  struct tc_input input = contents;
  if (tc_is_program((const char *)contents.bytes, contents.size))
    tc_read_program(runner, (const char *)contents.bytes, contents.size, TC_QUICK, &input, &why);
  return input;
}

static const char *path_in(const char *folder, const char *name, char path[static PATH_MAX]) {
  struct tc_text text = tc_text_in(path, PATH_MAX);
  tc_print(&text, "%s/%s", folder, name);
  return path;
}

bool tc_next_proposed(struct tc_runner *runner, struct tc_inbox *inbox, struct tc_input *input) {
  char path[PATH_MAX];
  for (const struct dirent *entry; inbox->folder && (entry = readdir(inbox->folder));) {
    *input = tc_read_file(path_in(inbox->path, entry->d_name, path));
    if (input->size > 0)
      *input = as_bytes(runner, *input);
    if (input->size > 0)
      return true;
  }
  if (inbox->folder) {
    closedir(inbox->folder);
    *inbox = (struct tc_inbox){0};
  }
  return false;
}

void tc_look_into_inbox(struct tc_inbox *inbox) {
  if (inbox->path && !inbox->folder)
    inbox->folder = opendir(inbox->path);
}

void tc_translate_folder(const struct tc_examiner *examiner, const char *from, const char *to,
                         bool to_programs) {
  DIR *folder = opendir(from);
  if (!folder)
    tc_die("cannot read the corpus");
  char path[PATH_MAX];
  size_t count = 0;
  for (const struct dirent *entry; !examiner->sides->is_stopping && (entry = readdir(folder));) {
    struct tc_input contents = tc_read_file(path_in(from, entry->d_name, path));
    if (contents.size > 0)
      contents = to_programs ? as_program(examiner->runner, contents)
                             : as_bytes(examiner->runner, contents);
    if (contents.size > 0)
      write_file(path_in(to, entry->d_name, path), contents);
    if (++count % FILES_BETWEEN_REPORTS == 0)
      tc_announce_progress(examiner);
  }
  closedir(folder);
}
