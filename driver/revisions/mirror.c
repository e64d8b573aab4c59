#include "revisions/mirror.h"

#include "support/files.h"
#include "support/strings.h"

#include <unistd.h>

static bool link_entries(const char *folder, const char *mirror, GError **error) {
  if (!folder_make(mirror, error))
    return false;
  g_autoptr(GPtrArray) names = folder_names(folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *original = g_build_filename(folder, name, NULL);
    g_autofree char *link = g_build_filename(mirror, name, NULL);
    if (!link_make(link, original, error))
      return false;
  }
  return true;
}

/* Turns a link into a folder of links, so that nothing is ever written through it. */
static bool unfold(const char *path, GError **error) {
  g_autofree char *original = g_file_read_link(path, NULL);
  if (!original)
    return folder_make(path, error);
  unlink(path);
  return link_entries(original, path, error);
}

char *mirror_place(const char *folder, const Workspace *workspace, GError **error) {
  g_autofree char *parent = g_path_get_dirname(folder);
  g_autofree char *parent_mirror = workspace_scratch_path(workspace, "mirror");
  const char *own_name = *path_name(folder) ? path_name(folder) : "root";
  g_autofree char *mirror = g_build_filename(parent_mirror, own_name, NULL);
  if (!link_entries(parent, parent_mirror, error))
    return NULL;
  unlink(mirror);
  return g_steal_pointer(&mirror);
}

char *mirror_make(const char *folder, const Workspace *workspace, GError **error) {
  g_autofree char *mirror = mirror_place(folder, workspace, error);
  return mirror && link_entries(folder, mirror, error) ? g_steal_pointer(&mirror) : NULL;
}

bool mirror_put(const char *mirror, const char *path, const char *target, GError **error) {
  g_auto(GStrv) steps = g_strsplit(path, "/", -1);
  g_autoptr(GString) place = g_string_new(mirror);
  for (char **step = steps; *step; step++) {
    g_string_append_printf(place, "/%s", *step);
    if (step[1] && !unfold(place->str, error))
      return false;
  }
  unlink(place->str);
  return link_make(place->str, target, error);
}
