#include "report/diagram.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "report/diff.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::report {
namespace {

using checker::Event;

// In pixels. A row is as high as its words need, and its dot is this far from its top.
constexpr int kDotDepth = 16;
constexpr int kRing = 8;

constexpr std::string_view kArrowhead =
    R"(<marker id="head" viewBox="0 -4 9 8" refX="13" markerWidth="9" markerHeight="8" )"
    R"(markerUnits="userSpaceOnUse" orient="auto"><path class="head" d="M9 0L0 4V-4Z"/></marker>)";

// The page lays it out as a grid. Row 1 has the names, each event has a row, and the end has the
// last.
class Drawing {
 public:
  Drawing(const checker::Setting& setting, const checker::History& events,
          std::span<const checker::Answer> steps, std::span<const Mark> marks)
      : setting_(setting), events_(events), steps_(steps), marks_(marks) {
    for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
      if (takes_part(events, replica) || std::ranges::count(marks, replica, &Mark::replica) > 0)
        lanes_.push_back(replica);
    }
  }

  [[nodiscard]] std::string html() const {
    std::string body = lanes();
    for (std::size_t index = 0; index < events_.size(); ++index) {
      body += shapes(index);
      body += words(index, fmt::format("#{}", index), event_words(index));
    }
    if (!steps_.empty() && steps_.back().has_values())
      body += words(events_.size(), "end", end_words());
    return fmt::format(
        R"(<div class="scroll"><div class="diagram" style="--lanes: {}; --gap: {}px">{}</div></div>)"
        "\n",
        lanes_.size(), gap(), body);
  }

 private:
  [[nodiscard]] int gap() const { return lanes_.size() <= 2 ? 46 : 30; }  // Between lanes.

  [[nodiscard]] int x_of(std::size_t replica) const {
    return (static_cast<int>(std::ranges::find(lanes_, replica) - lanes_.begin()) * gap()) +
           (gap() / 2);
  }

  // It covers the rows of the events from `first` to before `last`, from the height of one dot to
  // that of the next.
  static std::string layer(std::size_t first, std::size_t last, std::string_view shapes) {
    return fmt::format(R"(<svg aria-hidden="true" style="grid-row: {} / {}; top: {}px">{}</svg>)",
                       first + 2, last + 2, kDotDepth, shapes);
  }

  [[nodiscard]] std::string lanes() const {
    std::string names;
    std::string lines(kArrowhead);
    for (const std::size_t replica : lanes_) {
      const std::string name = name_of(setting_, replica);
      names += fmt::format(R"(<b class="{}">{}</b>)",
                           checker::width_of(name) > 3 ? "long" : "short", escaped(name));
      lines += fmt::format(R"(<line class="lane" x1="{0}" y1="-{1}" x2="{0}" y2="100%"/>)",
                           x_of(replica), kDotDepth);
    }
    return fmt::format(R"(<div class="names">{}</div>{})", names,
                       events_.empty() ? "" : layer(0, events_.size(), lines));
  }

  [[nodiscard]] std::string shapes(std::size_t index) const {
    const Event& event = events_[index];
    const int x = x_of(event.replica);
    std::string earlier;
    std::string here;
    if (event.kind == Event::Kind::sync && event.operand == event.replica) {
      here = fmt::format(R"(<path class="arrow" d="M{} -12c14 -2 14 10 0 12"/>)", x);
    } else if (event.kind == Event::Kind::sync) {
      here = fmt::format(R"(<path class="arrow" d="M{} -7L{} 0"/>)", x_of(event.operand), x);
    } else if (event.kind == Event::Kind::deliver) {
      const int from = x_of(events_[event.operand].replica);
      earlier = layer(event.operand, index,
                      fmt::format(R"(<line class="arrow" x1="{}" x2="{}" y2="100%"/>)",
                                  from == x ? from + kRing : from, x));
    }
    here += fmt::format(R"(<circle class="{}" cx="{}" r="4"/>)",
                        event.is_message() ? "receipt" : "update", x);
    for (const Mark& mark : marks_) {
      if (mark.event == index)
        here += fmt::format(R"(<circle class="ring" cx="{}" r="{}"/>)", x_of(mark.replica), kRing);
    }
    return earlier + layer(index, index + 1, here);
  }

  static std::string words(std::size_t row, std::string_view number, std::string_view html) {
    return fmt::format(
        R"(<div class="words" style="grid-row: {}"><span class="faint">{}</span><div>{}</div></div>)"
        "\n",
        row + 2, number, html);
  }

  [[nodiscard]] std::string marked(std::size_t event, std::size_t replica) const {
    std::string html;
    for (const Mark& mark : marks_) {
      if (mark.event == event && mark.replica == replica)
        html += fmt::format(R"( <span class="bad">{}</span>)", escaped(mark.text));
    }
    return html;
  }

  // What is new since `other` stands out.
  [[nodiscard]] std::string reading(const checker::Answer& answer, std::size_t replica,
                                    const checker::Value& other, std::size_t event) const {
    const std::string report = report_in_words(setting_, answer, replica);
    return fmt::format(R"(<div class="reading">{} reads {}{}{}</div>)",
                       escaped(name_of(setting_, replica)),
                       diff_html(answer.values[replica], other, "mark"),
                       report.empty() ? "" : " (" + escaped(report) + ")", marked(event, replica));
  }

  [[nodiscard]] std::string event_words(std::size_t index) const {
    const Event& event = events_[index];
    std::string html =
        fmt::format(R"(<span class="label">{}</span>)", escaped(describe(setting_, event, 100)));
    if (event.has_further) html += ", which makes a further delta";
    if (index >= steps_.size() || !steps_[index].has_values())
      return html + marked(index, event.replica);
    const checker::Answer& before =
        steps_[index > 0 && steps_[index - 1].has_values() ? index - 1 : index];
    for (const std::size_t replica : lanes_) {
      if (replica == event.replica || before.values[replica] != steps_[index].values[replica] ||
          !marked(index, replica).empty())
        html += reading(steps_[index], replica, before.values[replica], index);
    }
    return html;
  }

  // Replicas that are marked show how they differ from each other.
  [[nodiscard]] std::string end_words() const {
    const checker::Answer& last = steps_.back();
    std::string html;
    for (const std::size_t replica : lanes_) {
      std::size_t other = replica;
      for (const Mark& mark : marks_) {
        if (mark.event == events_.size() && mark.replica != replica &&
            !marked(events_.size(), replica).empty())
          other = mark.replica;
      }
      html += reading(last, replica, last.values[other], events_.size());
    }
    return html;
  }

  const checker::Setting& setting_;
  const checker::History& events_;
  std::span<const checker::Answer> steps_;
  std::span<const Mark> marks_;
  std::vector<std::size_t> lanes_;  // The replicas that take part.
};

}  // namespace

std::string diagram(const checker::Setting& setting, const checker::History& events,
                    std::span<const checker::Answer> steps, std::span<const Mark> marks) {
  return Drawing(setting, events, steps, marks).html();
}

}  // namespace joinery::report
