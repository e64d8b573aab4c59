#include "sources/kinds.h"

#include "pass/check/auxiliary_paths.h"
#include "support/strings.h"

bool is_source(const char *path) {
  return ends_with_any(path, WORDS(".c", ".cc", ".cpp", ".cxx", ".c++", ".C"));
}

bool is_header(const char *path) {
  return ends_with_any(path, WORDS(".h", ".hh", ".hpp", ".hxx"));
}

bool is_cxx(const char *path) {
  return (is_source(path) || is_header(path)) && !ends_with_any(path, WORDS(".c", ".h"));
}

bool is_fragment(const char *path) {
  return ends_with_any(path, WORDS(".inc", ".inl", ".def", ".ipp", ".tcc"));
}

bool is_other_language(const char *path) {
  return ends_with_any(path, WORDS(".s", ".S", ".asm", ".cu", ".m", ".mm"));
}

bool is_template(const char *path) {
  return ends_with_any(path, WORDS(".h.in", ".c.in", ".h.cmake", ".y", ".l", ".re", ".rl"));
}

bool is_build_script(const char *path) {
  return ends_with_any(path, WORDS("Makefile", "makefile", "Makefile.am", ".mk", "CMakeLists.txt",
                                   "configure.ac", "meson.build"));
}

static bool matches(const char *pattern, GRegex **compiled, const char *path) {
  if (!*compiled)
    *compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  return g_regex_match(*compiled, path, 0, NULL);
}

bool is_auxiliary(const char *path) {
  static GRegex *compiled;
  return matches(TC_AUXILIARY_PATHS, &compiled, path);
}

bool is_tool_file(const char *path) {
  static GRegex *compiled;
  return matches("(^|/)(\\.git|\\.twincall|CMakeFiles)(/|$)", &compiled, path);
}
