/* Numbers and network addresses as text, and the mathematical functions that have a second result.
 */
#include "models.h"

/* With another base glibc stores no end, but ASan's interceptor stores a wild one. */
static bool is_base(int base) {
  enum { HIGHEST_BASE = 36 };
  return base == 0 || (base > 1 && base <= HIGHEST_BASE);
}

/* ASan does not intercept strtoull, so it can measure what the others will read. */
static void will_read_integer(const char *text, int base) {
  if (!tc_checks_reads())
    return;
  int saved_errno = errno;
  char *end = (char *)text;
  (void)strtoull(text, &end, base);
  errno = saved_errno;
  tc_will_read(text, (size_t)(end - text) + 1);
}

#define CONVERTS_INTEGER(type, name)                                                               \
  type tc_model_##name(const char *text) {                                                         \
    will_read_integer(text, 10);                                                                   \
    return name(text);                                                                             \
  }

CONVERTS_INTEGER(int, atoi)
CONVERTS_INTEGER(long, atol)
CONVERTS_INTEGER(long long, atoll)

double tc_model_atof(const char *text) {
  return tc_model_strtod(text, NULL);
}

/* The label keeps newer headers from redirecting the call to its C23 form. */
#define PARSES_INTEGER(type, name)                                                                 \
  type real_##name(const char *text, char **end, int base) __asm__(#name) __attribute__((weak));   \
  type tc_model_##name(const char *text, char **end, int base) {                                   \
    if (!is_base(base))                                                                            \
      return real_##name(text, NULL, base);                                                        \
    will_read_integer(text, base);                                                                 \
    if (end)                                                                                       \
      tc_will_write(end, sizeof *end);                                                             \
    return real_##name(text, end, base);                                                           \
  }

PARSES_INTEGER(long, strtol)
PARSES_INTEGER(long long, strtoll)
PARSES_INTEGER(intmax_t, strtoimax)
PARSES_INTEGER(unsigned long, strtoul)
PARSES_INTEGER(unsigned long long, strtoull)
PARSES_INTEGER(uintmax_t, strtoumax)
PARSES_INTEGER(long, __isoc23_strtol)
PARSES_INTEGER(unsigned long, __isoc23_strtoul)

/* ASan intercepts none of the parsers below, so their reads can be checked afterwards. */
static void finish_parsing(const void *text, const void *stop, void *end) {
  tc_will_read(text, (size_t)((const char *)stop - (const char *)text) + 1);
  if (end)
    tc_deliver(end, &stop, sizeof stop);
}

#define PARSES_REAL(type, name, character)                                                         \
  type tc_model_##name(const character *text, character **end) {                                   \
    character *stop;                                                                               \
    type value = name(text, &stop);                                                                \
    finish_parsing(text, stop, end);                                                               \
    return value;                                                                                  \
  }

PARSES_REAL(float, strtof, char)
PARSES_REAL(double, strtod, char)
PARSES_REAL(long double, strtold, char)
PARSES_REAL(double, wcstod, wchar_t)

#define PARSES_IN_LOCALE(type, name)                                                               \
  type tc_model_##name(const char *text, char **end, locale_t locale) {                            \
    char *stop;                                                                                    \
    type value = name(text, &stop, locale);                                                        \
    finish_parsing(text, stop, end);                                                               \
    return value;                                                                                  \
  }

PARSES_IN_LOCALE(float, strtof_l)
PARSES_IN_LOCALE(double, strtod_l)
PARSES_IN_LOCALE(long double, strtold_l)

#define PARSES_WIDE_INTEGER(type, name)                                                            \
  type real_##name(const wchar_t *text, wchar_t **end, int base) __asm__(#name)                    \
      __attribute__((weak));                                                                       \
  type tc_model_##name(const wchar_t *text, wchar_t **end, int base) {                             \
    if (!is_base(base))                                                                            \
      return real_##name(text, NULL, base);                                                        \
    wchar_t *stop;                                                                                 \
    type value = real_##name(text, &stop, base);                                                   \
    finish_parsing(text, stop, end);                                                               \
    return value;                                                                                  \
  }

PARSES_WIDE_INTEGER(long, wcstol)
PARSES_WIDE_INTEGER(unsigned long, wcstoul)
PARSES_WIDE_INTEGER(long, __isoc23_wcstol)
PARSES_WIDE_INTEGER(unsigned long, __isoc23_wcstoul)

in_addr_t tc_model_inet_addr(const char *text) {
  tc_will_read_string(text, SIZE_MAX);
  return inet_addr(text);
}

int tc_model_inet_aton(const char *text, struct in_addr *result) {
  struct in_addr address;
  tc_will_read_string(text, SIZE_MAX);
  int is_valid = inet_aton(text, &address);
  if (is_valid && result)
    tc_deliver(result, &address, sizeof address);
  return is_valid;
}

static size_t address_size(int family) {
  return family == AF_INET6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
}

int tc_model_inet_pton(int family, const char *text, void *result) {
  struct in6_addr address;
  tc_will_read_string(text, SIZE_MAX);
  int outcome = inet_pton(family, text, &address);
  if (outcome == 1)
    tc_deliver(result, &address, address_size(family));
  return outcome;
}

const char *tc_model_inet_ntop(int family, const void *address, char *to, socklen_t size) {
  char text[INET6_ADDRSTRLEN];
  tc_will_read(address, address_size(family));
  if (!inet_ntop(family, address, text, (socklen_t)tc_smaller(size, sizeof text)))
    return NULL;
  tc_deliver(to, text, strlen(text) + 1);
  return to;
}

/* A long double fills 10 of its 16 bytes. The sign that lgamma leaves in signgam is a by-product,
 * which lgamma_r spares the program. */
#define DEFINE_MATH(type, suffix, stored_size)                                                     \
  type tc_model_frexp##suffix(type x, int *exponent) {                                             \
    tc_will_write(exponent, sizeof *exponent);                                                     \
    return frexp##suffix(x, exponent);                                                             \
  }                                                                                                \
                                                                                                   \
  type tc_model_modf##suffix(type x, type *whole) {                                                \
    tc_will_write(whole, stored_size);                                                             \
    return modf##suffix(x, whole);                                                                 \
  }                                                                                                \
                                                                                                   \
  type tc_model_remquo##suffix(type x, type y, int *quotient) {                                    \
    tc_will_write(quotient, sizeof *quotient);                                                     \
    return remquo##suffix(x, y, quotient);                                                         \
  }                                                                                                \
                                                                                                   \
  void tc_model_sincos##suffix(type x, type *sine, type *cosine) {                                 \
    tc_will_write(sine, stored_size);                                                              \
    tc_will_write(cosine, stored_size);                                                            \
    sincos##suffix(x, sine, cosine);                                                               \
  }                                                                                                \
                                                                                                   \
  type tc_model_lgamma##suffix##_r(type x, int *sign) {                                            \
    tc_will_write(sign, sizeof *sign);                                                             \
    return lgamma##suffix##_r(x, sign);                                                            \
  }                                                                                                \
                                                                                                   \
  type tc_model_lgamma##suffix(type x) {                                                           \
    tc_ignore_range(&signgam, sizeof signgam);                                                     \
    tc_will_write(&signgam, sizeof signgam);                                                       \
    return lgamma##suffix(x);                                                                      \
  }

DEFINE_MATH(float, f, sizeof(float))
DEFINE_MATH(double, , sizeof(double))
DEFINE_MATH(long double, l, 10)
