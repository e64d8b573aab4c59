#include "check.h"
#include "support/options.h"

#include <unistd.h>

static struct tc_options options;

/* Returns the error, which is empty if there is none. */
static const char *parse(const char *text) {
  static char buffer[512];
  struct tc_text error = tc_text_in(buffer, sizeof buffer);
  bool accepted = tc_options_parse(&options, text, &error);
  CHECK(accepted == (error.length == 0));
  return buffer;
}

static void test_every_key_of_the_manual(void) {
  CHECK_TEXT(parse("log=/a b:exitcode=0:halt_on_divergence=1:sample=7:ulps=4:rel_tol=1e-9:"
                   "abs_tol=0.5:signed_zero=true"),
             "");
  CHECK_TEXT(options.log, "/a b");
  CHECK(options.exit_code == 0 && options.halts && options.sample == 7);
  CHECK(options.tolerance.ulps == 4 && options.tolerance.relative == 1e-9);
  CHECK(options.tolerance.absolute == 0.5 && options.tolerance.signed_zero);
}

static void test_defaults(void) {
  CHECK_TEXT(parse(""), "");
  CHECK(!*options.log && options.exit_code == 1 && !options.halts && options.sample == 1);
  CHECK(options.tolerance.ulps == 0 && options.tolerance.relative == 0);
  CHECK(options.tolerance.absolute == 0 && !options.tolerance.signed_zero);
  CHECK(options.journal_mb == 1024);
}

static void test_syntax(void) {
  CHECK_TEXT(parse("::sample=2: sample=3\n"), "");
  CHECK(options.sample == 3);
  CHECK_TEXT(parse("log='/a:b':ulps=1"), "");
  CHECK_TEXT(options.log, "/a:b");
  CHECK(chdir("/usr") == 0);
  CHECK_TEXT(parse("log=relative"), "");
  CHECK_TEXT(options.log, "/usr/relative");
}

static void test_errors(void) {
  CHECK(strstr(parse("sampel=2"), "unknown key 'sampel'; the keys are log, exitcode,"));
  CHECK(strstr(parse("ulp=2"), "unknown key 'ulp'"));
  CHECK(strstr(parse("=2"), "unknown key ''"));
  CHECK_TEXT(parse("sample:ulps=1"), "sample needs a value, as in sample=...");
  CHECK_TEXT(parse("sample=0"), "sample needs a whole number from 1, not '0'");
  CHECK_TEXT(parse("exitcode=256"), "exitcode needs a whole number from 0 to 255, not '256'");
  CHECK_TEXT(parse("halt_on_divergence=yes"), "halt_on_divergence needs 0 or 1, not 'yes'");
  const char *const bad[] = {
      "ulps=",       "ulps=-1",     "ulps=1.5",   "ulps=99999999999999999999",
      "abs_tol=-.1", "rel_tol=nan", "abs_tol=1x", "rel_tol=inf"};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
    CHECK(strstr(parse(bad[i]), " needs a "));

  char long_path[2 * PATH_MAX] = "log=";
  memset(long_path + 4, '/', PATH_MAX + 10);
  CHECK(strstr(parse(long_path), "log needs a shorter path"));
}

int main(void) {
  test_every_key_of_the_manual();
  test_defaults();
  test_syntax();
  test_errors();
}
