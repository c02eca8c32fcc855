#include <joinery/detail/reliable_stream.hpp>

#include <joinery/detail/wire.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>
#include <stdexcept>

namespace joinery::detail {
namespace {

constexpr Field kSessionMessage = 17;  // In `State`.
constexpr std::size_t kMaxOverhead = 72;
constexpr std::size_t kMinMessage = 128;
constexpr std::size_t kWindowMessages = 32;
constexpr unsigned kMaxDoublings = 5;

using FrameLength = std::uint32_t;

std::uint64_t random_tag() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1, std::uint64_t{1} << 48U)(device);
}

}  // namespace

ReliableStream::ReliableStream(std::size_t max_message, std::size_t max_frame,
                               std::chrono::milliseconds retry)
    : max_data_(std::min<std::size_t>(max_message, std::numeric_limits<std::int32_t>::max()) -
                kMaxOverhead),
      max_frame_(max_frame),
      retry_(std::min(retry, kLongestWait)),
      tag_(random_tag()) {
  if (max_message < kMinMessage) throw std::invalid_argument("max_message must be at least 128");
  if (retry.count() <= 0) throw std::invalid_argument("retry must be longer than 0");
}

void ReliableStream::begin(std::uint64_t round) {
  round_ = round;
  Flow fresh;
  std::swap(flow_, fresh);
}

void ReliableStream::write(std::string_view frame) {
  const auto length = static_cast<FrameLength>(frame.size());
  flow_.outgoing.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(frame);
}

void ReliableStream::receive(std::string_view message) {
  Reader reader(
      Reader(unseal(message, message.size())).only(kSessionMessage, "a session's message"));
  const std::uint64_t round = reader.number(1);
  const std::uint64_t from = reader.number(2);
  const std::uint64_t to = reader.number(3);
  const std::uint64_t received = reader.number(4);
  const std::uint64_t offset = reader.number(5);
  const std::string_view data = reader.bytes(6);
  reader.finish();
  require(from != 0 && std::max(round, offset) < std::uint64_t{1} << 62U,
          "a session's message is not valid");

  if (from == tag_) return;  // An echo.
  if (round < round_) {
    flow_.owes_answer = true;
    return;
  }
  if (round > round_) begin(round);
  if ((to != 0 && to != tag_) || (flow_.peer != 0 && flow_.peer != from) ||
      received > flow_.written()) {
    restart();
    return;
  }
  flow_.peer = from;
  take_acknowledgement(received);
  if (!data.empty() && flow_.is_reading) take_data(offset, data);
}

void ReliableStream::take_acknowledgement(std::uint64_t received) {
  if (received <= flow_.acknowledged) return;
  flow_.acknowledged = received;
  flow_.sent = std::max(flow_.sent, received);
  flow_.resend_at.reset();
  flow_.failed_tries = 0;
  if (backlog() <= flow_.outgoing.size() / 2) {
    std::string rest =
        flow_.outgoing.substr(received - std::exchange(flow_.outgoing_start, received));
    flow_.outgoing.swap(rest);
  }
}

void ReliableStream::take_data(std::uint64_t offset, std::string_view data) {
  flow_.owes_answer = true;
  std::string& kept = flow_.early[offset];
  if (data.size() > kept.size()) kept = data;
  for (auto next = flow_.early.begin(); next != flow_.early.end() && next->first <= flow_.received;
       next = flow_.early.erase(next)) {
    const std::size_t known = std::min(flow_.received - next->first, next->second.size());
    flow_.incoming.append(next->second, known);
    flow_.received += next->second.size() - known;
  }
  if (flow_.early.size() > 2 * kWindowMessages) flow_.early.erase(std::prev(flow_.early.end()));
}

std::optional<std::string> ReliableStream::read() {
  const std::string_view rest = std::string_view(flow_.incoming).substr(flow_.taken);
  FrameLength length = 0;
  if (rest.size() >= sizeof(length)) std::memcpy(&length, rest.data(), sizeof(length));
  if (length > max_frame_) {
    throw DecodeError("the peer sends " + std::to_string(length) +
                      " bytes at once, which is more than max_delta");
  }
  if (rest.size() < sizeof(length) + length) {
    if (std::exchange(flow_.taken, 0) > 0) std::string(rest).swap(flow_.incoming);
    return std::nullopt;
  }
  flow_.taken += sizeof(length) + length;
  return std::string(rest.substr(sizeof(length), length));
}

void ReliableStream::stop_reading() {
  flow_.is_reading = false;
  flow_.received = flow_.taken = 0;  // So the peer does not take its last message for accepted.
  flow_.incoming = {};
}

// A peer that may be away gets one message at each try.
std::uint64_t ReliableStream::window_end() const {
  const bool may_be_away = flow_.peer == 0 || flow_.failed_tries > 1;
  return std::min(flow_.written(),
                  flow_.acknowledged + (max_data_ * (may_be_away ? 1 : kWindowMessages)));
}

std::vector<std::string> ReliableStream::poll(Time now) {
  if (flow_.resend_at && now >= *flow_.resend_at) {
    flow_.resend_at.reset();
    flow_.sent = flow_.acknowledged;
    flow_.failed_tries = std::min(flow_.failed_tries + 1, kMaxDoublings);
  }
  std::vector<std::string> messages;
  while (flow_.sent < window_end()) {
    const std::string_view data = std::string_view(flow_.outgoing)
                                      .substr(flow_.sent - flow_.outgoing_start,
                                              std::min(max_data_, window_end() - flow_.sent));
    messages.push_back(message(flow_.sent, data));
    flow_.sent += data.size();
  }
  if (std::exchange(flow_.owes_answer, false) && messages.empty())
    messages.push_back(message(0, ""));
  if (!flow_.resend_at && backlog() > 0)
    flow_.resend_at = now + retry_ * (1U << flow_.failed_tries);
  return messages;
}

ReliableStream::Time ReliableStream::next_poll() const {
  if (flow_.owes_answer || flow_.sent < window_end() || (backlog() > 0 && !flow_.resend_at))
    return {};
  return flow_.resend_at.value_or(Time::max());
}

std::string ReliableStream::message(std::uint64_t offset, std::string_view data) const {
  Writer fields;
  fields.number(1, round_)
      .number(2, tag_)
      .number(3, flow_.peer)
      .number(4, flow_.received)
      .number(5, offset);
  if (!data.empty()) fields.bytes(6, data);
  return seal(Writer().bytes(kSessionMessage, fields.take()).take());
}

}  // namespace joinery::detail
