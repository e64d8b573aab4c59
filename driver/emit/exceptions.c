#include "emit/exceptions.h"

static const char helpers[] = "#include <cxxabi.h>\n#include <exception>\n#include <typeinfo>\n";

static const char catcher[] = "} catch (const std::exception &error) {\n"
                              "  thrown = thrown + typeid(error).name() + \": \" + error.what();\n"
                              "} catch (...) {\n"
                              "  thrown = abi::__cxa_current_exception_type()->name();\n"
                              "}\n"
                              "expect_bytes(thrown.data(), thrown.size());\n";

void exceptions_add_check(GPtrArray *checks, const Finding *finding) {
  if (finding->kind != FINDING_EXIT && finding->kind != FINDING_CRASH)
    return;
  Check *check = g_new(Check, 1);
  *check = (Check){.helpers = g_strdup(helpers),
                   .before = g_strdup("std::string thrown;\ntry {\n"),
                   .after = g_strdup(catcher),
                   .relation = "==",
                   .exit_status = -1,
                   .compares_bytes = true,
                   .needs_sanitizers = finding->kind == FINDING_CRASH};
  g_ptr_array_insert(checks, 0, check);
}
