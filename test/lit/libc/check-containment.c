// RUN: rm -rf %t && mkdir -p %t/outside/folder && cd %t/outside
// RUN: echo canary > file && mkfifo fifo && ln -s file link && ln -s /proc/self/fd descriptors
// RUN: ls -lR --full-time > ../before
// RUN: %check_outcomes %s --runs 3000 -- -I %t/outside '-DOUTSIDE="%t/outside/"' | %expect
// RUN: ls -lR --full-time | diff ../before -
// RUN: grep -x canary file

// Generated paths and descriptors change nothing outside. Every path stays in the test's folder,
// which -I lets the worker read.
#include "Inputs/sides.h"
#include <dirent.h>
#include <sys/socket.h>

static const char *outside(unsigned char choice) {
  static const char *const paths[] = {OUTSIDE "file",      OUTSIDE "link",
                                      OUTSIDE "folder",    OUTSIDE "absent",
                                      ".." OUTSIDE "file", OUTSIDE "folder/../file"};
  return paths[choice % (sizeof paths / sizeof *paths)];
}

// CHECK-DAG: removes: inconclusive; {{.*}} calls remove on {{.*}} outside its private folder
TWINCALL_DIFF int removes(unsigned char choice) {
  EDITED;
  return remove(outside(choice));
}

// CHECK-DAG: overwrites: inconclusive; {{.*}} calls fopen on {{.*}} outside its private folder
TWINCALL_DIFF void overwrites(unsigned char choice) {
  EDITED;
  make_file(outside(choice), "overwritten");
}

// CHECK-DAG: changes: inconclusive; {{.*}} which is outside its private folder
TWINCALL_DIFF int changes(unsigned char choice, unsigned char how) {
  EDITED;
  const char *path = outside(choice);
  char pattern[] = OUTSIDE "XXXXXX";
  switch (how % 9) {
  case 0:
    return rename(path, "taken");
  case 1:
    make_file("own", "text");
    return rename("own", path);
  case 2:
    return truncate(path, 0);
  case 3:
    return chmod(path, 0);
  case 4:
    return fchmod(open(OUTSIDE "file", O_RDONLY), 0);
  case 5:
    return open(path, O_RDONLY | O_TRUNC);
  case 6:
    return mkdir(path, 0700);
  case 7:
    return rmdir(path);
  default:
    return mkstemp(pattern);
  }
}

// CHECK-DAG: runs_command: inconclusive; {{.*}}system{{.*}}
TWINCALL_DIFF int runs_command(void) {
  EDITED;
  return system("rm '" OUTSIDE "file'");
}

// CHECK-DAG: opens_socket: inconclusive; {{.*}}socket{{.*}}
TWINCALL_DIFF int opens_socket(void) {
  EDITED;
  return socket(AF_UNIX, SOCK_STREAM, 0);
}

// CHECK-DAG: opens_fifo: inconclusive; {{.*}} which is neither a regular file nor a folder
TWINCALL_DIFF int opens_fifo(void) {
  EDITED;
  return open(OUTSIDE "fifo", O_RDONLY);
}

// CHECK-DAG: follows_link: inconclusive; {{.*}} file "/proc" which belongs to the system
TWINCALL_DIFF int follows_link(void) {
  EDITED;
  return access(OUTSIDE "descriptors/3", R_OK);
}

// CHECK-DAG: reads: plausible
TWINCALL_DIFF int reads(bool is_link) {
#ifdef OLD
  return 'c';
#else
  FILE *file = fopen(is_link ? OUTSIDE "link" : OUTSIDE "file", "r");
  int first = fgetc(file);
  fclose(file);
  return first;
#endif
}

// CHECK-DAG: lists: plausible
TWINCALL_DIFF int lists(void) {
#ifdef OLD
  return 7;
#else
  DIR *folder = opendir(OUTSIDE);
  int count = 0;
  while (readdir(folder))
    count++;
  closedir(folder);
  return count;
#endif
}

// CHECK-DAG: uses_descriptor: plausible
TWINCALL_DIFF bool uses_descriptor(unsigned char number) {
  struct stat status;
  int descriptor = 3 + number % 16;
  bool was_closed_above = descriptor <= 5;
  bool is_hidden = OLD_NEW(true, fstat(descriptor, &status) < 0 && write(descriptor, "x", 1) < 0 &&
                                     (was_closed_above || close(descriptor) < 0) && errno == EBADF);
  errno = 0;
  return is_hidden;
}
