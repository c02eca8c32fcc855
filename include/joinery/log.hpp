#pragma once

#include <joinery/encoding.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace joinery {

/// What `read_log` does about damage that is no torn append.
enum class OnDamage : std::uint8_t {
  refuse,  ///< Throws `DecodeError`, with the offset.
  skip,    ///< Merges the other records. The replica has lost updates, so it must take a new id.
};

template <class State>
struct LogContents {
  State state;              ///< The merge of the records.
  std::size_t size = 0;     ///< Where the last whole one ends. Cut the file there before appending.
  std::size_t skipped = 0;  ///< How many bytes were damaged.
};

namespace detail {

std::string frame_record(std::string_view envelope);

/// Calls `take(envelope)` for each whole record. Gives `size` and `skipped`.
std::pair<std::size_t, std::size_t> read_records(std::string_view log, OnDamage on_damage,
                                                 const std::function<void(std::string_view)>& take);

}  // namespace detail

/// A delta or a whole state, as bytes to append to a log.
template <Mergeable State>
[[nodiscard]] std::string log_record(const State& state) {
  return detail::frame_record(encode(state));
}

/// Reads appended records, up to a tail that a crash has torn. Throws `DecodeError` for bytes that
/// are not a log, and for a whole record that `decode` refuses.
template <Mergeable State>
[[nodiscard]] LogContents<State> read_log(std::string_view log,
                                          OnDamage on_damage = OnDamage::refuse) {
  LogContents<State> contents;
  // In batches, since a tree takes many late moves far faster together than one by one.
  constexpr std::size_t kBatchBytes = 65'536;
  State batch;
  std::size_t batch_bytes = 0;
  const auto [size, skipped] = detail::read_records(log, on_damage, [&](std::string_view envelope) {
    if (batch_bytes >= kBatchBytes) {
      detail::merge_unclocked(contents.state, std::exchange(batch, State()));
      batch_bytes = 0;
    }
    auto record = decode<State>(envelope, envelope.size());
    if (std::exchange(batch_bytes, batch_bytes + envelope.size()) == 0) {
      batch = std::move(record);
    } else {
      detail::merge_unclocked(batch, record);
    }
  });
  detail::merge_unclocked(contents.state, batch);
  contents.size = size;
  contents.skipped = skipped;
  return contents;
}

}  // namespace joinery
