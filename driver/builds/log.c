#include "builds/log.h"

#include "support/files.h"
#include "support/strings.h"

#include <stdio.h>

char *log_folder(const char *wrappers) {
  return g_build_filename(wrappers, "log", NULL);
}

bool log_begin(const char *wrappers, GError **error) {
  g_autofree char *folder = log_folder(wrappers);
  folder_trim(folder, 0, 0);
  return folder_make(folder, error);
}

char *log_write(const char *wrappers, const GPtrArray *command, GError **error) {
  g_autoptr(GPtrArray) entry = strings_new();
  g_ptr_array_add(entry, g_get_current_dir());
  strings_extend(entry, command);
  g_autofree char *name = strings_digest(entry);
  g_autofree char *path = g_build_filename(wrappers, "log", name, NULL);
  g_autoptr(GString) bytes = strings_pack(entry);
  return file_write(path, bytes->str, bytes->len, error) ? g_steal_pointer(&name) : NULL;
}

GPtrArray *log_read_entry(const char *wrappers, const char *name) {
  g_autofree char *path = g_build_filename(wrappers, "log", name, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  return file_is_plain(path) && g_file_get_contents(path, &bytes, &size, NULL) && size > 0
             ? strings_unpack(bytes, size)
             : NULL;
}

GPtrArray *log_read(const char *wrappers) {
  GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autofree char *folder = log_folder(wrappers);
  g_autoptr(GPtrArray) names = folder_names(folder);
  FOR_EACH (const char *, name, names) {
    GPtrArray *entry = log_read_entry(wrappers, name);
    if (entry)
      g_ptr_array_add(entries, entry);
  }
  return entries;
}
