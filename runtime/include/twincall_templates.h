/* `twincall check` puts this before each C++ file. It has the compiler emit the templates, such as
 * std::string, that libstdc++ would otherwise supply from a library that twincall cannot see into.
 */
#if __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#endif
