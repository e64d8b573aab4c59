/* Z3's terms, built so that code which does the same mostly gives the very same term. Most of a
 * proof then needs no solver. The prover is a process of its own, with one context. */
#ifndef TWINCALL_TERMS_H
#define TWINCALL_TERMS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <z3.h>

/* A bit-vector, a condition or a memory. */
typedef Z3_ast term;

enum { ADDRESS_BITS = 64 };

/* solver.c */
extern Z3_context z3;
void solver_open(double seconds); /* of processor time, for all that follows */
void shorten_time(double seconds);
bool is_out_of_time(void);

/* After `give_up`, terms keep their sorts but mean nothing, until the next attempt begins. */
void begin_attempt(void);
void give_up(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *why_given_up(void); /* or NULL */
void count_step(void);

enum possibility { IMPOSSIBLE, POSSIBLE, UNDECIDED };
enum effort { GLANCE, FULL_EFFORT };
/* Whether the claim can hold along with the facts, which may be NULL. */
enum possibility ask(const GPtrArray *facts, term claim, enum effort effort);
bool is_impossible(const GPtrArray *facts, term claim);
/* For `ask`: on x86-64 nothing lies in the first page, or in the upper half of the addresses. */
term is_mappable(term address);
term in_example(term value); /* after POSSIBLE */

/* conditions.c: a condition is an ordered decision diagram over comparisons, so that it has one
 * form however the code nests and negates its tests. Only `ask` takes other Boolean terms. */
term truth(bool value);
term condition_of(term comparison);
term decide_by(term condition, term then, term otherwise);
term both(term a, term b);
term either(term a, term b);
term negation(term a);
bool implies(term a, term b); /* by form alone */
void add_conjuncts(GPtrArray *facts, term condition);

/* terms.c */
bool is_condition(term value);
unsigned width_of(term value);
term number(uint64_t value, unsigned width);
bool is_number(term value, uint64_t *result); /* `result` may be NULL */
term named(const char *name, unsigned width);
term unknown(unsigned width);
term unknown_like(term other);
/* A function of which nothing is known but its name. With a width of 0, it is a condition. */
term uninterpreted(const char *name, const term *arguments, unsigned count, unsigned width);
bool is_application(term value, Z3_decl_kind kind);
term argument_of(term value, unsigned index);
bool precedes(term a, term b); /* in some fixed order */

term choose(term condition, term then, term otherwise);
term as_bits(term value); /* a condition becomes one bit */
term slice(term value, unsigned lowest, unsigned width);
term joined(term high, term low);
term resized(term value, unsigned width, bool is_signed);
term with_slice(term whole, unsigned lowest, term part);

typedef term operation(Z3_context, term, term);
term compute(operation *make, term a, term b);
term sum(term a, term b);
term difference(term a, term b);
term offset_by(term address, uint64_t bytes);
term base_of(term address, uint64_t *offset); /* NULL for a number */

term equal(term a, term b);
term below(term a, term b, bool is_signed);

/* memory.c: memory is an array of bytes, with least significant bytes first. */
term unknown_memory(void);
term zeroed_memory(void);
term load(term memory, term address, unsigned size);
term store(term memory, term address, term value);
term memories_differ(term a, term b); /* for `ask` */
/* The address is not null, and no other object overlaps the bytes there. */
void declare_object(term address, uint64_t size);
uint64_t size_of_object(term address); /* 0 if it is none */

#endif
