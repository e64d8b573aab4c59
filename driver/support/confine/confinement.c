#include "support/confine/confinement.h"

#include "support/confine/filter.h"
#include "support/confine/surroundings.h"
#include "support/files.h"
#include "support/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Landlock's rights. The last two are newer than the headers that we build with. */
enum {
  READING = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
  FIRST_RIGHTS = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
  MAKING_DEVICES = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK,
  MOVING = 1 << 13,
  TRUNCATING = 1 << 14,
  RIGHTS_OF_FILES = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                    LANDLOCK_ACCESS_FS_WRITE_FILE | TRUNCATING,
};

struct Confinement {
  int ruleset; /* -1 if the kernel gives none */
  guint64 rights;
  GHashTable *readable;
  GPtrArray *writable;
  char **environment;
};

static guint64 rights_that_kernel_knows(void) {
  long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  return FIRST_RIGHTS | (version >= 2 ? MOVING : 0) | (version >= 3 ? TRUNCATING : 0);
}

static int ruleset_new(guint64 rights) {
  struct landlock_ruleset_attr handled = {.handled_access_fs = rights};
  return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

static void allow(const Confinement *confinement, const char *path, guint64 rights) {
  struct landlock_path_beneath_attr rule = {.allowed_access = rights & confinement->rights,
                                            .parent_fd = open(path, O_PATH | O_CLOEXEC)};
  struct stat status;
  if (rule.parent_fd < 0)
    return;
  if (fstat(rule.parent_fd, &status) != 0 || !S_ISDIR(status.st_mode))
    rule.allowed_access &= RIGHTS_OF_FILES;
  syscall(SYS_landlock_add_rule, confinement->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  close(rule.parent_fd);
}

void confinement_allow_reading(Confinement *confinement, const char *path) {
  if (g_hash_table_contains(confinement->readable, path) || access(path, F_OK) != 0)
    return;
  string_set_add(confinement->readable, path);
  allow(confinement, path, READING);
}

void confinement_allow_writing(Confinement *confinement, const char *path) {
  g_ptr_array_add(confinement->writable, path_resolve(path, NULL));
  allow(confinement, path, ~(guint64)MAKING_DEVICES);
}

/* Symbolic links in the root are skipped, or a patch could make any folder readable by adding
 * one. */
void confinement_allow_tree(Confinement *confinement, const char *root) {
  g_autoptr(GPtrArray) names = folder_names(root);
  allow(confinement, root, LANDLOCK_ACCESS_FS_READ_DIR);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    if (!g_str_equal(name, ".git") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
      confinement_allow_reading(confinement, path);
  }
}

Confinement *confinement_new(char *const *handed_over) {
  Confinement *confinement = g_new(Confinement, 1);
  *confinement = (Confinement){.rights = rights_that_kernel_knows(),
                               .readable = string_set_new(),
                               .writable = strings_new(),
                               .environment = surroundings_environment(handed_over)};
  confinement->ruleset = ruleset_new(confinement->rights);
  g_autoptr(GPtrArray) paths = surroundings_readable(confinement->environment);
  FOR_EACH (const char *, path, paths)
    confinement_allow_reading(confinement, path);
  for (const char *const *sink = WORDS("/dev/null", "/dev/zero", "/dev/full"); *sink; sink++)
    allow(confinement, *sink, RIGHTS_OF_FILES);
  return confinement;
}

void confinement_free(Confinement *confinement) {
  if (confinement->ruleset >= 0)
    close(confinement->ruleset);
  g_hash_table_unref(confinement->readable);
  g_ptr_array_unref(confinement->writable);
  g_strfreev(confinement->environment);
  g_free(confinement);
}

bool confinement_may_write(const Confinement *confinement, const char *real_path) {
  FOR_EACH (const char *, folder, confinement->writable)
    if (path_below(folder, real_path))
      return true;
  return false;
}

char **confinement_environment(const Confinement *confinement) {
  return g_strdupv(confinement->environment);
}

/* Root's capabilities would let it read the environment of other processes. It keeps the two that
 * let it read a checkout of another user's, which Landlock still limits. */
static bool drop_capabilities(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
  if (syscall(SYS_capget, &header, sets) != 0)
    return false;
  __u32 kept =
      sets[0].effective & (CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_DAC_READ_SEARCH));
  sets[0] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
  sets[1] = (struct __user_cap_data_struct){0};
  return syscall(SYS_capset, &header, sets) == 0;
}

static int enter(int ruleset) {
  bool is_restricted = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && drop_capabilities() &&
                       syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
  return is_restricted ? filter_install() : -1;
}

int confinement_enter(const Confinement *confinement) {
  return enter(confinement->ruleset);
}

/* Tries confinement in a forked child, since a container may refuse any of the steps. */
static char *find_obstacle(void) {
  int ruleset = ruleset_new(FIRST_RIGHTS);
  if (ruleset < 0)
    return g_strdup_printf("Landlock is not available (%s)", g_strerror(errno));
  pid_t trial = filter_prepare() ? fork() : -1;
  if (trial == 0)
    _exit(enter(ruleset) < 0 ? errno : 0);
  close(ruleset);
  int status = 0;
  if (trial > 0 && waitpid(trial, &status, 0) == trial && status == 0)
    return NULL;
  return g_strdup_printf("a seccomp filter cannot be installed (%s)",
                         g_strerror(status ? WEXITSTATUS(status) : errno));
}

const char *confinement_obstacle(void) {
  static bool is_known;
  static char *obstacle;
  if (!is_known)
    obstacle = find_obstacle();
  is_known = true;
  return obstacle;
}
