#pragma once

#include <joinery/codec.hpp>
#include <joinery/detail/dotted_formats.hpp>
#include <joinery/detail/formats.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace joinery {

/// How many bytes `decode` accepts unless it is told otherwise.
inline constexpr std::size_t kDefaultDecodeLimit = std::size_t{256} << 20U;

/// A state, delta or summary as an `Envelope` of `joinery.proto`. Equal states give equal bytes.
/// Throws `std::length_error` past protobuf's 2 GiB.
template <Mergeable State>
[[nodiscard]] std::string encode(const State& state) {
  detail::EnvelopeWriter envelope;
  detail::write_state(state, envelope);
  return envelope.seal();
}

/// The inverse of `encode`. Throws `DecodeError` for bytes that are more than `limit`, truncated,
/// corrupt, of another CRDT or of a later version. The types of elements, keys and values are not
/// recorded, so bytes written with other ones may decode, to other values.
template <Mergeable State>
[[nodiscard]] State decode(std::string_view bytes, std::size_t limit = kDefaultDecodeLimit) {
  const detail::DecodeDepth depth;
  return detail::read_state<State>(detail::unseal(bytes, limit));
}

}  // namespace joinery
