#include "syntax/kinds.h"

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

bool is_code(const char *path) {
  return is_source(path) || is_header(path) || is_fragment(path);
}

bool is_other_language(const char *path) {
  return ends_with_any(path, WORDS(".s", ".S", ".asm", ".cu", ".m", ".mm"));
}

bool is_template(const char *path) {
  return ends_with_any(path, WORDS(".h.in", ".c.in", ".h.cmake", ".h.cmakein", ".h.cmake.in",
                                   ".h.meson", ".gperf", ".y", ".l", ".re", ".rl"));
}

bool is_build_script(const char *path) {
  return ends_with_any(path,
                       WORDS("Makefile", "makefile", "Makefile.am", "Makefile.in", "Makefile.inc",
                             "configure", ".mk", "CMakeLists.txt", "configure.ac", "meson.build"));
}

bool is_prose(const char *path) {
  return text_matches(
      "\\.(md|rst|adoc|html?|[1-8])$|(^|/)(README|NEWS|CHANGE|LICENSE|AUTHORS|\\.git)[^/]*$", path);
}

bool is_standard_header(const char *name) {
  return text_matches(
      "^[^.]*$|^(sys|net|netinet|arpa|linux|asm|bits|gnu)/|intrin\\.h$|^(std[a-z]*|alloca|assert|"
      "byteswap|complex|cpuid|ctype|dirent|dlfcn|elf|endian|err|errno|error|execinfo|fcntl|"
      "features|"
      "fenv|float|fnmatch|fts|ftw|getopt|glob|grp|iconv|ifaddrs|inttypes|iso646|langinfo|"
      "libgen|libintl|limits|locale|malloc|math|memory|netdb|obstack|paths|poll|pthread|pwd|regex|"
      "sched|"
      "search|semaphore|setjmp|signal|spawn|strings?|sysexits|syslog|termios|tgmath|threads|time|"
      "uchar|"
      "ucontext|unistd|utime|wchar|wctype|wordexp)\\.h$",
      name);
}

bool is_auxiliary(const char *path) {
  return text_matches(TC_AUXILIARY_PATHS, path);
}

bool is_tool_file(const char *path) {
  return text_matches("(^|/)(\\.git|\\.twincall|CMakeFiles)(/|$)", path);
}
