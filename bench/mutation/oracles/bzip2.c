// Runs the program in children, with various options, on small files.
#include "inputs.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int program_main(int count, char **words);

static const char *const files[] = {"a", "a.bz2", "a.out", "b.tbz", "b.tar"};

static Text read_file(const char *name) {
  Text text = {0};
  FILE *file = fopen(name, "rb");
  if (file) {
    text.size = fread(text.bytes, 1, sizeof text.bytes - 1, file);
    (void)fclose(file);
  }
  return text;
}

static void write_file(const char *name, const Text *text) {
  FILE *file = fopen(name, "wb");
  if (!file || fwrite(text->bytes, 1, text->size, file) != text->size || fclose(file) != 0)
    abort();
}

static void run(const char *option, const char *other_option, const char *file) {
  char *words[] = {"bzip2", "-1", (char *)option, (char *)other_option, (char *)file, NULL};
  int status = 0;
  (void)fflush(stdout);
  if (fork() == 0) {
    dup2(STDOUT_FILENO, STDERR_FILENO);
    status = program_main(COUNT(words) - 1, words);
    (void)fflush(NULL);
    _exit(status);
  }
  wait(&status);
  if (WIFSIGNALED(status))
    exit(1);
  show_number(status);
  for (int i = 0; i < COUNT(files); i++) {
    const Text text = read_file(files[i]);
    show_number(access(files[i], F_OK));
    show_bytes(text.bytes, text.size);
  }
}

int main(void) {
  static const char *const pieces[] = {"one ", "two\n", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                                       "\x80"};
  static const char *const options[] = {"-k",      "-f", "-c", "-q",     "-v",
                                        "-s",      "-2", "-z", "--keep", "--stdout",
                                        "--force", "--", "-x", "--help", "-L"};
  for (int round = 0; round < 40; round++) {
    Text text = {0};
    for (int count = below(40); count > 0; count--)
      append(&text, PICK(pieces));
    for (int i = 0; i < COUNT(files); i++)
      unlink(files[i]);
    write_file("a", &text);
    run(PICK(options), "-q", "a");
    text = read_file("a.bz2");
    if (below(3) == 0)
      damage(&text);
    const char *name = below(4) ? "a.bz2" : "b.tbz";
    write_file(name, &text);
    const char *action = below(4) ? "-d" : "-t";
    run(action, PICK(options), below(8) ? name : "a");
  }
}
