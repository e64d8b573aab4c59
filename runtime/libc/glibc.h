/* Functions of glibc's ABI that its headers declare only under some settings, or under another
 * name. A `room` is the size of the destination as the compiler saw it. */
#ifndef TWINCALL_LIBC_GLIBC_H
#define TWINCALL_LIBC_GLIBC_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <wchar.h>

_Noreturn void __chk_fail(void);
_Noreturn void __longjmp_chk(jmp_buf target, int value);
_Noreturn void __assert_fail(const char *test, const char *file, unsigned line, const char *in);
_Noreturn void __assert_perror_fail(int error, const char *file, unsigned line, const char *in);

char *dirname(char *path);
char *__xpg_basename(char *path);
int __xpg_strerror_r(int error, char *to, size_t size);
long __isoc23_strtol(const char *text, char **end, int base) __attribute__((weak));
unsigned long __isoc23_strtoul(const char *text, char **end, int base) __attribute__((weak));
long __isoc23_wcstol(const wchar_t *text, wchar_t **end, int base) __attribute__((weak));
unsigned long __isoc23_wcstoul(const wchar_t *text, wchar_t **end, int base) __attribute__((weak));

#define TC_DECLARE_SCANF(prefix)                                                                   \
  __typeof__(sscanf) prefix##sscanf;                                                               \
  __typeof__(fscanf) prefix##fscanf;                                                               \
  __typeof__(scanf) prefix##scanf;                                                                 \
  __typeof__(vsscanf) prefix##vsscanf;                                                             \
  __typeof__(vfscanf) prefix##vfscanf;                                                             \
  __typeof__(vscanf) prefix##vscanf
TC_DECLARE_SCANF(__isoc99_);
TC_DECLARE_SCANF(__isoc23_);

int __xstat(int version, const char *path, struct stat *result);
int __lxstat(int version, const char *path, struct stat *result);
int __fxstat(int version, int descriptor, struct stat *result);

size_t strlcpy(char *to, const char *from, size_t size);
size_t strlcat(char *to, const char *from, size_t size);
size_t __strlcpy_chk(char *to, const char *from, size_t size, size_t room);
size_t __strlcat_chk(char *to, const char *from, size_t size, size_t room);
int __gethostname_chk(char *to, size_t size, size_t room);

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memmove_chk(void *to, const void *from, size_t size, size_t room);
void *__mempcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memset_chk(void *to, int byte, size_t size, size_t room);
void __explicit_bzero_chk(void *to, size_t size, size_t room);
char *__strcpy_chk(char *to, const char *from, size_t room);
char *__stpcpy_chk(char *to, const char *from, size_t room);
char *__strncpy_chk(char *to, const char *from, size_t size, size_t room);
char *__stpncpy_chk(char *to, const char *from, size_t size, size_t room);
char *__strcat_chk(char *to, const char *from, size_t room);
char *__strncat_chk(char *to, const char *from, size_t limit, size_t room);

wchar_t *__wmemcpy_chk(wchar_t *to, const wchar_t *from, size_t count, size_t room);
wchar_t *__wmemmove_chk(wchar_t *to, const wchar_t *from, size_t count, size_t room);
wchar_t *__wmemset_chk(wchar_t *to, wchar_t character, size_t count, size_t room);
wchar_t *__wcscpy_chk(wchar_t *to, const wchar_t *from, size_t room);
wchar_t *__wcsncpy_chk(wchar_t *to, const wchar_t *from, size_t count, size_t room);
wchar_t *__wcscat_chk(wchar_t *to, const wchar_t *from, size_t room);
wchar_t *__wcsncat_chk(wchar_t *to, const wchar_t *from, size_t limit, size_t room);
int __wctomb_chk(char *to, wchar_t character, size_t room);
size_t __wcrtomb_chk(char *to, wchar_t character, mbstate_t *state, size_t room);
size_t __mbstowcs_chk(wchar_t *to, const char *from, size_t count, size_t room);
size_t __wcstombs_chk(char *to, const wchar_t *from, size_t size, size_t room);

int __sprintf_chk(char *to, int level, size_t room, const char *format, ...);
int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format, ...);
int __asprintf_chk(char **result, int level, const char *format, ...);
int __printf_chk(int level, const char *format, ...);
int __fprintf_chk(FILE *stream, int level, const char *format, ...);
int __dprintf_chk(int descriptor, int level, const char *format, ...);
int __vsprintf_chk(char *to, int level, size_t room, const char *format, va_list arguments);
int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                    va_list arguments);
int __vasprintf_chk(char **result, int level, const char *format, va_list arguments);
int __vprintf_chk(int level, const char *format, va_list arguments);
int __vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments);
int __vdprintf_chk(int descriptor, int level, const char *format, va_list arguments);

size_t __fread_chk(void *to, size_t room, size_t size, size_t count, FILE *stream);
char *__fgets_chk(char *to, size_t room, int size, FILE *stream);
ssize_t __read_chk(int descriptor, void *to, size_t size, size_t room);
ssize_t __pread_chk(int descriptor, void *to, size_t size, off_t offset, size_t room);
ssize_t __readlink_chk(const char *path, char *to, size_t size, size_t room);
char *__realpath_chk(const char *path, char *to, size_t room);
char *__getcwd_chk(char *to, size_t size, size_t room);
int __open_2(const char *path, int flags);
int __openat_2(int directory, const char *path, int flags);

#endif
