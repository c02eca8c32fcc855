#pragma once

#include "check/update.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace joinery::checker {

/// The name of the event that sets a replica's wall clock.
inline constexpr std::string_view kClock = "clock";

/// What the events of a history refer to.
struct Setting {
  /// One of `updates`, or one that was drawn.
  [[nodiscard]] const Update& update(std::uint32_t number) const {
    const auto given = static_cast<std::uint32_t>(updates.size());
    return number < given ? updates[number] : (*drawn)[number - given];
  }
  [[nodiscard]] std::uint32_t number_drawn(Update update) const {
    return static_cast<std::uint32_t>(updates.size()) + drawn->number(std::move(update));
  }

  std::string type;
  std::vector<Value> replicas;  ///< Their names.
  std::vector<Update> updates;  ///< Those that a scenario or `--ops` gives.
  /// Whether "clock" sets a clock. A type of the user's own may have an update of that name.
  std::optional<bool> skew;
  /// The type is the user's own, though one of Joinery's has its name.
  bool is_namesake = false;
  std::shared_ptr<DrawnUpdates> drawn = std::make_shared<DrawnUpdates>();  ///< Copies share them.
};

struct Event {
  enum class Kind : std::uint8_t { update, sync, deliver, restart, clock };

  [[nodiscard]] bool is_message() const { return kind == Kind::sync || kind == Kind::deliver; }

  Kind kind = Kind::update;
  bool spelled_send : 1 = false;
  /// On receiving this message, the subject made a further delta of its own.
  bool has_further : 1 = false;
  /// The one replica that it changes.
  std::uint16_t replica = 0;
  /// The source of a sync, or the event whose delta is delivered. For an update, or a clock with
  /// its offset, its number in the setting.
  std::uint32_t operand = 0;

  friend bool operator==(const Event&, const Event&) = default;
};

using History = std::vector<Event>;

struct Scenario {
  Setting setting;
  History events;
};

/// Whether any event changes the replica, or merges it into another.
bool takes_part(std::span<const Event> events, std::size_t replica);

/// A replica's name, fit for a message.
std::string name_of(const Setting& setting, std::size_t replica);

/// For a person: `a: set "x"`, `sync a -> b`.
std::string describe(const Setting& setting, const Event& event, std::size_t argument_width = 40);

/// Each of these is one line of JSON.
std::string event_json(const Setting& setting, const Event& event);
std::string events_json(const Setting& setting, std::span<const Event> events);
std::string scenario_json(const Setting& setting, std::span<const Event> events);

/// The members of a scenario other than its events, without the braces.
std::string setting_json(const Setting& setting);

}  // namespace joinery::checker
