/* The world in which every_row.py calls each row: a process and a folder of its own. */
#include "sides.h"

#include <arpa/inet.h>
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <fenv.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <search.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio_ext.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

/* Types for what no header declares. On x86-64 these calls need no prototype. */
typedef void *gives_pointer();
typedef long gives_long();
typedef int gives_int();
gives_pointer new_object, new_object_nothrow, new_object_aligned, new_object_aligned_nothrow,
    new_array, new_array_nothrow, new_array_aligned, new_array_aligned_nothrow, __memcpy_chk,
    __memmove_chk, __mempcpy_chk, __memset_chk, __strcpy_chk, __stpcpy_chk, __strncpy_chk,
    __stpncpy_chk, __strcat_chk, __strncat_chk, __wmemcpy_chk, __wmemmove_chk, __wmemset_chk,
    __wcscpy_chk, __wcsncpy_chk, __wcscat_chk, __wcsncat_chk, __getcwd_chk, __fgets_chk,
    __realpath_chk, __xpg_basename, dirname, _Znwm, _Znam, _ZnwmSt11align_val_t,
    _ZnamSt11align_val_t;
gives_long __wcrtomb_chk, __mbstowcs_chk, __wcstombs_chk, __fread_chk, __read_chk, __pread_chk,
    __readlink_chk;
gives_int __explicit_bzero_chk, __xpg_strerror_r, __wctomb_chk, __sprintf_chk, __snprintf_chk,
    __vsprintf_chk, __vsnprintf_chk, __asprintf_chk, __vasprintf_chk, __printf_chk, __fprintf_chk,
    __dprintf_chk, __vprintf_chk, __vfprintf_chk, __vdprintf_chk, __longjmp_chk, __open_2,
    __openat_2, _ZdlPv, _ZdlPvm, _ZdlPvRKSt9nothrow_t, _ZdlPvSt11align_val_t,
    _ZdlPvmSt11align_val_t, _ZdlPvSt11align_val_tRKSt9nothrow_t, _ZdaPv, _ZdaPvm,
    _ZdaPvRKSt9nothrow_t, _ZdaPvSt11align_val_t, _ZdaPvmSt11align_val_t,
    _ZdaPvSt11align_val_tRKSt9nothrow_t;
gives_long __isoc23_strtol, __isoc23_strtoul, __isoc23_wcstol, __isoc23_wcstoul;
size_t strlcpy(char *, const char *, size_t), strlcat(char *, const char *, size_t);
#define SCANNERS(prefix)                                                                           \
  gives_int prefix##sscanf, prefix##fscanf, prefix##scanf, prefix##vsscanf, prefix##vfscanf,       \
      prefix##vscanf;
SCANNERS(__isoc99_)
SCANNERS(__isoc23_)
gives_long __strlcpy_chk, __strlcat_chk;
gives_int __gethostname_chk, __xstat, __lxstat, __fxstat;
#define COMPLEX_HELPERS(type, letter)                                                              \
  _Complex type __mul##letter##c3(type, type, type, type),                                         \
      __div##letter##c3(type, type, type, type);
COMPLEX_HELPERS(float, s)
COMPLEX_HELPERS(double, d)
COMPLEX_HELPERS(long double, x)
COMPLEX_HELPERS(__float128, t)
float __powisf2(float, int);
double __powidf2(double, int);
long double __powixf2(long double, int);
__int128 __divti3(__int128, __int128), __udivti3(__int128, __int128), __modti3(__int128, __int128),
    __umodti3(__int128, __int128);

/* What a row may write. `m` must come out as in the plain build; `v` varies from run to run. */
static struct {
  char a[64], b[64];
  wchar_t w[16];
  int i, j, sorted[6];
  long double real[2];
  size_t size;
  mbstate_t shift;
  unsigned short seed[3];
  sigset_t signals;
} m;
static struct {
  char bytes[PATH_MAX];
  char *end;
  wchar_t *wide_end;
  struct tm date;
  struct stat status;
  struct timespec time;
  fpos_t position;
  pthread_mutexattr_t kind;
  pthread_mutex_t mutex;
  pthread_rwlock_t rwlock;
  pthread_spinlock_t spin;
  pthread_cond_t condition;
  pthread_once_t once;
  pthread_key_t key;
  mtx_t mtx;
} v;

static struct {
  long double value;
  int error;
} results[128];
static int result_count;
static unsigned at_start;
static long varying;

static FILE *in, *out;
static int in_fd, out_fd;
static locale_t c_locale;
static sigjmp_buf escape;
static const time_t moment = 1000000000;

static unsigned hash(const void *bytes, size_t size) {
  unsigned sum = 0;
  for (size_t i = 0; i < size; i++)
    sum = sum * 31 + ((const unsigned char *)bytes)[i];
  return sum;
}

static long double hash_text(const char *text) {
  unsigned sum = 1;
  for (; text && *text; text++)
    sum = sum * 31 + (unsigned char)*text;
  return text ? sum : -1.0L;
}

static long double place_of(const void *pointer) {
  size_t offset = (const char *)pointer - (const char *)&m;
  return offset <= sizeof m ? offset : pointer ? -2.0L : -1.0L;
}

static void record(long double value) {
  results[result_count].value = value;
  results[result_count++].error = errno;
  errno = EPROTO; /* which a call that succeeds must leave alone, as its real function does */
}

#define R(number) record(number)
#define P(pointer) record(place_of(pointer))
#define S(text) record(hash_text(text))
#define V(number) (varying = varying * 31 + (long)(number), record(0))
#define Z(number)                                                                                  \
  ({                                                                                               \
    _Complex long double z = (number);                                                             \
    record(__real__ z), record(__imag__ z);                                                        \
  })
#define BLOCK(pointer, size)                                                                       \
  ({                                                                                               \
    char *p = (pointer);                                                                           \
    P(p);                                                                                          \
    for (int i = 0; p && i < (size); i++)                                                          \
      p[i] = i;                                                                                    \
    p;                                                                                             \
  })
#define EACH(...)                                                                                  \
  for (int k = 0; k < 6; k++) {                                                                    \
    long double x = (long double[]){0.5, -2, 0, 1e4, INFINITY, NAN}[k];                            \
    __VA_ARGS__;                                                                                   \
  }
#define WITH_LIST(call, ...)                                                                       \
  ({                                                                                               \
    va_list list;                                                                                  \
    lay_out(list, (uintptr_t[]){__VA_ARGS__});                                                     \
    call;                                                                                          \
  })
#define W(pointer) (uintptr_t)(pointer)

/* A va_list whose registers are used up, so that all its arguments come from `words`. */
static void lay_out(va_list list, uintptr_t *words) {
  list->gp_offset = 48;
  list->fp_offset = 176;
  list->overflow_arg_area = words;
}

static int ascending(const void *a, const void *b) {
  return m.j++, *(const int *)a - *(const int *)b;
}

static int by_sign(const void *a, const void *b, void *sign) {
  return *(int *)sign * ascending(a, b);
}

static void count(void) {
  m.i++;
}

static void record_date(const struct tm *date) {
  R(date ? hash(date, offsetof(struct tm, tm_isdst) + sizeof(int)) : 0);
}

static void record_status(void) {
  R(v.status.st_mode);
  R(S_ISDIR(v.status.st_mode) ? 0 : v.status.st_size);
}

/* The old side sums up the memory before it calls the row, and so sees a write that stayed. */
#define ROW(name, ...)                                                                             \
  TWINCALL_DIFF static void row_##name(void) {                                                     \
    EDITED;                                                                                        \
    at_start = hash(&m, sizeof m) + hash(&v, sizeof v);                                            \
    errno = EPROTO;                                                                                \
    __VA_ARGS__;                                                                                   \
  }

TWINCALL_PURE void swab(const void *from, void *to, ssize_t size);
ROW(falsely_pure, swab(m.a, m.b, 8))

static void prepare(void) {
  memset(&m, 0x5a, offsetof(__typeof__(m), i));
  strcpy(m.a, "one two,,Three");
  strcpy(m.b, "two");
  wcscpy(m.w, L"wide");
  memcpy(m.sorted, (int[]){5, 3, 9, 1, 7, 3}, sizeof m.sorted);
  v.date = (struct tm){.tm_year = 101, .tm_mon = 13, .tm_mday = 9, .tm_hour = 1};
  make_file("in", "12 first line\nsecond line\n");
  make_file("other", "other");
  mkdir("folder", 0777);
  symlink("in", "link");
  in = fopen("in", "r");
  out = fopen("out", "w");
  in_fd = open("in", O_RDONLY);
  out_fd = open("other", O_RDWR);
  dup2(open("in", O_RDONLY), 0);
  dup2(creat("stdout", 0666), 1);
  dup2(open("stderr", O_RDWR | O_CREAT, 0666), 2);
}

static void write_results(void) {
  FILE *file = fopen("results", "w");
  for (int i = 0; i < result_count; i++)
    fprintf(file, "%La/%d ", results[i].value, results[i].error);
  memset((char *)&m.real[0] + 10, 0, 6); /* padding */
  memset((char *)&m.real[1] + 10, 0, 6);
  fprintf(file, "| %d %d %d %d %d | ", getc(in), getchar(), (int)lseek(in_fd, 0, SEEK_CUR), rand(),
          (int)lrand48());
  fwrite(&m, sizeof m, 1, file);
  fclose(file);
}

static void run(const char *name, void (*row)(void)) {
  mkdir(name, 0777);
  chdir(name);
  if (fork() == 0) {
    prepare();
    if ((m.j = sigsetjmp(escape, 0)) == 0)
      row();
    write_results();
    exit(0);
  }
  int status;
  wait(&status);
  FILE *file = fopen("status", "w");
  fprintf(file, "%d", status);
  fclose(file);
  chdir("..");
}
#define RUN(name) run(#name, row_##name)

__attribute__((constructor)) static void start(void) {
  program_invocation_name = program_invocation_short_name = "rows";
  setenv("TZ", "CET-1CEST", 1);
  tzset(); /* which changes errno, the first time */
  setenv("ROW", "value", 1);
  setlocale(LC_CTYPE, "C.UTF-8");
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  c_locale = newlocale(LC_ALL_MASK, "C", NULL);
}
