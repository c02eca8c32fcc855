#include "check/patterns.hpp"

#include "check/message.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

namespace joinery::checker {
namespace {

// A replica's n-th fresh character. With three replicas, a types "abc", b types "ABC" and c "012".
// One that is not ASCII stands for another that is not, and one that takes two units of UTF-16 for
// another such.
std::string fresh_character(std::string_view like, std::size_t replica, std::size_t replicas,
                            std::size_t serial) {
  constexpr std::string_view kAscii =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&()*+-/=?@^~";
  const std::size_t share = kAscii.size() / std::max<std::size_t>(replicas, 3);
  if (like.size() == 1 && serial < share) return {kAscii[(replica * share) + serial]};
  const std::size_t ideographs = like.size() == 4 ? 0x20000 : 0x4e00;
  const auto point =
      static_cast<char32_t>(ideographs + (replica * kMaxHistory * kMaxPassage) + serial);
  return boost::locale::conv::utf_to_utf<char>(std::u32string{point});
}

}  // namespace

const Value& any_place() {
  static const Value kAny = Value::string("$any");
  return kAny;
}

const Value& fresh_value() {
  static const Value kFresh = Value::string("$fresh");
  return kFresh;
}

bool has_fresh(const Value& value) {
  if (value.text().find(fresh_value().text()) == std::string::npos) return false;
  if (value.is_array()) return std::ranges::any_of(value.elements(), has_fresh);
  if (!value.is_object()) return value == fresh_value();
  return std::ranges::any_of(value.members(),
                             [](const auto& member) { return has_fresh(member.second); });
}

NextUpdates::NextUpdates(const Setting& setting, const Type* type, const Trace& trace,
                         std::uint16_t replica)
    : setting_(setting), type_(type), trace_(trace), replica_(replica) {
  for (const Write& write : trace.knowledge().writes) {
    if (write.origin == replica && write.is_update())
      fresh_used_ = std::max(fresh_used_, setting.update(write.update).fresh_used);
  }
  if (type != nullptr && type->document != nullptr)
    places_ = type->document->places(trace.read(replica));
}

std::optional<Event> NextUpdates::one(std::uint32_t given, std::array<std::size_t, 2> at) const {
  const Update& pattern = setting_.updates[given];
  if (!pattern.is_pattern && places_.empty()) return Event{.replica = replica_, .operand = given};

  Update update{.name = pattern.name};
  std::uint32_t used = fresh_used_;
  for (std::size_t position = 0; position < pattern.arguments.size(); ++position) {
    const Value& argument = pattern.arguments[position];
    const Argument kind = kind_of(pattern, position);
    const bool is_any = !places_.empty() && argument == any_place();
    update.arguments.push_back(is_any ? places_[at.at(position)] : freshened(argument, kind, used));
  }
  if (used != fresh_used_) update.fresh_used = used;
  if (!places_.empty()) {
    const Knowledge& knowledge = trace_.knowledge();
    const Seen heard(setting_, knowledge, knowledge.with_pasts(knowledge.seen[replica_]));
    const Value& read = trace_.read(replica_);
    if (!type_->document->misfit(update, read, heard).empty() ||
        type_->document->is_idle(update, read))
      return std::nullopt;
  }
  return Event{.replica = replica_, .operand = setting_.number_drawn(std::move(update))};
}

void NextUpdates::add_all(std::uint32_t given, std::vector<Event>& events) const {
  const Update& pattern = setting_.updates[given];
  const auto choices = [&](std::size_t position) {
    const bool is_any = !places_.empty() && position < pattern.arguments.size() &&
                        pattern.arguments[position] == any_place();
    return is_any ? places_.size() : 1;
  };
  for (std::size_t first = 0; first < choices(0); ++first) {
    for (std::size_t second = 0; second < choices(1); ++second) {
      if (const auto event = one(given, {first, second})) events.push_back(*event);
    }
  }
}

Argument NextUpdates::kind_of(const Update& update, std::size_t position) const {
  if (type_ == nullptr) return Argument::value;
  return std::ranges::find(type_->updates, update.name, &Signature::name)->arguments[position];
}

// A fresh value depends only on its replica's own past, so that histories which differ in the order
// of independent events still reach the same state.
Value NextUpdates::freshened(const Value& value, Argument kind, std::uint32_t& used) const {
  const std::size_t replicas = setting_.replicas.size();
  if (kind == Argument::passage) {
    const std::string like = value.as_string();
    std::string passage;
    for (const std::string_view point : code_points(like))
      passage += fresh_character(point, replica_, replicas, used++);
    return Value::string(passage);
  }
  if (!has_fresh(value)) return value;
  if (value.is_array()) {
    std::vector<Value> elements = value.elements();
    for (Value& element : elements) element = freshened(element, kind, used);
    return Value::array(elements);
  }
  if (value.is_object()) {
    std::map<Value, Value> members = value.members();
    for (auto& [key, member] : members) member = freshened(member, kind, used);
    return Value::object(members);
  }
  while (true) {
    const std::size_t serial = used++;
    Value fresh = kind == Argument::amount
                      ? Value::integer((serial * replicas) + replica_ + 1)
                      : Value::string(name_of(setting_, replica_) + std::to_string(serial + 1));
    if (!is_given(fresh)) return fresh;
  }
}

bool NextUpdates::is_given(const Value& value) const {
  const auto has_it = [&](const Value& argument) {
    return argument == value ||
           (value.is_string() && argument.text().find(value.text()) != std::string::npos);
  };
  return std::ranges::any_of(setting_.updates, [&](const Update& update) {
    return std::ranges::any_of(update.arguments, has_it);
  });
}

}  // namespace joinery::checker
