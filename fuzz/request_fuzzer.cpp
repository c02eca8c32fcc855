// Any bytes must give the same requests, and the same refusal, whole or a byte at a time.

#include "server/clients/request_parser.hpp"

#include <cstdlib>

namespace {

using joinery::server::ProtocolError;
using joinery::server::RequestParser;

constexpr std::size_t kLimit = 600;

struct Outcome {
  std::vector<std::vector<std::string>> requests;
  std::string refusal;

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

Outcome parse_in_pieces(std::string_view input, std::size_t piece) {
  Outcome outcome;
  RequestParser parser;
  std::vector<char> arrived;
  try {
    for (std::size_t at = 0; at < input.size(); at += piece) {
      const std::string_view next = input.substr(at, piece);
      arrived.insert(arrived.end(), next.begin(), next.end());
      arrived.shrink_to_fit();  // So that the bytes move, and reading past them is caught.
      std::vector<std::string_view> words;
      while (const std::size_t size =
                 parser.parse({arrived.data(), arrived.size()}, kLimit, words)) {
        if (size > kLimit) std::abort();
        outcome.requests.emplace_back(words.begin(), words.end());
        arrived.erase(arrived.begin(), arrived.begin() + static_cast<std::ptrdiff_t>(size));
        words.clear();
      }
      if (!words.empty()) std::abort();
    }
  } catch (const ProtocolError& error) {
    outcome.refusal = error.what();
  }
  return outcome;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (parse_in_pieces(input, size) != parse_in_pieces(input, 1)) std::abort();
  return 0;
}
