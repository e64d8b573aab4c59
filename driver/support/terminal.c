#include "support/terminal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LIVE_INTERVAL_US = 100 * 1000, PLAIN_INTERVAL_US = 5 * G_USEC_PER_SEC };

static bool results_go_to_stderr;
static bool has_live_line;
static gint64 last_progress_time;
static char *running_step; /* NULL once anything else has been shown */
static gint64 step_start_time;

static bool is_terminal(FILE *stream) {
  return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool takes_colour(FILE *stream) {
  const char *no_colour = g_getenv("NO_COLOR");
  return is_terminal(stream) && !(no_colour && *no_colour);
}

char *terminal_escape(const char *bytes) {
  GString *text = g_string_new(NULL);
  while (*bytes) {
    gunichar letter = g_utf8_get_char_validated(bytes, -1);
    if (g_unichar_validate(letter) &&
        (letter == '\n' || letter == '\t' || !g_unichar_iscntrl(letter))) {
      g_string_append_unichar(text, letter);
      bytes = g_utf8_next_char(bytes);
    } else {
      g_string_append_printf(text, "\\x%02x", (guchar)*bytes++);
    }
  }
  return g_string_free(text, FALSE);
}

void terminal_move_results_to_stderr(void) {
  results_go_to_stderr = true;
}

void terminal_print(Style style, const char *format, ...) {
  static const char *const codes[] = {
      [STYLE_BOLD] = "1", [STYLE_RED] = "1;31", [STYLE_GREEN] = "1;32", [STYLE_YELLOW] = "1;33"};
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = terminal_escape(raw);
  FILE *stream = results_go_to_stderr ? stderr : stdout;
  progress_clear();
  if (style != STYLE_PLAIN && takes_colour(stream))
    fprintf(stream, "\033[%sm%s\033[0m", codes[style], text);
  else
    fputs(text, stream);
  fflush(stream);
}

void terminal_print_indented(Style style, const char *indent, const char *lines) {
  g_auto(GStrv) parts = g_strsplit(lines, "\n", -1);
  for (char **line = parts; *line && (**line || line[1]); line++)
    terminal_print(style, "%s%s\n", **line ? indent : "", *line);
}

/* The text is cut to the window's width, since "\r" cannot overwrite a line that wrapped. */
static void show_live_line(const char *text) {
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  glong width = window.ws_col ? window.ws_col - 1 : 79;
  g_autofree char *fitting = g_utf8_substring(text, 0, MIN(width, g_utf8_strlen(text, -1)));
  fprintf(stderr, "\r%s\033[K", fitting);
  has_live_line = true;
}

static void show_progress(const char *raw) {
  g_autofree char *text = terminal_escape(raw);
  if (is_terminal(stderr))
    show_live_line(text);
  else
    fprintf(stderr, "twincall: %s\n", text);
  last_progress_time = g_get_monotonic_time();
}

static bool is_update_due(void) {
  gint64 interval = is_terminal(stderr) ? LIVE_INTERVAL_US : PLAIN_INTERVAL_US;
  return g_get_monotonic_time() - last_progress_time >= interval;
}

void progress_step(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_free(running_step);
  running_step = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  step_start_time = g_get_monotonic_time();
  show_progress(running_step);
}

void progress_update(const char *format, ...) {
  g_clear_pointer(&running_step, g_free);
  if (!is_update_due())
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  show_progress(text);
}

void progress_continue(void) {
  gint64 seconds = (g_get_monotonic_time() - step_start_time) / G_USEC_PER_SEC;
  if (!running_step || seconds == 0 || !is_update_due())
    return;
  g_autofree char *text = g_strdup_printf("%s, %ld s", running_step, seconds);
  show_progress(text);
}

void progress_clear(void) {
  g_clear_pointer(&running_step, g_free);
  if (has_live_line)
    fputs("\r\033[K", stderr);
  has_live_line = false;
}

const char *plural(long long count) {
  return count == 1 ? "" : "s";
}
