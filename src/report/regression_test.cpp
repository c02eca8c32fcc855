#include "report/regression_test.hpp"

#include "check/message.hpp"
#include "check/shell.hpp"
#include "check/value.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::report {
namespace {

constexpr std::string_view kShell = R"(#!/bin/sh
# A history that once broke the subject. Run this from the folder where the check was run.
{}
)";

constexpr std::string_view kPython =
    R"("""A history that once broke the subject. Run this from the folder where the check was run."""

import subprocess
import unittest

COMMAND = [{}]
SCENARIO = {}


class Regression(unittest.TestCase):
    def test_the_history_holds(self) -> None:
        result = subprocess.run(COMMAND, input=SCENARIO, capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
)";

constexpr std::string_view kNode =
    R"(// A history that once broke the subject. Run this from the folder where the check was run.
import assert from "node:assert";
import {{ spawnSync }} from "node:child_process";
import test from "node:test";

const [program, ...args] = [{}];
const scenario = {};

test("the history holds", () => {{
  const result = spawnSync(program, args, {{ input: scenario, encoding: "utf8" }});
  assert.ifError(result.error);
  assert.equal(result.status, 0, result.stdout + result.stderr);
}});
)";

// A JSON string is a string in Python and in JavaScript too.
std::string literal(std::string_view text) { return checker::Value::string(text).text(); }

std::string joined(std::vector<std::string> subject, std::string (*quote)(std::string_view),
                   std::string_view separator) {
  subject.insert(subject.begin(), {"joinery", "check"});
  subject.insert(subject.end(), {"--replay", "-"});
  std::ranges::transform(subject, subject.begin(), quote);
  return fmt::to_string(fmt::join(subject, separator));
}

}  // namespace

std::string RegressionTest::command() const {
  return fmt::format("printf %s {} |\n    {}", checker::shell_word(scenario),
                     joined(subject, checker::shell_word, " "));
}

std::string RegressionTest::file(const std::filesystem::path& path) const {
  if (path.extension() == ".sh") return fmt::format(kShell, command());
  if (path.extension() == ".py")
    return fmt::format(kPython, joined(subject, literal, ", "), literal(scenario));
  if (path.extension() == ".mjs")
    return fmt::format(kNode, joined(subject, literal, ", "), literal(scenario));
  throw checker::InputError("--test takes a file that ends in .py, .mjs or .sh");
}

}  // namespace joinery::report
