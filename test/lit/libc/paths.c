// RUN: %twin %opt -D_FILE_OFFSET_BITS=64 %s -o %t && %outcomes %t | %expect

// What counts is the state in which a call leaves the file system. The old side changes nothing.
#include "Inputs/sides.h"
#include <dirent.h>
#include <sys/file.h>

// CHECK-DAG: saves_atomically: plausible
TWINCALL_DIFF static void saves_atomically(const char *text) {
  OLD_NEW(make_file("settings", text), (make_file("draft", text), rename("draft", "settings")));
}

// CHECK-DAG: saves_elsewhere: diverged; output file "first"; output file "second"
TWINCALL_DIFF static void saves_elsewhere(void) {
  make_file(OLD_NEW("first", "second"), "text");
}

// CHECK-DAG: removes_alike: plausible
TWINCALL_DIFF static int removes_alike(const char *path) {
  return OLD_NEW(access(path, F_OK) == 0 ? unlink(path) : -1, remove(path)) == 0 ? 0 : errno;
}

// CHECK-DAG: stops_removing: diverged; output file "settings"
TWINCALL_DIFF static void stops_removing(void) {
  OLD_NEW(unlink("settings"), (void)0);
}

// CHECK-DAG: loosens_permissions: diverged; output mode of file "secret"
TWINCALL_DIFF static void loosens_permissions(void) {
  close(creat("secret", OLD_NEW(0600, 0644)));
}

// CHECK-DAG: same_permissions: plausible
TWINCALL_DIFF static void same_permissions(void) {
  mkdir("folder", OLD_NEW(0777, 0755));
  OLD_NEW(close(creat("folder/public", 0644)), fclose(fopen("folder/public", "w")));
}

// CHECK-DAG: cuts_shorter: diverged; output file "settings"
TWINCALL_DIFF static void cuts_shorter(void) {
  truncate("settings", OLD_NEW(3, 2));
}

// CHECK-DAG: uses_scratch_file: plausible
TWINCALL_DIFF static int uses_scratch_file(int number) {
#ifdef OLD
  FILE *file = tmpfile();
  fprintf(file, "%d", number);
  rewind(file);
  int first = getc(file);
  fclose(file);
  return first;
#else
  char digits[16];
  sprintf(digits, "%d", number);
  return *digits;
#endif
}

// CHECK-DAG: makes_temporary: plausible
TWINCALL_DIFF static int makes_temporary(char *pattern) {
  int descriptor = mkstemp(pattern);
  OLD_NEW(write(descriptor, "ab", 2), dprintf(descriptor, "ab"));
  return descriptor;
}

// CHECK-DAG: keeps_lock: diverged; output operations on {{.*}}
TWINCALL_DIFF static void keeps_lock(int descriptor) {
  flock(descriptor, LOCK_EX);
  OLD_NEW(flock(descriptor, LOCK_UN), (void)0);
}

// CHECK-DAG: locks_range: plausible
TWINCALL_DIFF static int locks_range(int descriptor) {
  struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
  return fcntl(descriptor, OLD_NEW(F_SETLKW, F_SETLK), &lock) + fcntl(descriptor, F_GETFD) +
         isatty(descriptor) + fsync(descriptor);
}

// CHECK-DAG: follows_link: plausible
TWINCALL_DIFF static long follows_link(const char *path, char *target) {
  EDITED;
  struct stat status;
  lstat(path, &status);
  free(realpath(path, NULL));
  return *target + status.st_size + readlink(path, target, 15);
}

// CHECK-DAG: lists: plausible
TWINCALL_DIFF static long lists(const char *path) {
  DIR *folder = opendir(path);
  if (!folder)
    return -errno;
  long letters = 0;
  for (struct dirent *entry; (entry = readdir(folder));)
    letters += OLD_NEW(strchr(entry->d_name, 0) - entry->d_name, (long)strlen(entry->d_name));
  closedir(folder);
  return letters;
}

// CHECK-DAG: keeps_listing: diverged; output descriptors of file "folder"
TWINCALL_DIFF static void keeps_listing(void) {
  DIR *folder = opendir("folder");
  OLD_NEW(closedir(folder), (void)folder);
}

// CHECK-DAG: starts_at_folder: plausible
TWINCALL_DIFF static void starts_at_folder(void) {
  int folder = open("folder", O_RDONLY);
  close(OLD_NEW(creat("folder/made", 0600), openat(folder, "made", O_WRONLY | O_CREAT, 0600)));
  close(folder);
}

// CHECK-DAG: removes_other: diverged; output file "{{.*}}/folder/made"
TWINCALL_DIFF static void removes_other(int folder) {
  unlinkat(folder, OLD_NEW("none", "made"), 0);
}

// CHECK-DAG: dates_otherwise: diverged; output operations on {{.*}}
TWINCALL_DIFF static void dates_otherwise(int descriptor) {
  futimens(descriptor, (struct timespec[]){{1, 0}, {OLD_NEW(2, 3), 0}});
}

int main(void) {
  umask(022);
  saves_atomically("one");
  saves_atomically("three");
  saves_elsewhere();
  printf("%d\n", removes_alike("second"));
  printf("%d\n", removes_alike("second"));
  stops_removing();
  loosens_permissions();
  same_permissions();
  printf("%ld %ld\n", lists("folder"), lists("missing"));
  keeps_listing();
  starts_at_folder();
  removes_other(open("folder", O_RDONLY));
  cuts_shorter();
  printf("%d\n", uses_scratch_file(42));
  char pattern[] = "tempXXXXXX", target[16] = "";
  int descriptor = makes_temporary(pattern);
  rename(pattern, "was-temporary");
  keeps_lock(descriptor);
  dates_otherwise(descriptor);
  printf("%d\n", locks_range(descriptor));
  symlink("settings", "link");
  printf("%ld\n", follows_link("link", target));
}
