#include "subject/configuration.h"

#include "support/strings.h"

Configuration *configuration_new(const char *name) {
  Configuration *configuration = g_new(Configuration, 1);
  *configuration = (Configuration){g_strdup(name), NULL, strings_new(), strings_new()};
  return configuration;
}

void configuration_free(Configuration *configuration) {
  g_free(configuration->name);
  g_ptr_array_unref(configuration->flags);
  g_ptr_array_unref(configuration->forced);
  g_free(configuration);
}

char *configuration_finding_id(const Configuration *configuration, const char *workers_id) {
  enum { ID_DIGITS = 8 };
  if (!configuration)
    return g_strdup(workers_id);
  g_autoptr(GPtrArray) parts = strings_of(WORDS(workers_id, configuration->name));
  g_autofree char *digest = strings_digest(parts);
  return g_strndup(digest, ID_DIGITS);
}
