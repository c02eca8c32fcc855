#include "check/scenario.hpp"

#include "check/message.hpp"
#include "check/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

constexpr std::size_t kShownWidth = 40;

void append_items(std::string& json, std::span<const Value> items) {
  for (const Value& item : items) json.append(", ").append(item.text());
}

void append_event(std::string& json, const Setting& setting, const Event& event) {
  const std::string& replica = setting.replicas[event.replica].text();
  switch (event.kind) {
    case Event::Kind::update:
    case Event::Kind::clock: {
      const Update& update = setting.update(event.operand);
      json.append("[").append(Value::string(update.name).text()).append(", ").append(replica);
      append_items(json, update.arguments);
      break;
    }
    case Event::Kind::sync:
      json.append(event.spelled_send ? "[\"send\", " : "[\"sync\", ");
      json.append(setting.replicas[event.operand].text()).append(", ").append(replica);
      break;
    case Event::Kind::deliver:
      json.append("[\"deliver\", ").append(std::to_string(event.operand));
      json.append(", ").append(replica);
      break;
    case Event::Kind::restart:
      json.append("[\"restart\", ").append(replica);
      break;
  }
  json += ']';
}

}  // namespace

bool takes_part(std::span<const Event> events, std::size_t replica) {
  return std::ranges::any_of(events, [&](const Event& event) {
    return event.replica == replica ||
           (event.kind == Event::Kind::sync && event.operand == replica);
  });
}

std::string name_of(const Setting& setting, std::size_t replica) {
  const std::string name = setting.replicas[replica].as_string();
  return name.empty() ? "\"\"" : printable(name, kShownWidth);
}

std::string describe(const Setting& setting, const Event& event, std::size_t argument_width) {
  const std::string replica = name_of(setting, event.replica);
  switch (event.kind) {
    case Event::Kind::sync:
      return fmt::format("{} {} -> {}", event.spelled_send ? "send" : "sync",
                         name_of(setting, event.operand), replica);
    case Event::Kind::deliver:
      return fmt::format("deliver #{} -> {}", event.operand, replica);
    case Event::Kind::restart:
      return "restart " + replica;
    case Event::Kind::clock:
      return fmt::format("clock {} {}", replica, offset_in_words(offset_of(setting, event)));
    case Event::Kind::update:
      break;
  }
  const Update& update = setting.update(event.operand);
  std::string text = replica + ": " + printable(update.name, kShownWidth);
  for (const Value& argument : update.arguments) text += " " + shown(argument, argument_width);
  return text;
}

std::string event_json(const Setting& setting, const Event& event) {
  std::string json;
  append_event(json, setting, event);
  return json;
}

std::string events_json(const Setting& setting, std::span<const Event> events) {
  std::string json = "[";
  json.reserve(events.size() * 24);
  for (const Event& event : events)
    append_event(json.size() > 1 ? json += ", " : json, setting, event);
  json += ']';
  return json;
}

std::string scenario_json(const Setting& setting, std::span<const Event> events) {
  return fmt::format(R"({{{}, "events": {}}})", setting_json(setting),
                     events_json(setting, events));
}

std::string setting_json(const Setting& setting) {
  std::string replicas;
  append_items(replicas, setting.replicas);
  return fmt::format(R"("type": {}, "replicas": [{}]{})", Value::string(setting.type).text(),
                     replicas.erase(0, 2),
                     setting.skew ? fmt::format(R"(, "skew": {})", *setting.skew) : "");
}

}  // namespace joinery::checker
