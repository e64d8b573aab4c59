/* Marks for twincall. They compile away unless the flags of `twincall config --cflags` are used,
 * so they can stay in the source. */
#ifndef TWINCALL_H
#define TWINCALL_H

#if defined(__clang__) && defined(TWINCALL_ENABLED)

/* On a function: compare it with its old revision. */
#define TWINCALL_DIFF __attribute__((annotate("twincall.diff")))

/* On the definition of a global, or on a struct field: restore it, but never compare it. */
#ifdef __cplusplus
#define TWINCALL_IGNORE __attribute__((annotate("twincall.ignore")))
#else
/* Unlike annotate, this survives on bit-fields and on fields that a file never touches. */
#define TWINCALL_IGNORE __attribute__((btf_decl_tag("twincall.ignore")))
#endif

/* On `bool f(void)` or `bool f(const T *)`: it must hold after every compared call. */
#define TWINCALL_INVARIANT __attribute__((annotate("twincall.invariant"), used))

/* On the declaration of an outside function: it has no effect but its result. */
#define TWINCALL_PURE __attribute__((annotate("twincall.pure")))

#ifdef __cplusplus
extern "C" void __twincall_drop(void) __attribute__((nothrow));
#else
void __twincall_drop(void) __attribute__((nothrow));
#endif

/* Drop this input if cond is false. The program itself goes on either way. */
#define twincall_assume(cond) ((cond) ? (void)0 : __twincall_drop())

#else

#define TWINCALL_DIFF
#define TWINCALL_IGNORE
#define TWINCALL_PURE
#define twincall_assume(cond) ((void)sizeof(!(cond)))
#ifdef __GNUC__
#define TWINCALL_INVARIANT __attribute__((unused))
#else
#define TWINCALL_INVARIANT
#endif

#endif
#endif
