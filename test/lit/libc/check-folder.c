// RUN: rm -rf %t && mkdir -p %t/run && %cc -DREAL %plain_cflags %s -o %t/real
// RUN: cd %t/run && ../real > %t/expected.h
// RUN: %check_outcomes %s --runs 3000 -- -I%t | %expect

// A seeded property test of the private folder against the kernel. The new side runs random
// operations and returns a hash of all results; the old side returns what a plain build got.
#include "Inputs/sides.h"
#include <dirent.h>

#ifndef OLD
struct script {
  unsigned long long seed;
  unsigned long hash;
};

static unsigned pick(struct script *script, unsigned bound) {
  script->seed = script->seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(script->seed >> 33) % bound;
}

static long note(struct script *script, long result) {
  script->hash = script->hash * 1000003 + (unsigned long)(result < 0 ? -errno : result);
  return result;
}

static const char *pick_path(struct script *script) {
  static const char *const paths[] = {"a",        "b",   "d",    "d/a", "d/e",
                                      "d/e/a",    "./a", "d//a", "a/b", "d/../a",
                                      "d/e/../a", "",    "d/.",  "d/",  "none/a"};
  return paths[pick(script, sizeof paths / sizeof *paths)];
}

static void use_descriptor(struct script *script, int file) {
  char bytes[8] = "";
  struct stat status;
  for (unsigned steps = pick(script, 6); steps > 0; steps--) {
    unsigned number = pick(script, sizeof bytes);
    switch (pick(script, 6)) {
    case 0:
      note(script, write(file, "abcdefgh", number));
      break;
    case 1:
      note(script, pread(file, bytes, 1 + number, pick(script, 4)));
      note(script, bytes[number]);
      break;
    case 2:
      note(script, ftruncate(file, number));
      break;
    case 3:
      note(script, unlink(pick_path(script)));
      break;
    case 4:
      note(script, fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND));
      break;
    default:
      fstat(file, &status);
      note(script, S_ISREG(status.st_mode) ? status.st_size * 2 + (long)status.st_nlink : 0);
    }
  }
  note(script, close(file));
  note(script, fcntl(file, F_GETFL));
}

static void open_file(struct script *script, const char *path) {
  static const int flags[] = {O_RDONLY,
                              O_RDWR,
                              O_RDWR | O_CREAT,
                              O_WRONLY | O_CREAT | O_EXCL,
                              O_RDWR | O_CREAT | O_APPEND,
                              O_WRONLY | O_TRUNC,
                              O_DIRECTORY};
  int file = open(path, flags[pick(script, sizeof flags / sizeof *flags)], 0666);
  if (note(script, file < 0 ? -1 : 0) == 0)
    use_descriptor(script, file);
}

static long list(const char *path) {
  DIR *folder = opendir(path);
  if (!folder)
    return -1;
  long sum = 0;
  for (const struct dirent *entry; (entry = readdir(folder));)
    sum += entry->d_name[0] * (long)strlen(entry->d_name);
  closedir(folder);
  return sum;
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void act(struct script *script) {
  const char *path = pick_path(script);
  struct stat status;
  switch (pick(script, 11)) {
  case 0:
  case 1:
    note(script, mkdir(path, 0777));
    break;
  case 2:
    note(script, rmdir(path));
    break;
  case 3:
    note(script, remove(path));
    break;
  case 4:
    if (!is_folder(path)) /* which errno wins is the file system's choice */
      note(script, rename(path, pick_path(script)) == 0);
    break;
  case 5:
    note(script, stat(path, &status) == 0 ? (long)status.st_mode : -1);
    break;
  case 6:
    note(script, list(path));
    break;
  case 7:
    note(script, truncate(path, pick(script, 9)));
    break;
  default:
    open_file(script, path);
  }
}

static unsigned long run_script(unsigned seed) {
  struct script script = {seed, 0};
  for (int i = 0; i < 60; i++)
    act(&script);
  return script.hash;
}
#endif

#ifdef REAL
int main(void) {
  umask(022);
  for (unsigned seed = 0; seed < 256; seed++) {
    char folder[8];
    snprintf(folder, sizeof folder, "%u", seed);
    if (mkdir(folder, 0777) != 0 || chdir(folder) != 0)
      return 1;
    printf("%luUL,\n", run_script(seed));
    chdir("..");
  }
}
#else
// CHECK-DAG: run_once: plausible
TWINCALL_DIFF unsigned long run_once(unsigned char seed) {
  static bool has_run; /* a script expects an empty folder */
  if (has_run)
    return 0;
  has_run = true;
#ifdef OLD
  static const unsigned long expected[] = {
#include "expected.h"
  };
  return expected[seed];
#else
  unsigned long hash = run_script(seed);
  static const char *const paths[] = {"d/e/a", "d/e", "d/a", "d", "a/b", "a", "b"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
    remove(paths[i]);
  errno = 0;
  return hash;
#endif
}
#endif
