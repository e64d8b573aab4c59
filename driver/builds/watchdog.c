#include "builds/watchdog.h"

#include "support/files.h"
#include "support/strings.h"

#include <signal.h>

/* Called once a second. `ages` maps process ids to the seconds for which each has been seen. Kills
 * those that are over the limit, and returns the new table. */
static GHashTable *look_at_programs(Watchdog *watchdog, GHashTable *ages) {
  GHashTable *now = g_hash_table_new(NULL, NULL);
  g_autofree char *folder = path_resolve(watchdog->folder, NULL);
  g_autoptr(GPtrArray) names = folder_names("/proc");
  FOR_EACH (const char *, name, names) {
    const pid_t id = (pid_t)g_ascii_strtoll(name, NULL, 10);
    g_autofree char *link = g_build_filename("/proc", name, "exe", NULL);
    g_autofree char *program = id > 0 ? g_file_read_link(link, NULL) : NULL;
    if (!program || !path_below(folder, program))
      continue;
    const int age = GPOINTER_TO_INT(g_hash_table_lookup(ages, GINT_TO_POINTER(id))) + 1;
    g_hash_table_insert(now, GINT_TO_POINTER(id), GINT_TO_POINTER(age));
    if (age > watchdog->seconds_for_each)
      watchdog->has_stopped_program |= kill(id, SIGKILL) == 0;
  }
  return now;
}

bool watchdog_wait(Watchdog *watchdog, Process *build, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GHashTable) ages = g_hash_table_new(NULL, NULL);
  while (process_wait_a_while(build, 1, error)) {
    if (process_has_ended(build))
      return true;
    if (g_timer_elapsed(timer, NULL) > watchdog->seconds_in_all)
      return process_wait_at_most(build, 0, &watchdog->has_stopped_build, error);
    g_autoptr(GHashTable) earlier = ages;
    ages = look_at_programs(watchdog, earlier);
  }
  return false;
}
