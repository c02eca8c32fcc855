#pragma once

#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::server {

/// The client does not speak RESP, or has passed a limit. Nothing that follows can be trusted.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Splits a client's bytes into requests: RESP arrays, or inline commands.
///
/// It copies nothing but inline words, and a declared length allocates nothing. A request
/// that comes in pieces is read on from where the last piece ended.
class RequestParser {
 public:
  static constexpr std::size_t kMaxInline = 65'536;

  /// Before `AUTH`, a request is at most this many words.
  static constexpr std::int64_t kMaxWordsBeforeAuth = 10;

  /// Reads the request at the front of `input`, adds its words, and returns its size in bytes. If
  /// it is not all there, it returns 0, and the next call must be for the same request. Throws
  /// `ProtocolError`, also for a request of more than `limit` bytes.
  std::size_t parse(std::string_view input, std::size_t limit, std::vector<std::string_view>& words,
                    bool is_authenticated = true);

  /// The words given so far are no longer in use.
  void release_words() {
    if (!unquoted_.empty()) unquoted_.clear();
  }

  /// The next call is for an earlier request than the last.
  void rewind() { progress_ = {}; }

 private:
  // How much of a request has been read.
  struct Progress {
    std::size_t bytes = 0;
    std::int64_t words_left = 0;
  };

  bool read_array(std::string_view input, std::size_t limit, bool is_authenticated,
                  std::vector<std::string_view>* words);
  std::size_t parse_inline(std::string_view input, std::size_t limit,
                           std::vector<std::string_view>& words);

  Progress progress_;
  std::deque<std::string> unquoted_;
};

}  // namespace joinery::server
