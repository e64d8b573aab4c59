/* A sanitizer's own exit status, 1, would pass for `diverged`. */
const char *__asan_default_options(void) {
  return "exitcode=86";
}

const char *__ubsan_default_options(void) {
  return "exitcode=86:print_stacktrace=1";
}
