/* Conversions of calendar time. They are pure, but for where they put the result. */
#include "apart.h"
#include "support/text.h"

#include <stdatomic.h>

enum { DATE_SIZE = 26, LONGEST_DATE = 128, LONGEST_FIELD = 4096 };

/* Leaves the padding of the program's struct alone. */
static void deliver_fields(struct tm *to, const struct tm *from) {
  tc_deliver(to, from, offsetof(struct tm, tm_isdst) + sizeof from->tm_isdst);
  tc_deliver(&to->tm_gmtoff, &from->tm_gmtoff, sizeof *from - offsetof(struct tm, tm_gmtoff));
}

/* libc loads it at the first conversion, and changes errno then, which only the live side sees. */
static void use_time_zone(bool is_local) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int error = errno;
  pthread_once(&once, tzset);
  errno = error;
  if (timezone == 0 && !daylight)
    tc_note_idle_lookup("the time zone", is_local ? "$TZ" : "UTC");
}

static struct tm *split(struct tm *(*function)(const time_t *, struct tm *), const time_t *time,
                        struct tm *result) {
  struct tm fields;
  tc_will_read(time, sizeof *time);
  use_time_zone(function == localtime_r);
  if (!function(time, &fields))
    return NULL;
  deliver_fields(result, &fields);
  return result;
}

struct tm *tc_model_gmtime_r(const time_t *time, struct tm *result) {
  return split(gmtime_r, time, result);
}

struct tm *tc_model_localtime_r(const time_t *time, struct tm *result) {
  return split(localtime_r, time, result);
}

static time_t join(time_t (*function)(struct tm *), struct tm *fields) {
  tc_will_read(fields, sizeof *fields);
  use_time_zone(function == mktime);
  struct tm normal = *fields;
  time_t time = function(&normal);
  deliver_fields(fields, &normal);
  return time;
}

time_t tc_model_mktime(struct tm *fields) {
  return join(mktime, fields);
}

time_t tc_model_timegm(struct tm *fields) {
  return join(timegm, fields);
}

char *tc_model_asctime_r(const struct tm *fields, char *result) {
  char date[DATE_SIZE];
  tc_will_read(fields, sizeof *fields);
  if (!asctime_r(fields, date))
    return NULL;
  tc_deliver(result, date, strlen(date) + 1);
  return result;
}

char *tc_model_ctime_r(const time_t *time, char *result) {
  struct tm fields;
  tc_will_read(time, sizeof *time);
  use_time_zone(true);
  return localtime_r(time, &fields) ? tc_model_asctime_r(&fields, result) : NULL;
}

size_t tc_model_strftime(char *to, size_t size, const char *format, const struct tm *fields) {
  size_t (*real)(char *, size_t, const char *, const struct tm *) = strftime;
  size_t room = tc_smaller(size, tc_product(tc_string_length(format) + 1, LONGEST_FIELD));
  tc_will_read(fields, sizeof *fields);
  char *text = room > 0 ? tc_workspace(room) : NULL;
  if (!text)
    return real(to, size, format, fields);
  /* A text that does not fit is left unfinished, and the filler shows how far it got. */
  memset(text, -1, room);
  size_t length = real(text, room, format, fields);
  if (length == 0 && room < size && text[0] != '\0') {
    tc_give_up("calls strftime with a very wide field");
    return real(to, size, format, fields);
  }
  const char *filler = length > 0 ? text + length + 1 : memchr(text, -1, room);
  tc_deliver(to, text, filler ? (size_t)(filler - text) : room);
  return length;
}

char *tc_model_strptime(const char *text, const char *format, struct tm *fields) {
  tc_will_read_string(text, SIZE_MAX);
  tc_will_read_string(format, SIZE_MAX);
  tc_will_read(fields, sizeof *fields);
  struct tm parsed = *fields;
  char *end = strptime(text, format, &parsed);
  deliver_fields(fields, &parsed);
  return end;
}

/* One of the two buffers in libc for results. A side that leaves it alone, as by moving to the _r
 * form, is no different; two sides that fill it must agree, since the caller may be given it. */
struct result_buffer {
  const char *name;
  _Atomic(void *) address; /* known once the live side has called the real function */
  size_t size;
};

static struct result_buffer fields_buffer = {.name = "the result of gmtime() or localtime()",
                                             .size = sizeof(struct tm)};
static struct result_buffer date_buffer = {.name = "the result of asctime() or ctime()",
                                           .size = DATE_SIZE};

struct buffer_use {
  const struct result_buffer *buffer;
  char shown[TC_RUN_COUNT][LONGEST_DATE];
  uint64_t hash_sum[TC_RUN_COUNT]; /* of all results, so in any order */
  _Alignas(struct tm) char stand_in[LONGEST_DATE];
};

static void rewind_buffer_use(void *entry) {
  struct buffer_use *use = entry;
  use->shown[TC_LAST_REPLAY][0] = '\0';
  use->hash_sum[TC_LAST_REPLAY] = 0;
}

static void compare_buffer_use(void *entry, const struct tc_comparison *comparison) {
  const struct buffer_use *use = entry;
  const char *old = use->shown[TC_LAST_REPLAY];
  const char *new = use->shown[TC_LIVE_RUN];
  if (*old && *new && strcmp(old, new) != 0)
    tc_report_state(comparison, use->buffer->name, old, new);
}

static const struct tc_entry_kind buffer_use_kind = {
    .size = sizeof(struct buffer_use), .rewind = rewind_buffer_use, .compare = compare_buffer_use};

static struct buffer_use *use_of(const struct result_buffer *buffer) {
  return tc_entry(&buffer_use_kind, buffer->name, strlen(buffer->name));
}

/* The same results in another order differ only if the caller is given the buffer, and whether it
 * is cannot be seen from here. */
static void note_result(struct buffer_use *use, const char *shown) {
  snprintf(use->shown[tc_this_run()], LONGEST_DATE, "%s", shown);
  use->hash_sum[tc_this_run()] += tc_hash(1, shown, strlen(shown));
  const char *live = use->shown[TC_LIVE_RUN];
  if (tc_replaying() && use->hash_sum[TC_LAST_REPLAY] == use->hash_sum[TC_LIVE_RUN] && *live &&
      strcmp(shown, live) != 0)
    tc_give_up("fills the buffer for %s in another order", use->buffer->name);
}

/* Puts a result where the real function has put it before, and returns that place. */
static void *fill_buffer(struct result_buffer *buffer, const void *result, const char *shown) {
  if (tc_replaying_apart()) /* compared if the program keeps or returns it */
    return memcpy(tc_result_buffer(buffer, buffer->size), result, buffer->size);
  struct buffer_use *use = use_of(buffer);
  void *address = buffer->address;
  if (use) {
    use->buffer = buffer;
    note_result(use, shown);
    address = address ? address : use->stand_in;
  }
  tc_ignore_range(address, buffer->size);
  tc_deliver(address, result, buffer->size);
  return address;
}

static struct tm *fill_fields_buffer(const struct tm *fields) {
  if (!fields_buffer.address && !tc_replaying())
    fields_buffer.address = gmtime(&(time_t){0});
  char shown[LONGEST_DATE];
  strftime(shown, sizeof shown, "%F %T %z", fields);
  return fill_buffer(&fields_buffer, fields, shown);
}

struct tm *tc_model_gmtime(const time_t *time) {
  struct tm fields = {0};
  tc_will_read(time, sizeof *time);
  use_time_zone(false);
  return gmtime_r(time, &fields) ? fill_fields_buffer(&fields) : NULL;
}

struct tm *tc_model_localtime(const time_t *time) {
  struct tm fields = {0};
  tc_will_read(time, sizeof *time);
  tzset(); /* which localtime_r may skip */
  use_time_zone(true);
  return localtime_r(time, &fields) ? fill_fields_buffer(&fields) : NULL;
}

char *tc_model_asctime(const struct tm *fields) {
  char date[DATE_SIZE] = "";
  int saved_errno = errno;
  tc_will_read(fields, sizeof *fields);
  if (!asctime_r(fields, date)) {
    errno = saved_errno;
    tc_give_up("calls asctime or ctime with a date that is out of range");
    return asctime(fields);
  }
  if (!date_buffer.address && !tc_replaying())
    date_buffer.address = asctime(fields);
  char shown[LONGEST_DATE];
  struct tc_text text = tc_text_in(shown, sizeof shown);
  tc_print_quoted(&text, date, strlen(date));
  return fill_buffer(&date_buffer, date, shown);
}

char *tc_model_ctime(const time_t *time) {
  const struct tm *fields = tc_model_localtime(time);
  struct buffer_use *use = use_of(&fields_buffer);
  if (use)
    use->shown[tc_this_run()][0] = '\0'; /* the date says it all */
  return fields ? tc_model_asctime(fields) : NULL;
}
