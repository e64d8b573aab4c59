// RUN: %twin -O1 %s -o %t && %outcomes %t | %expect

// A seeded property test of the replay against glibc and the kernel. Both sides run the same random
// operations, the new one for real and the old one on the record, and return a hash of all results.
#include "Inputs/sides.h"

struct script {
  unsigned long long seed;
  unsigned long hash;
};

static unsigned pick(struct script *script, unsigned bound) {
  script->seed = script->seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(script->seed >> 33) % bound;
}

static void note(struct script *script, long result) {
  script->hash = script->hash * 1000003 + (unsigned long)(result < 0 ? -errno : result);
}

static void note_bytes(struct script *script, const char *bytes, long size) {
  note(script, size);
  for (long i = 0; i < size; i++)
    note(script, (unsigned char)bytes[i]);
}

static size_t fill(struct script *script, char *buffer) {
  size_t size = 1 + pick(script, pick(script, 8) ? 20 : 5000);
  for (size_t i = 0; i < size; i++)
    buffer[i] = "abc 12\n"[pick(script, 7)];
  return size;
}

static void use_stream(struct script *script, FILE *file) {
  char buffer[5001];
  for (unsigned steps = pick(script, 8); steps > 0; steps--) {
    size_t size = fill(script, buffer);
    errno = 0;
    switch (pick(script, 6)) {
    case 0:
      note(script, (long)fwrite(buffer, 1, size, file));
      break;
    case 1:
      note_bytes(script, buffer, (long)fread(buffer, 1, size, file));
      break;
    case 2:
      if (fgets(buffer, (int)size, file))
        note_bytes(script, buffer, (long)strlen(buffer));
      break;
    case 3:
      note(script, ungetc(getc(file), file));
      break;
    case 4:
      note(script, fseek(file, (long)pick(script, 60) - 20, (int)pick(script, 3)));
      break;
    default:
      clearerr(file);
    }
    note(script, ftell(file) * 4 + !!feof(file) * 2 + !!ferror(file));
    fseek(file, 0, SEEK_CUR); // C requires it between reading and writing
  }
}

static void use_descriptor(struct script *script, int descriptor) {
  char buffer[5001];
  struct stat status;
  for (unsigned steps = pick(script, 8); steps > 0; steps--) {
    size_t size = fill(script, buffer);
    off_t offset = pick(script, 900);
    switch (pick(script, 7)) {
    case 0:
      note(script, write(descriptor, buffer, size));
      break;
    case 1:
      note(script, pwrite(descriptor, buffer, size, offset));
      break;
    case 2:
      note_bytes(script, buffer, read(descriptor, buffer, size));
      break;
    case 3:
      note_bytes(script, buffer, pread(descriptor, buffer, size, offset));
      break;
    case 4:
      note(script, lseek(descriptor, offset - 300, (int)pick(script, 3)));
      break;
    case 5:
      note(script, ftruncate(descriptor, offset));
      break;
    default:
      note(script, fstat(descriptor, &status) + status.st_size);
    }
  }
}

static void use_path(struct script *script) {
  static const char *const paths[] = {"a", "./a", "b", "d/c", "d//c"};
  static const char *const modes[] = {"r", "r+", "w", "w+", "a", "a+", "wx"};
  static const int flags[] = {
      O_RDONLY,        O_RDWR, O_WRONLY | O_APPEND, O_RDWR | O_CREAT, O_WRONLY | O_CREAT | O_EXCL,
      O_RDWR | O_TRUNC};
  const char *path = paths[pick(script, 5)];
  unsigned choice = pick(script, 10);
  struct stat status;
  if (choice < 3) {
    FILE *file = fopen(path, modes[pick(script, 7)]);
    note(script, file ? (use_stream(script, file), fclose(file)) : -1);
  } else if (choice < 6) {
    int descriptor = open(path, flags[pick(script, 6)], 0640);
    note(script, descriptor < 0 ? -1 : (use_descriptor(script, descriptor), close(descriptor)));
  } else if (choice == 6) {
    note(script, rename(path, paths[pick(script, 5)]));
  } else if (choice == 7) {
    note(script, remove(path));
  } else if (choice == 8) {
    note(script, stat(path, &status) == 0 ? status.st_size + status.st_mode : -1);
  } else {
    note(script, pick(script, 2) ? mkdir("d", 0755) : rmdir("d"));
  }
}

// CHECK-DAG: run_script: plausible
TWINCALL_DIFF static unsigned long run_script(unsigned seed, FILE *file, int descriptor) {
  EDITED;
  struct script script = {seed, 0};
  use_stream(&script, file);
  use_descriptor(&script, descriptor);
  for (int i = 0; i < 12; i++)
    use_path(&script);
  return script.hash;
}

int main(int argc, char **argv) {
  FILE *file = fopen("stream", "w+");
  int descriptor = open("descriptor", O_RDWR | O_CREAT, 0600);
  for (unsigned seed = 0; seed < (argc > 1 ? (unsigned)atoi(argv[1]) : 500); seed++)
    printf("%lx\n", run_script(seed, file, descriptor));
}
