/* Bit-vectors. Every rule here must hold for all values. */
#include "terms.h"

bool is_condition(term value) {
  return Z3_get_sort_kind(z3, Z3_get_sort(z3, value)) == Z3_BOOL_SORT;
}

unsigned width_of(term value) {
  return Z3_get_bv_sort_size(z3, Z3_get_sort(z3, value));
}

term number(uint64_t value, unsigned width) {
  return Z3_mk_unsigned_int64(z3, width < 64 ? value & ((1ULL << width) - 1) : value,
                              Z3_mk_bv_sort(z3, width));
}

static bool is_numeral(term value) {
  return Z3_get_ast_kind(z3, value) == Z3_NUMERAL_AST;
}

bool is_number(term value, uint64_t *result) {
  uint64_t ignored;
  return is_numeral(value) && Z3_get_numeral_uint64(z3, value, result ? result : &ignored);
}

static bool is_just(term value, uint64_t expected) {
  uint64_t found;
  return is_number(value, &found) && found == expected;
}

term named(const char *name, unsigned width) {
  return Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), Z3_mk_bv_sort(z3, width));
}

term unknown(unsigned width) {
  return Z3_mk_fresh_const(z3, "unknown", Z3_mk_bv_sort(z3, width));
}

term unknown_like(term other) {
  term made = Z3_mk_fresh_const(z3, "unknown", Z3_get_sort(z3, other));
  return is_condition(made) ? condition_of(made) : made;
}

term uninterpreted(const char *name, const term *arguments, unsigned count, unsigned width) {
  g_autofree Z3_sort *sorts = g_new(Z3_sort, count + 1);
  for (unsigned i = 0; i < count; i++)
    sorts[i] = Z3_get_sort(z3, arguments[i]);
  Z3_func_decl function = Z3_mk_func_decl(z3, Z3_mk_string_symbol(z3, name), count, sorts,
                                          width ? Z3_mk_bv_sort(z3, width) : Z3_mk_bool_sort(z3));
  term made = Z3_mk_app(z3, function, count, arguments);
  return width ? made : condition_of(made);
}

bool is_application(term value, Z3_decl_kind kind) {
  return Z3_get_ast_kind(z3, value) == Z3_APP_AST &&
         Z3_get_decl_kind(z3, Z3_get_app_decl(z3, Z3_to_app(z3, value))) == kind;
}

term argument_of(term value, unsigned index) {
  return Z3_get_app_arg(z3, Z3_to_app(z3, value), index);
}

bool precedes(term a, term b) {
  return Z3_get_ast_id(z3, a) < Z3_get_ast_id(z3, b);
}

/* `made` has only numbers as operands. */
static term folded(term made) {
  static GHashTable *results;
  if (!results)
    results = g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(results, made))
    g_hash_table_insert(results, made, Z3_simplify(z3, made));
  return g_hash_table_lookup(results, made);
}

term choose(term condition, term then, term otherwise) {
  if (condition == truth(true) || then == otherwise)
    return then;
  if (condition == truth(false))
    return otherwise;
  if (is_condition(then))
    return decide_by(condition, then, otherwise);
  return precedes(then, otherwise) ? Z3_mk_ite(z3, condition, then, otherwise)
                                   : Z3_mk_ite(z3, negation(condition), otherwise, then);
}

static bool is_choice_of_numbers(term value) {
  return is_application(value, Z3_OP_ITE) && is_numeral(argument_of(value, 1)) &&
         is_numeral(argument_of(value, 2));
}

term as_bits(term value) {
  return is_condition(value) ? choose(value, number(1, 1), number(0, 1)) : value;
}

static unsigned lowest_of_slice(term value) {
  return (unsigned)Z3_get_decl_int_parameter(z3, Z3_get_app_decl(z3, Z3_to_app(z3, value)), 1);
}

term slice(term value, unsigned lowest, unsigned width) {
  if (width == width_of(value))
    return value;
  if (is_choice_of_numbers(value))
    return choose(argument_of(value, 0), slice(argument_of(value, 1), lowest, width),
                  slice(argument_of(value, 2), lowest, width));
  if (is_application(value, Z3_OP_EXTRACT))
    return slice(argument_of(value, 0), lowest + lowest_of_slice(value), width);
  if (is_application(value, Z3_OP_CONCAT)) {
    const unsigned border = width_of(argument_of(value, 1));
    if (lowest >= border)
      return slice(argument_of(value, 0), lowest - border, width);
    if (lowest + width <= border)
      return slice(argument_of(value, 1), lowest, width);
  }
  if (is_application(value, Z3_OP_SIGN_EXT) && lowest + width <= width_of(argument_of(value, 0)))
    return slice(argument_of(value, 0), lowest, width);
  term made = Z3_mk_extract(z3, lowest + width - 1, lowest, value);
  return is_numeral(value) ? folded(made) : made;
}

term joined(term high, term low) {
  if (is_application(high, Z3_OP_EXTRACT) && is_application(low, Z3_OP_EXTRACT) &&
      argument_of(high, 0) == argument_of(low, 0) &&
      lowest_of_slice(high) == lowest_of_slice(low) + width_of(low))
    return slice(argument_of(low, 0), lowest_of_slice(low), width_of(high) + width_of(low));
  term made = Z3_mk_concat(z3, high, low);
  return is_numeral(high) && is_numeral(low) ? folded(made) : made;
}

term resized(term value, unsigned width, bool is_signed) {
  value = as_bits(value);
  if (width <= width_of(value))
    return slice(value, 0, width);
  if (is_choice_of_numbers(value))
    return choose(argument_of(value, 0), resized(argument_of(value, 1), width, is_signed),
                  resized(argument_of(value, 2), width, is_signed));
  if (!is_signed)
    return joined(number(0, width - width_of(value)), value);
  term made = Z3_mk_sign_ext(z3, width - width_of(value), value);
  return is_numeral(value) ? folded(made) : made;
}

term with_slice(term whole, unsigned lowest, term part) {
  const unsigned end = lowest + width_of(part);
  term low = lowest ? joined(part, slice(whole, 0, lowest)) : part;
  return end < width_of(whole) ? joined(slice(whole, end, width_of(whole) - end), low) : low;
}

/* A number goes last. */
static void sort_operands(term *a, term *b) {
  if (is_numeral(*a) == is_numeral(*b) ? precedes(*b, *a) : is_numeral(*a)) {
    term first = *b;
    *b = *a;
    *a = first;
  }
}

term compute(operation *make, term a, term b) {
  if (make == Z3_mk_bvadd || make == Z3_mk_bvmul || make == Z3_mk_bvand || make == Z3_mk_bvor ||
      make == Z3_mk_bvxor)
    sort_operands(&a, &b);
  if (make == Z3_mk_bvmul && is_just(b, 1))
    return a;
  if (make == Z3_mk_bvand && is_just(b, 0))
    return b;
  term made = make(z3, a, b);
  return is_numeral(a) && is_numeral(b) ? folded(made) : made;
}

/* A sum keeps its constant part outermost. Returns the rest, or NULL if there is none. */
static term split_sum(term value, term *constant) {
  const bool has_both = is_application(value, Z3_OP_BADD) && is_numeral(argument_of(value, 1));
  *constant = has_both            ? argument_of(value, 1)
              : is_numeral(value) ? value
                                  : number(0, width_of(value));
  return has_both ? argument_of(value, 0) : is_numeral(value) ? NULL : value;
}

term sum(term a, term b) {
  term of_a;
  term of_b;
  a = split_sum(a, &of_a);
  b = split_sum(b, &of_b);
  term rest = a && b ? compute(Z3_mk_bvadd, a, b) : a ? a : b;
  term constant = is_just(of_a, 0)   ? of_b
                  : is_just(of_b, 0) ? of_a
                                     : compute(Z3_mk_bvadd, of_a, of_b);
  return !rest ? constant : is_just(constant, 0) ? rest : Z3_mk_bvadd(z3, rest, constant);
}

term difference(term a, term b) {
  term of_a;
  term of_b;
  term rest_of_a = split_sum(a, &of_a);
  term rest_of_b = split_sum(b, &of_b);
  if (rest_of_a == rest_of_b)
    return compute(Z3_mk_bvsub, of_a, of_b);
  return rest_of_b ? compute(Z3_mk_bvsub, a, b)
                   : sum(a, compute(Z3_mk_bvsub, number(0, width_of(b)), b));
}

term offset_by(term address, uint64_t bytes) {
  return bytes ? sum(address, number(bytes, ADDRESS_BITS)) : address;
}

term base_of(term address, uint64_t *offset) {
  term constant;
  term base = split_sum(address, &constant);
  is_number(constant, offset);
  return base;
}

/* Looks into a choice that has a number, so that a test of a flag is the test that set the flag. */
static term compare(operation *make, term a, term b) {
  static GHashTable *results;
  if (!results)
    results = g_hash_table_new(NULL, NULL);
  term made = make(z3, a, b);
  if (is_numeral(a) && is_numeral(b))
    return condition_of(folded(made));
  term choice = is_numeral(b) ? a : is_numeral(a) ? b : NULL;
  if (!choice || !is_application(choice, Z3_OP_ITE) ||
      !(is_numeral(argument_of(choice, 1)) || is_numeral(argument_of(choice, 2))))
    return condition_of(made);
  term result = g_hash_table_lookup(results, made);
  if (result || why_given_up())
    return result ? result : truth(false);
  term arms[2];
  for (unsigned i = 0; i < 2; i++)
    arms[i] = choice == a ? compare(make, argument_of(a, i + 1), b)
                          : compare(make, a, argument_of(b, i + 1));
  result = decide_by(argument_of(choice, 0), arms[0], arms[1]);
  if (!why_given_up())
    g_hash_table_insert(results, made, result);
  return result;
}

/* If both lie in one object or at its end, replaces them by their offsets. No object wraps around.
 */
static void reduce_to_offsets(term *a, term *b) {
  term offsets[2];
  uint64_t bytes[2];
  term base = split_sum(*a, &offsets[0]);
  const uint64_t size = size_of_object(base);
  if (size && base == split_sum(*b, &offsets[1]) && is_number(offsets[0], &bytes[0]) &&
      is_number(offsets[1], &bytes[1]) && MAX(bytes[0], bytes[1]) <= size) {
    *a = offsets[0];
    *b = offsets[1];
  }
}

term equal(term a, term b) {
  if (a == b)
    return truth(true);
  if (is_condition(a))
    return decide_by(a, b, negation(b));
  reduce_to_offsets(&a, &b);
  sort_operands(&a, &b);
  return is_just(b, 0) && size_of_object(a) ? truth(false) : compare(Z3_mk_eq, a, b);
}

term below(term a, term b, bool is_signed) {
  if (!is_signed)
    reduce_to_offsets(&a, &b);
  return a == b ? truth(false) : compare(is_signed ? Z3_mk_bvslt : Z3_mk_bvult, a, b);
}
