/* The private folder of a side that runs apart, which exists only in its record. Paths are followed
 * here, one component at a time, so the system never sees one that could lead somewhere else. */
#include "libc/apart.h"
#include "libc/given.h"

#include <limits.h>

enum { DEEPEST_LINK = 12, FOLDER_PERMISSIONS = 0755 };

struct walk {
  const char *function;
  int link_depth;
};

static struct tc_name *walk_from(struct tc_name *start, const char *path, struct walk walk);

static struct tc_name *system_root(const char *function) {
  bool is_new;
  struct tc_name *root = tc_find_name("/", &is_new);
  if (is_new) {
    root->parent = root;
    root->is_outside = true;
    tc_look_outside(root, function);
  }
  return root;
}

static struct tc_name *own_folder(void) {
  bool is_new;
  struct tc_name *folder = tc_find_name(".", &is_new);
  if (is_new) {
    struct tc_file *file = tc_new_file();
    tc_make_up_status(file, S_IFDIR | FOLDER_PERMISSIONS, 1);
    file->path = folder->path;
    file->is_fixed = true;
    tc_bind_from_start(folder, file, false);
  }
  return folder;
}

static bool is_own_folder(const struct tc_name *name) {
  return !name->parent && !name->is_blocked;
}

/* Stands for a path that fails before its last component, and so can be neither found nor made. */
static struct tc_name *blocked(const char *path, int error, bool is_outside) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct tc_name)};
  size_t length = strlen(path);
  struct tc_name *name = tc_entry(&kind, path, length);
  if (!name->path)
    name->path = memcpy(tc_scratch(length + 1), path, length);
  name->absence = error;
  name->is_blocked = true;
  name->ending = TC_ENDS_IN_NAME;
  name->is_outside = is_outside;
  return name;
}

struct tc_name *tc_blocked_name(const char *path, int error) {
  return blocked(path, error, false);
}

static struct tc_name *followed(struct tc_name *name) {
  return name->target ? name->target : name;
}

static void follow_link(struct tc_name *name, const char *text, struct walk walk) {
  if (++walk.link_depth > DEEPEST_LINK)
    tc_refuse_name(name, walk.function, "which is one of too many links");
  name->target = followed(walk_from(name->parent, text, walk));
  struct tc_file *file = tc_name_state(name->target)->file;
  if (!file || !name->target->is_outside)
    tc_refuse_name(name, walk.function, "which is a dangling link");
  tc_bind_from_start(name, file, true);
}

static struct tc_name *child_of(struct tc_name *parent, const char *part, int length,
                                struct walk walk) {
  char path[PATH_MAX - sizeof TC_FOLDER];
  const char *prefix = is_own_folder(parent) ? "" : parent->path;
  const char *slash = is_own_folder(parent) || parent->parent == parent ? "" : "/";
  if (strlen(prefix) + 1 + (size_t)length >= sizeof path)
    tc_refuse_name(parent, walk.function, "for a path that is too deep");
  *(char *)mempcpy(stpcpy(stpcpy(path, prefix), slash), part, (size_t)length) = '\0';
  if (tc_is_text(path, TC_FOLDER))
    return own_folder();
  bool is_new;
  struct tc_name *name = tc_find_name(path, &is_new);
  if (!is_new)
    return name;
  name->parent = parent;
  name->next_sibling = parent->first_child;
  parent->first_child = name;
  name->is_outside = parent->is_outside;
  const char *link = name->is_outside ? tc_look_outside(name, walk.function) : NULL;
  if (link)
    follow_link(name, link, walk);
  else if (!name->is_outside)
    tc_look_for_lent_file(name, walk.function);
  return name;
}

static bool is_dots(const char *part, size_t length) {
  return length <= 2 && part[0] == '.' && part[length - 1] == '.';
}

static struct tc_name *step(struct tc_name *from, const char *part, size_t length,
                            struct walk walk) {
  if (!is_dots(part, length))
    return child_of(from, part, (int)length, walk);
  if (length == 1)
    return from;
  return is_own_folder(from) ? system_root(walk.function) : from->parent;
}

/* Outside, the system judges permissions when it is asked about the next component. */
static int passage_error(struct tc_name *name) {
  struct tc_file *file = tc_name_state(name)->file;
  if (!file)
    return name->absence;
  mode_t mode = tc_contents(file)->mode;
  if (!S_ISDIR(mode))
    return ENOTDIR;
  return name->is_outside || (mode & S_IXUSR) ? 0 : EACCES;
}

static struct tc_name *walk_from(struct tc_name *start, const char *path, struct walk walk) {
  struct tc_name *name = *path == '/' ? system_root(walk.function) : start;
  enum tc_ending_of_path ending = TC_ENDS_IN_NAME;
  for (const char *part = path + strspn(path, "/"); *part; part += strspn(part, "/")) {
    size_t length = strcspn(part, "/");
    name = followed(name);
    int error = passage_error(name);
    if (error || length > NAME_MAX)
      return blocked(path, error ? error : ENAMETOOLONG, name->is_outside);
    name = step(name, part, length, walk);
    ending = part[length] ? TC_ENDS_IN_SLASH : TC_ENDS_IN_NAME;
    ending = is_dots(part, length) ? TC_ENDS_IN_DOT : ending;
    part += length;
  }
  if (ending == TC_ENDS_IN_SLASH) {
    name = followed(name);
    if (passage_error(name) == ENOTDIR)
      name = blocked(path, ENOTDIR, name->is_outside);
  }
  name->ending = ending;
  return name;
}

struct tc_name *tc_resolve(const char *path, const char *function) {
  if (!path)
    return blocked("(null)", EFAULT, false);
  size_t length = tc_string_length(path);
  if (length == 0 || length >= PATH_MAX)
    return blocked(path, length == 0 ? ENOENT : ENAMETOOLONG, false);
  /* That is how the root of the project is spelt in what its build defines. */
  const char *in_project = tc_after_prefix(path, "/proc/self/cwd/");
  if (in_project && tc_has_lent_files())
    path = in_project;
  int saved_errno = errno;
  struct tc_name *name = walk_from(own_folder(), path, (struct walk){.function = function});
  errno = saved_errno;
  return name;
}

void tc_will_change_name(const struct tc_name *name, const char *function) {
  if (name && name->is_outside)
    tc_refuse_name(name, function, "which is outside its private folder");
}

void tc_will_change_file(const struct tc_file *file, const char *function) {
  if (file && file->is_fixed)
    tc_give_up("calls %s on %s which is outside its private folder", function,
               tc_file_label(file).path);
}

bool tc_is_empty_folder(struct tc_name *name) {
  for (struct tc_name *child = name->first_child; child; child = child->next_sibling)
    if (tc_name_state(child)->file)
      return false;
  return true;
}

int tc_absolute_path(struct tc_name *name, char *to) {
  name = followed(name);
  if (!tc_name_state(name)->file)
    return name->absence;
  if (is_own_folder(name))
    stpcpy(to, TC_FOLDER);
  else
    stpcpy(stpcpy(to, name->is_outside ? "" : TC_FOLDER "/"), name->path);
  return 0;
}
