#include "server/nats/nats_protocol.hpp"

#include "server/nats/credentials.hpp"
#include "server/nats/nats_failure.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace joinery::server::nats {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr std::size_t kMaxLine = 1'048'576;
constexpr std::size_t kMaxMessage = std::size_t{64} << 20U;  // As much as NATS advises.
constexpr std::size_t kMaxErrorText = 500;

[[noreturn]] void refuse() { throw NatsFailure("it does not speak NATS's protocol"); }

// Empty if there are no more.
std::string_view take_word(std::string_view& line) {
  constexpr std::string_view kBlanks = " \t\r\n";
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(kBlanks));
  line.remove_prefix(word.size());
  return word;
}

std::size_t number_of(std::string_view word) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end()) refuse();
  return number;
}

Greeting greeting_of(std::string_view text) try {
  const auto info = nlohmann::json::parse(text);
  return {info.value("tls_required", false), info.value("tls_available", false),
          info.at("max_payload").get<std::size_t>(), info.value("nonce", "")};
} catch (const nlohmann::json::exception&) {
  refuse();
}

// "NATS/1.0 100 Idle Heartbeat", and then lines such as "Nats-Last-Consumer: 7".
void read_headers(std::string_view headers, Message& message) {
  while (!headers.empty()) {
    std::string_view line = headers.substr(0, headers.find('\n'));
    headers.remove_prefix(std::min(line.size() + 1, headers.size()));
    const std::string_view name = take_word(line);
    if (name == "NATS/1.0") message.status = take_word(line);
    if (name == "Nats-Last-Consumer:") message.last_delivered = take_word(line);
    if (name == "Nats-Consumer-Stalled:") message.stalled_on = take_word(line);
  }
}

// The line is "subject subscription [reply] [header-size] size". `rest` is what follows the line.
std::optional<Message> take_message(std::string_view line, bool has_headers,
                                    std::string_view& rest) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = take_word(line)).empty();) words.push_back(word);
  const std::size_t fewest = has_headers ? 4 : 3;
  if (words.size() != fewest && words.size() != fewest + 1) refuse();
  const std::size_t size = number_of(words.back());
  const std::size_t header_size = has_headers ? number_of(words[words.size() - 2]) : 0;
  if (size > kMaxMessage) throw NatsFailure("it sent a message of more than 64 MiB");
  if (rest.size() < size + kLineEnd.size()) return std::nullopt;
  if (header_size > size || !rest.substr(size).starts_with(kLineEnd)) refuse();

  Message message{number_of(words[1]), std::string(words[0]),
                  std::string(words.size() > fewest ? words[2] : ""),
                  std::string(rest.substr(header_size, size - header_size))};
  if (message.data.empty()) read_headers(rest.substr(0, header_size), message);
  rest.remove_prefix(size + kLineEnd.size());
  return message;
}

}  // namespace

std::optional<Operation> take_operation(std::string_view& input) {
  const std::size_t end = input.substr(0, kMaxLine).find(kLineEnd);
  if (end == std::string_view::npos) {
    if (input.size() >= kMaxLine) refuse();
    return std::nullopt;
  }
  std::string_view line = input.substr(0, end);
  std::string_view rest = input.substr(end + kLineEnd.size());
  const std::string_view verb = take_word(line);

  std::optional<Operation> operation;
  if (verb == "MSG" || verb == "HMSG") {
    if (std::optional<Message> message = take_message(line, verb == "HMSG", rest))
      operation = std::move(*message);
  } else if (verb == "PING") {
    operation = Ping{};
  } else if (verb == "PONG") {
    operation = Pong{};
  } else if (verb == "INFO") {
    operation = greeting_of(line);
  } else if (verb == "-ERR") {
    throw NatsFailure(fmt::format("it says{}", line.substr(0, kMaxErrorText)));
  } else {
    refuse();
  }
  if (operation) input = rest;
  return operation;
}

void append_login(std::string& output, const Identity& identity, const Greeting& greeting,
                  bool has_tls) {
  nlohmann::json fields{
      {"name", identity.name}, {"lang", "C++"},           {"protocol", 1},
      {"verbose", false},      {"pedantic", false},       {"echo", false},
      {"headers", true},       {"tls_required", has_tls}, {"no_responders", true}};
  if (const auto& login = identity.login) {
    fields[login->password ? "user" : "auth_token"] = login->user;
    if (login->password) fields["pass"] = *login->password;
  }
  if (!identity.credentials_file.empty()) {
    const Credentials credentials(identity.credentials_file);  // Each time, as they get renewed.
    fields["jwt"] = credentials.jwt();
    fields["sig"] = credentials.sign(greeting.nonce);
  }
  output += fmt::format("CONNECT {}\r\n",
                        fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void append_subscription(std::string& output, std::string_view subject, std::size_t number) {
  output += fmt::format("SUB {} {}\r\n", subject, number);
}

void append_publication(std::string& output, std::string_view subject, std::string_view reply,
                        std::string_view data) {
  output += fmt::format("PUB {} {}{}{}\r\n", subject, reply, reply.empty() ? "" : " ", data.size());
  output.append(data).append(kLineEnd);
}

}  // namespace joinery::server::nats
