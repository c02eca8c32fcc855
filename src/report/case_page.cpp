#include "report/case_page.hpp"

#include "cases/bundle.hpp"
#include "check/message.hpp"
#include "check/result.hpp"
#include "report/case_table.hpp"
#include "report/diagram.hpp"
#include "report/html.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <map>

namespace joinery::report {
namespace {

std::string term(std::string_view name, std::string_view html) {
  return html.empty() ? "" : fmt::format("<dt>{}</dt><dd>{}</dd>\n", name, html);
}

std::string introduction(const cases::Case& verified) {
  std::string html = "<dl>\n" + term("Symptom", escaped(verified.symptom)) +
                     term("Root cause", escaped(verified.root_cause)) +
                     term("Repair", escaped(verified.repair)) + "</dl>\n";
  html += fmt::format("<h2>Contract</h2>\n<p>The type is <code>{}</code>.</p>\n<ul>\n",
                      verified.type->name);
  for (const std::string& rule : verified.contract)
    html += fmt::format("<li>{}</li>\n", escaped(rule));
  return html + "</ul>\n";
}

std::string sources(const cases::Stage& stage) {
  if (stage.sources.empty())
    return "<p class=\"faint\">The case names no source for this stage.</p>\n";
  std::string html;
  for (const cases::File& source : stage.sources) {
    html += fmt::format(
        "<details{}><summary><code>{}</code> <span class=\"faint\">SHA-256 "
        "<code>{}</code></span></summary>\n<pre>\n{}</pre></details>\n",
        html.empty() ? " open" : "", escaped(source.path), cases::sha256(source.text),
        escaped(source.text));
  }
  return html;
}

std::string figure(const cases::Observation& seen) {
  const auto& [setting, events] = seen.fixture->scenario;
  std::vector<Mark> marks;
  if (seen.departure)
    marks.push_back({seen.departure->event, seen.departure->replica, seen.departure->how});
  for (std::size_t replica = 0; replica < seen.actual.values.size(); ++replica) {
    std::string how = cases::difference(setting, seen.actual, seen.fixture->expected, replica);
    if (!how.empty()) marks.push_back({events.size(), replica, std::move(how)});
  }
  return fmt::format(
      "<figure><figcaption><b>{}</b>{}</figcaption>\n{}</figure>\n", escaped(seen.fixture->check),
      seen.departure ? ". It leaves the contract at " + escaped(departure_in_words(seen)) + "."
                     : "",
      diagram(setting, events, seen.steps, marks));
}

std::string variant_section(std::uint64_t variant,
                            const std::vector<const cases::Observation*>& observations,
                            bool is_open) {
  std::string rows;
  std::string figures;
  std::size_t passes = 0;
  for (const cases::Observation* seen : observations) {
    const checker::Setting& setting = seen->fixture->scenario.setting;
    rows += fmt::format(
        "<tr><td>{}</td><td><code>{}</code></td><td><code>{}</code></td><td "
        "class=\"{}\">{}</td></tr>\n",
        escaped(seen->fixture->check), escaped(result_json(setting, seen->actual)),
        escaped(result_json(setting, seen->fixture->expected)), seen->passed ? "good" : "bad",
        seen->passed ? "pass" : "fail");
    if (seen->passed) {
      ++passes;
    } else if (seen->actual.kind != checker::Answer::Kind::unsupported) {
      figures += figure(*seen);
    }
  }
  return fmt::format(
      "<details{}><summary>Variant {}: {} of {} pass</summary>\n<div class=\"scroll\"><table>\n"
      "<tr><th>Fixture</th><th>Actual</th><th>Expected</th><th>Outcome</th></tr>\n{}</table></"
      "div>\n{}</details>\n",
      is_open ? " open" : "", variant, passes, observations.size(), rows, figures);
}

std::string stage_section(const cases::StageRun& run) {
  std::string html = fmt::format(
      "<h2>Stage: {}</h2>\n<p>{}</p>\n<p><span class=\"{}\">Exit status {}</span>: it {}. That is "
      "{}what the case records.</p>\n{}",
      escaped(run.stage->name), escaped(run.stage->summary), run.passed() ? "good" : "bad",
      run.passed() ? 0 : 1, escaped(tally(run)), run.as_recorded() ? "" : "<b>not</b> ",
      sources(*run.stage));
  std::map<std::uint64_t, std::vector<const cases::Observation*>> variants;
  for (const cases::Observation& seen : run.observations)
    variants[seen.fixture->variant].push_back(&seen);
  for (const auto& [variant, observations] : variants) {
    html += variant_section(variant, observations, variant == variants.begin()->first);
  }
  return html;
}

constexpr std::string_view kScope = R"(<h2>What this run does and does not prove</h2>
<p>Each stage above was executed on the fixtures in its tables, and gave the results shown. A failing
fixture proves that its stage breaks the contract. A passing one proves only that this one history
holds: it says nothing of other histories, or of any real network, disk or clock.
<code>joinery check</code> searches further.</p>
<p>A case's variants share one contract, so together they are one piece of evidence.</p>
)";

std::string provenance(const cases::Case& verified) {
  return "<h2>This run</h2>\n<dl>\n" + term("Toolchain", JOINERY_TOOLCHAIN) +
         term("Time", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::time(nullptr)))) +
         term("Fixtures from", escaped(verified.credit)) +
         term("Digest of the case",
              fmt::format("<code>{}</code><br>The SHA-256 of the bundle's <code>SHA256SUMS</code>, "
                          "which lists the case file and every source.",
                          cases::digest(verified))) +
         term("Download",
              download_link("The case as JSON", verified.id + ".json", verified.file_text) + " · " +
                  download_link("The bundle of its sources", verified.id + ".tar",
                                cases::archive(cases::bundle(verified)))) +
         "</dl>\n";
}

}  // namespace

std::string case_page(const cases::Case& verified, std::span<const cases::StageRun> runs) {
  std::string body = introduction(verified);
  for (const cases::StageRun& run : runs) body += stage_section(run);
  return page(verified.title.empty() ? verified.id : verified.id + ": " + verified.title,
              body.append(kScope) + provenance(verified));
}

}  // namespace joinery::report
