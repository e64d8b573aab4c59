/* What a file's path says about it. */
#ifndef TWINCALL_SYNTAX_KINDS_H
#define TWINCALL_SYNTAX_KINDS_H

#include <stdbool.h>

bool is_source(const char *path);
bool is_header(const char *path);
bool is_cxx(const char *path);

/* Meant for #include, but no header: a table of X-macros, for example. */
bool is_fragment(const char *path);

/* A source, a header or a fragment. */
bool is_code(const char *path);

/* Code that clang does not compile as C or C++, such as assembly. */
bool is_other_language(const char *path);

/* What a build turns into C, such as a grammar or a config.h.in. */
bool is_template(const char *path);

/* A Makefile or the like, which may set flags. */
bool is_build_script(const char *path);

/* A README or the like, from which no build makes code. */
bool is_prose(const char *path);

/* Whether an #include of this name means the C library's or the compiler's header. A project's file
 * of such a name is a stand-in for systems that lack it. */
bool is_standard_header(const char *name);

/* A test, example, benchmark or fuzzer, by its name or by that of a folder above it. */
bool is_auxiliary(const char *path);

/* In a folder that belongs to a tool: git's, CMake's or our own. */
bool is_tool_file(const char *path);

#endif
