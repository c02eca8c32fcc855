#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace joinery::checker {

using Json = nlohmann::json;

inline constexpr std::size_t kMaxInputBytes = std::size_t{256} << 20U;
inline constexpr std::size_t kMaxNesting = 256;

/// The bytes of a file, or of standard input for "-". Throws `InputError` past `limit`.
std::string read_input(const std::filesystem::path& path, std::size_t limit = kMaxInputBytes);

/// What to do with an integer that has more digits than 64 bits or a double can keep.
enum class HugeIntegers : std::uint8_t { refuse, round };

/// Is offered each item of a top-level "events", beside the members read before that. An item that
/// it takes is left out of the document.
using EventTaker = std::function<bool(const Json& event, const Json& members)>;

/// Takes a byte-order mark and comments. Throws `InputError`, with the place, for anything else
/// that is not JSON, for a key that is repeated, and past `kMaxNesting`.
Json parse_json(std::string_view text, HugeIntegers huge = HugeIntegers::refuse,
                const EventTaker& take = {});

/// Each of these throws an `InputError` unless the JSON is what `what` should be.
const std::string& expect_string(const Json& json, std::string_view what);
const Json& expect_array(const Json& json, std::string_view what);
const Json& expect_object(const Json& json, std::string_view what);

/// The member of an object. Throws an `InputError` if it is missing.
const Json& member(const Json& object, const std::string& key);

/// Throws an `InputError` if the object has any other key.
void expect_only_keys(const Json& object, std::span<const std::string> keys);

}  // namespace joinery::checker
