#include "check/signatures.hpp"

#include "check/message.hpp"
#include "check/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

void check_amount(const Json& json, Audience audience) {
  if (json.is_number_unsigned() || (json.is_number() && audience == Audience::anyone)) return;
  const Value amount(json);
  if (amount.as_unsigned()) return;
  const auto cause = [&] {
    if (!json.is_number()) return "is not a number";
    if (json.get<double>() < 0) return "is negative";
    return json.get<double>() < 0x1p64 ? "is fractional" : "would overflow";
  };
  throw InputError(fmt::format("the amount {} {}; it must be an integer from 0 to 2^64 - 1",
                               shown(amount, 40), cause()));
}

void check_argument(Argument kind, const Json& json, Audience audience,
                    const ReplicaCheck& check_replica) {
  if (kind == Argument::amount) check_amount(json, audience);
  if (kind == Argument::key) expect_string(json, "a key");
  if (kind == Argument::passage) expect_string(json, "the text to insert");
  if (kind == Argument::node) expect_string(json, "a node");
  if (kind == Argument::parent && !json.is_null())
    expect_string(json, "a parent other than null, the root,");
  if ((kind == Argument::index || kind == Argument::count) && !Value(json).as_unsigned()) {
    throw InputError(fmt::format("the {} {} is not an integer from 0 up",
                                 kind == Argument::index ? "index" : "count",
                                 shown(Value(json), 40)));
  }
  if (kind == Argument::replica) check_replica(json);
}

const Signature& signature_for(const Type& type, const Json& json, std::size_t first) {
  const Signature& signature =
      signature_of(type, json[0].get_ref<const std::string&>(), /*among_events=*/first == 2);
  if (json.size() == first + signature.arguments.size()) return signature;
  constexpr std::array kWords{"value", "amount", "key",    "to",   "index",
                              "count", "value",  "string", "node", "parent"};
  std::string form = fmt::format("[\"{}\"{}", signature.name, first == 2 ? ", replica" : "");
  for (const Argument kind : signature.arguments)
    form.append(", ").append(kWords.at(static_cast<std::size_t>(kind)));
  refuse_size(json, first + signature.arguments.size(), form + "]");
}

std::vector<std::string> names_in(const Type& type, bool with_common_events) {
  std::vector<std::string> names;
  names.reserve(type.updates.size());
  for (const Signature& update : type.updates) names.emplace_back(update.name);
  if (with_common_events)
    names.insert(names.end(), {"sync", "send", "deliver", "restart", "clock"});
  return names;
}

// What a search makes of an argument that has been checked.
Value generalised(Argument kind, Value argument) {
  if (kind == Argument::index) return any_place();
  if (kind == Argument::element && !has_fresh(argument)) return fresh_value();
  if (kind == Argument::count && argument.as_unsigned() == 0)
    throw InputError("a count of 0 deletes nothing");
  if (kind != Argument::passage) return argument;
  if (argument == fresh_value() || argument == any_place()) return Value::string("x");
  const std::string text = argument.as_string();
  const std::size_t length = code_points(text).size();
  if (length >= 1 && length <= kMaxPassage) return argument;
  throw InputError(fmt::format("a search inserts from 1 to {} code points at a time, not {}",
                               kMaxPassage, length));
}

}  // namespace

void refuse_size(const Json& event, std::size_t size, std::string_view form) {
  throw InputError(fmt::format("wrong number of arguments: {} takes {}, as in {}, but has {}",
                               event[0].dump(), size - 1, form, event.size() - 1));
}

const Signature& signature_of(const Type& type, const std::string& name, bool among_events) {
  const auto found = std::ranges::find(type.updates, name, &Signature::name);
  if (found != type.updates.end()) return *found;
  throw unknown(fmt::format("{} {}", type.name, among_events ? "event" : "update"), name,
                names_in(type, among_events));
}

bool is_foreign(const Type& type, const std::string& name) {
  return std::ranges::count(type.updates, name, &Signature::name) == 0 &&
         nearest(name, names_in(type, /*with_common_events=*/true)) == nullptr;
}

Update update_in(const Json& json, std::size_t first) {
  Update update{.name = json[0].get<std::string>()};
  for (std::size_t i = first; i < json.size(); ++i) update.arguments.emplace_back(json[i]);
  return update;
}

void check_arguments(const Type& type, const Json& event, Audience audience,
                     const ReplicaCheck& check_replica) {
  const Signature& signature = signature_for(type, event, 2);
  for (std::size_t i = 0; i < signature.arguments.size(); ++i)
    check_argument(signature.arguments[i], event[i + 2], audience, check_replica);
}

Update pattern_in(const Type& type, const Json& op, Audience audience,
                  const ReplicaCheck& check_replica) {
  const Signature& signature = signature_for(type, op, 1);
  Update update = update_in(op, 1);
  update.is_pattern = type.document != nullptr;
  for (std::size_t i = 0; i < signature.arguments.size(); ++i) {
    const Argument kind = signature.arguments[i];
    Value& argument = update.arguments[i];
    const bool stands_for_one = (kind == Argument::amount && argument == fresh_value()) ||
                                (kind == Argument::index && argument == any_place());
    if (!stands_for_one) check_argument(kind, op[i + 1], audience, check_replica);
    argument = generalised(kind, std::move(argument));
  }
  return update;
}

}  // namespace joinery::checker
