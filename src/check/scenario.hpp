#pragma once

#include "check/value.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace joinery::checker {

/// An update without its replica, such as `["inc", 2]`.
struct Update {
  std::string name;
  std::vector<Value> arguments;
};

/// What the events of a history refer to.
struct Setting {
  std::string type;
  std::vector<Value> replicas;  // Their names.
  std::vector<Update> updates;
};

struct Event {
  enum class Kind : std::uint8_t { update, sync, deliver, restart };

  Kind kind = Kind::update;
  bool spelled_send = false;
  /// The one replica that it changes.
  std::uint16_t replica = 0;
  /// Which of the setting's updates, the source of a sync, or the event whose delta is delivered.
  std::uint32_t operand = 0;

  friend bool operator==(const Event&, const Event&) = default;
};

using History = std::vector<Event>;

struct Scenario {
  Setting setting;
  History events;
};

/// A replica's name, fit for a message.
std::string name_of(const Setting& setting, std::size_t replica);

/// For a person: `a: set "x"`, `sync a -> b`.
std::string describe(const Setting& setting, const Event& event);

/// Each of these is one line of JSON.
std::string update_json(const Update& update);
std::string events_json(const Setting& setting, std::span<const Event> events);
std::string scenario_json(const Setting& setting, std::span<const Event> events);

}  // namespace joinery::checker
