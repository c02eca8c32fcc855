#include "report/diagram.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace joinery::report {
namespace {

using checker::Event;

constexpr double kCharacter = 7.9;  // The width of one, in the page's monospace font.
constexpr double kLine = 16;
constexpr double kLaneGap = 84;
constexpr double kSlant = 26;  // How far a message travels to the right on its way.
constexpr std::size_t kShownWidth = 24;

double lane(std::size_t replica) { return 56 + (static_cast<double>(replica) * kLaneGap); }

class Drawing {
 public:
  Drawing(const checker::Setting& setting, std::span<const Mark> marks)
      : setting_(setting), marks_(marks) {
    for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
      text(4, lane(replica) + 4, "replica", name_of(setting, replica));
    }
    lanes_start_ = right_ + 10;
  }

  void add_event(const Event& event, const checker::Answer* after) {
    const std::size_t index = places_.size();
    const bool is_message = event.kind == Event::Kind::sync || event.kind == Event::Kind::deliver;
    const double x = right_ + 24 + (is_message ? kSlant : 0);
    const double y = lane(event.replica);
    places_.push_back({x, y});
    text(x - 8, 16, "index", fmt::format("#{}", index));

    if (event.kind == Event::Kind::sync) arrow({x - kSlant, lane(event.operand)}, {x, y});
    if (event.kind == Event::Kind::deliver) arrow(places_[event.operand], {x, y});
    if (!is_message) text(x - 4, y - 13, "label", label(event));
    shapes_ +=
        fmt::format(R"(<circle class="{}" cx="{:.0f}" cy="{}" r="4"><title>{}</title></circle>)",
                    is_message ? "receipt" : "update", x, y, escaped(describe(setting_, event)));

    double below = y + 2;
    if (after != nullptr && after->has_values()) {
      text(x + 8, below += kLine, "reading", shown(after->values[event.replica], kShownWidth));
      if (!after->reports.empty())
        text(x + 8, below += kLine, "reading", report_in_words(setting_, *after, event.replica));
    }
    for (const Mark& mark : marks_) {
      if (mark.event != index) continue;
      shapes_ +=
          fmt::format(R"(<circle class="ring" cx="{:.0f}" cy="{}" r="9"/>)", x, lane(mark.replica));
      text(x + 8, (mark.replica == event.replica ? below : lane(mark.replica) + 2) + kLine, "wrong",
           mark.text);
    }
  }

  std::string finish(const checker::Answer* last) {
    const double end = right_ + 30;
    text(end + 8, 16, "index", "end");
    std::string lanes;
    for (std::size_t replica = 0; replica < setting_.replicas.size(); ++replica) {
      lanes += fmt::format(R"(<path class="lane" d="M{:.0f} {}H{:.0f}"/>)", lanes_start_,
                           lane(replica), end);
      const auto mark = std::ranges::find_if(
          marks_, [&](const Mark& m) { return m.event == places_.size() && m.replica == replica; });
      if (last != nullptr && last->has_values()) {
        text(end + 8, lane(replica) + 4, mark == marks_.end() ? "label" : "wrong",
             shown(last->values[replica], kShownWidth));
      }
      if (mark != marks_.end()) text(end + 8, lane(replica) + 4 + kLine, "wrong", mark->text);
    }
    return fmt::format(
        R"(<div class="scroll"><svg role="img" aria-label="The history as a space-time diagram" width="{0:.0f}" height="{1}" viewBox="0 0 {0:.0f} {1}">{2}{3}</svg></div>)"
        "\n",
        right_ + 8, lane(setting_.replicas.size()) - 24, lanes, shapes_);
  }

 private:
  struct Point {
    double x;
    double y;
  };

  [[nodiscard]] std::string label(const Event& event) const {
    if (event.kind == Event::Kind::restart) return "restart";
    const checker::Update& update = setting_.updates[event.operand];
    std::string words = checker::printable(update.name, kShownWidth);
    for (const checker::Value& argument : update.arguments)
      words += " " + shown(argument, kShownWidth);
    return checker::printable(words, 2 * kShownWidth);
  }

  void text(double x, double y, std::string_view style, const std::string& words) {
    shapes_ +=
        fmt::format(R"(<text class="{}" x="{:.0f}" y="{}">{}</text>)", style, x, y, escaped(words));
    right_ = std::max(right_, x + (kCharacter * static_cast<double>(checker::width_of(words))));
  }

  // A message that stays on its line arches over it.
  void arrow(Point from, Point to) {
    const Point bend{(from.x + to.x) / 2, from.y == to.y ? to.y - 40 : (from.y + to.y) / 2};
    const double angle = std::atan2(to.y - bend.y, to.x - bend.x);
    const Point tip{to.x - (6 * std::cos(angle)), to.y - (6 * std::sin(angle))};
    shapes_ += fmt::format(R"(<path class="arrow" d="M{:.1f} {}Q{:.1f} {} {:.1f} {:.1f}"/>)",
                           from.x, from.y, bend.x, bend.y, tip.x, tip.y);
    shapes_ += fmt::format(
        R"svg(<path class="head" d="M1 0L-9 4V-4Z" transform="translate({:.1f} {:.1f}) rotate({:.1f})"/>)svg",
        tip.x, tip.y, angle * 180 / std::numbers::pi);
  }

  const checker::Setting& setting_;
  std::span<const Mark> marks_;
  std::string shapes_;
  std::vector<Point> places_;  // Of each event so far.
  double lanes_start_ = 0;
  double right_ = 0;  // Of all that has been drawn.
};

}  // namespace

std::string diagram(const checker::Setting& setting, const checker::History& events,
                    std::span<const checker::Answer> steps, std::span<const Mark> marks) {
  Drawing drawing(setting, marks);
  for (std::size_t index = 0; index < events.size(); ++index) {
    drawing.add_event(events[index], index < steps.size() ? &steps[index] : nullptr);
  }
  return drawing.finish(steps.empty() ? nullptr : &steps.back());
}

}  // namespace joinery::report
