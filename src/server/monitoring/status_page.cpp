#include "server/monitoring/status_page.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace joinery::server {
namespace {

using Row = Status::Row;

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --up: #1a7f4b; --relayed: #a66a00; --down: #c62f2f; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
h1 small { font-weight: normal; font-size: 1rem; }
h2 { font-size: 1.1rem; margin-top: 2rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .25rem 1rem .25rem 0; border-bottom: 1px solid #8884; overflow-wrap: anywhere; }
.verdict { border-left: 5px solid var(--up); background: #8881; padding: .5rem 1rem; overflow-wrap: anywhere; }
.verdict.trouble { border-color: var(--down); }
meter { width: 100%; height: 1.5rem; }
svg { display: block; margin: auto; max-width: 100%; max-height: 70vh; }
svg text { fill: currentColor; font-size: 14px; text-anchor: middle; }
circle { fill: currentColor; }
line { stroke-width: 3; }
.up { stroke: var(--up); fill: var(--up); }
.relayed { stroke: var(--relayed); fill: var(--relayed); stroke-dasharray: 10 5; }
.down { stroke: var(--down); fill: var(--down); stroke-dasharray: 3 6; }
)";

std::string as_html(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {absl::string_view("\0", 1), "?"}});
}

std::vector<Status::Fields> as_fields(const std::vector<commands::Facts>& things) {
  std::vector<Status::Fields> all;
  for (const commands::Facts& facts : things) {
    Status::Fields& fields = all.emplace_back();
    for (const auto& [name, value] : facts) {
      fields.emplace(name,
                     std::visit([](const auto& held) { return fmt::to_string(held); }, value));
    }
  }
  return all;
}

// The first row has the headings.
std::string html_table(const std::vector<Row>& rows) {
  std::string html = "<table>";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", as_html(cell));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::uint64_t number_in(const std::string& text) {
  return std::strtoull(text.c_str(), nullptr, 10);
}

std::string verdict_on(Status& status) {
  Status::Fields& self = status.self;
  const Advice advice(status);
  Row lines = advice.on_members;
  std::ranges::copy(advice.on_homes, std::back_inserter(lines));
  for (Status::Fields& peer : status.peers) {  // A busy link always has some writes on their way.
    if (peer["link"] != "down" && number_in(peer["lag_seconds"]) >= 10) {
      lines.push_back(
          fmt::format("{0} is {1} s behind. If that does not shrink, see the page of {0}.",
                      peer["name"], peer["lag_seconds"]));
    }
  }
  const std::uint64_t limit = number_in(self["maxmemory"]);
  if (limit > 0 && number_in(self["used_memory"]) > limit / 10 * 9 &&
      self["maxmemory_policy"] == "noeviction") {
    lines.emplace_back(
        "Memory is nearly full, and writes are refused once it is. Delete keys, or use `CONFIG "
        "SET` to raise maxmemory or choose a maxmemory-policy.");
  }
  if (!self["shard_outage"].empty())
    lines.push_back("This shard serves no slot: " + self["shard_outage"] + '.');
  if (self["paging_failing"] == "1")
    lines.emplace_back(
        "Tombstones cannot be moved to disk, and stay in memory. Free some space there.");
  if (self["etcd_failing"] == "1")
    lines.emplace_back("etcd does not answer, so no home can fail over. The log has the cause.");
  if (lines.empty()) return "<p class=verdict>All is well.</p>\n";
  std::string html = "<div class=\"verdict trouble\"><b>This needs attention.</b><ul>";
  for (const std::string& line : lines) html += "<li>" + as_html(line) + "</li>";
  return html + "</ul></div>\n";
}

// This member lies in the middle, with the others around it.
std::string picture_of(Status& status) {
  const auto count = static_cast<double>(status.peers.size());
  const double radius = std::max(110.0, count * 16);
  std::string shapes;
  for (double place = 0; Status::Fields & peer : status.peers) {
    const double angle = 2 * std::numbers::pi * place++ / count;
    const double y = radius * std::sin(angle);
    shapes += fmt::format(
        "<g class=\"{0}\"><title>{1}: {0}</title><line x2=\"{2:.0f}\" y2=\"{3:.0f}\"/><circle "
        "class=\"{0}\" cx=\"{2:.0f}\" cy=\"{3:.0f}\" r=\"9\" stroke-width=\"0\"/></g>"
        "<text x=\"{2:.0f}\" y=\"{4:.0f}\">{1}</text>\n",
        as_html(peer["link"]), as_html(peer["name"]), radius * 1.8 * std::cos(angle), y,
        y + (y > 1 ? 28 : -16));
  }
  const double width = (radius * 3.6) + 160;
  const double height = count > 2 ? (radius * 2) + 80 : 90;
  return fmt::format(
      "<svg role=img aria-label=\"This member's links\" width=\"{0:.0f}\" viewBox=\"{2:.0f} "
      "{3:.0f} {0:.0f} {1:.0f}\">{4}"
      "<circle r=\"12\"/><text y=\"-20\" font-weight=\"bold\">{5}</text></svg>\n",
      width, height, -width / 2, -height / 2, shapes, as_html(status.self["name"]));
}

std::string members_of(Status& status) {
  if (status.peers.empty()) return "<p>This node has no peers.</p>\n";
  return picture_of(status) + html_table(status.peer_rows());
}

std::string memory_of(Status::Fields& self) {
  const std::uint64_t limit = number_in(self["maxmemory"]);
  const std::string meter = fmt::format("<meter max={} high={} optimum=0 value={}></meter>\n",
                                        limit, limit / 10 * 9, number_in(self["used_memory"]));
  return (limit == 0 ? "" : meter) +
         html_table({{"data", "limit", "policy", "whole process", "tombstones", "clients",
                      "commands a second"},
                     {self["used_memory_human"], limit == 0 ? "none" : self["maxmemory_human"],
                      self["maxmemory_policy"], self["used_memory_rss_human"], self["tombstones"],
                      self["connected_clients"], self["instantaneous_ops_per_sec"]}});
}

std::string homes_of(Status& status) {
  return status.homes.empty() ? "" : "<h2>Homes</h2>\n" + html_table(status.home_rows());
}

}  // namespace

Status status_from(const std::vector<commands::Section>& info,
                   const std::vector<commands::Facts>& peers,
                   const std::vector<commands::Facts>& homes) {
  Status status{.peers = as_fields(peers), .homes = as_fields(homes)};
  for (const commands::Section& section : info)
    status.self.insert(section.fields.begin(), section.fields.end());
  return status;
}

std::string status_page(Status status) {
  std::string body = "<p class=verdict>It is loading its data folder.</p>\n";
  if (status.self["state"] != "starting") {
    body = verdict_on(status) + "<h2>Members</h2>\n" + members_of(status) +
           "<h2>Memory and load</h2>\n" + memory_of(status.self) + homes_of(status);
  }
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content=\"width=device-width\">"
      "<meta http-equiv=refresh content=5>\n<title>{0} - Joinery</title><style>{1}</style>\n"
      "<h1>{0} <small>Joinery " JOINERY_VERSION ", {2}</small></h1>\n{3}</html>\n",
      as_html(status.self["name"]), kStyle, as_html(status.self["state"]), body);
}

}  // namespace joinery::server
