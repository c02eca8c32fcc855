#include "admin/redis_client.hpp"

#include "admin/pinned_certificate.hpp"
#include "commands/reply.hpp"

#include <fmt/core.h>
#include <hiredis/hiredis.h>

#include <sstream>
#include <utility>

namespace joinery::admin {
namespace {

constexpr int kPatience = 30;

Answer answer_of(const redisReply& reply) {
  Answer answer;
  if (reply.type == REDIS_REPLY_INTEGER) answer.text = std::to_string(reply.integer);
  if (reply.str != nullptr)
    (reply.type == REDIS_REPLY_ERROR ? answer.error : answer.text).emplace(reply.str, reply.len);
  for (const redisReply* element : std::span(reply.element, reply.elements))
    answer.elements.push_back(answer_of(*element));
  return answer;
}

server::Tls tls_of(const Target& target) {
  if (!target.pinned_certificate.empty())
    return tls_pinned_to(target.pinned_certificate, target.tls);
  return target.uses_tls ? server::tls_for(target.address.host, target.tls) : nullptr;
}

}  // namespace

Target Target::from_url(std::string_view url) {
  Target target{.uses_tls = url.starts_with("rediss://") || url.starts_with("valkeys://")};
  if (target.uses_tls || url.starts_with("redis://") || url.starts_with("valkey://"))
    url.remove_prefix(url.find("//") + 2);
  if (const std::size_t sign = url.rfind('@'); sign != std::string_view::npos) {
    const std::size_t colon = url.substr(0, sign).find(':');
    target.has_lone_word = colon == std::string_view::npos;
    if (!target.has_lone_word) target.user = server::percent_decoded(url.substr(0, colon));
    target.password = server::percent_decoded(url.substr(0, sign).substr(colon + 1));
    url.remove_prefix(sign + 1);
  }
  if (url.ends_with("/0")) url.remove_suffix(1);
  if (url.ends_with('/')) url.remove_suffix(1);
  if (url.find_first_of("/?") != std::string_view::npos &&
      url.find("//") == std::string_view::npos) {
    throw std::invalid_argument(
        "the URL has to end at the port: every database is used, and it takes no options");
  }
  const auto address = server::Address::parse(url, 6379);
  if (!address)
    throw std::invalid_argument("the URL is not one such as redis://:password@host:6379");
  target.address = *address;
  return target;
}

void Target::use_password(std::string secret) {
  if (std::exchange(has_lone_word, false)) user = password;
  password = std::move(secret);
}

std::map<std::string, std::string> Answer::fields() const {
  std::map<std::string, std::string> fields;
  for (std::size_t at = 0; at + 1 < elements.size(); at += 2) {
    fields[elements[at].text.value_or("")] = elements[at + 1].text.value_or("");
  }
  return fields;
}

std::int64_t Answer::number() const { return std::strtoll(text.value_or("").c_str(), nullptr, 10); }

Answer::Page Answer::take_page() {
  if (elements.size() != 2) throw std::runtime_error("a server's reply to a scan is malformed");
  Page page{elements[0].text.value_or("0")};
  for (Answer& word : elements[1].elements) page.words.push_back(std::move(word.text).value_or(""));
  return page;
}

RedisClient::RedisClient(const Target& target)
    : address_(target.address.text()),
      connection_(loop_.dial(target.address, tls_of(target))),
      reader_(redisReaderCreate(), redisReaderFree) {
  loop_.every(std::chrono::seconds(1), [this] {
    if (unparsed_) loop_.stop();
    if (++silent_seconds_ > kPatience) fail(fmt::format("no answer for {} seconds", kPatience));
  });
  connection_->start(
      {.opened = [this] { loop_.stop(); },
       .received =
           [this] {
             server::Inbox& inbox = connection_->inbox;
             if (unparsed_) {
               unparsed_->append(inbox.bytes());
             } else {
               redisReaderFeed(reader_.get(), inbox.bytes().begin(), inbox.size());
             }
             inbox.consume(inbox.size());
             loop_.stop();
           },
       .sent = [this] { loop_.stop(); },
       .ended =
           [this](const std::string& cause) {
             if (!cause.empty()) fail(cause);
             fail(has_answered_
                      ? "it closed the connection"
                      : "it closed the connection; if it uses TLS, the URL begins rediss://");
           }});
  wait();
  if (target.has_lone_word) {
    explain("WRONGPASS",
            "a lone word before the URL's @ is a password; for a user, write NAME:PASSWORD@, or "
            "NAME@ and give a password file");
  }
  if (!target.password.empty() || !target.user.empty())
    call({"AUTH", target.user.empty() ? "default" : target.user, target.password});
}

void RedisClient::wait() {
  silent_seconds_ = 0;
  loop_.run();
}

void RedisClient::fail(std::string_view cause) const {
  throw std::runtime_error(fmt::format("{}: {}", address_, cause));
}

void RedisClient::send(Words words) {
  // A request has the form of a reply that lists its words.
  commands::Reply(leaving_, commands::Protocol::resp2, SIZE_MAX).list(words);
  ++awaited_;
}

void RedisClient::flush() {
  if (leaving_.empty()) return;
  connection_->send(leaving_);
  while (connection_->unsent() > 0) wait();
}

Answer RedisClient::receive() {
  flush();
  void* parsed = nullptr;
  for (;; wait()) {
    if (redisReaderGetReply(reader_.get(), &parsed) != REDIS_OK)
      fail("it does not speak Redis's protocol");
    if (parsed != nullptr) break;
    connection_->receive();
  }
  --awaited_;
  has_answered_ = true;
  const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(parsed),
                                                           freeReplyObject);
  return answer_of(*reply);
}

Answer RedisClient::checked(Answer answer) const {
  if (!answer.error) return answer;
  const auto advice = advice_.find(answer.error_code());
  throw Refused(fmt::format("{}: {}{}", address_, *answer.error,
                            advice == advice_.end() ? "" : " (" + advice->second + ')'),
                answer.error_code());
}

void RedisClient::tell(Words words) {
  if (!unparsed_) unparsed_.emplace();
  send(words);
  flush();
}

std::string RedisClient::take_bytes() {
  connection_->receive();
  if (unparsed_.value().empty()) wait();
  return std::exchange(unparsed_.value(), {});
}

void RedisClient::wake() {
  loop_.post([this] { loop_.stop(); });
}

Answer RedisClient::attempt(Words words) {
  send(words);
  return receive();
}

std::map<std::string, std::string> RedisClient::info(std::string_view section) {
  std::map<std::string, std::string> fields;
  std::istringstream lines(
      (section.empty() ? call({"INFO"}) : call({"INFO", section})).text.value_or(""));
  for (std::string line; std::getline(lines >> std::ws, line, '\r');) {
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos) fields[line.substr(0, colon)] = line.substr(colon + 1);
  }
  return fields;
}

std::map<std::string, std::string> RedisClient::member_info() {
  std::map<std::string, std::string> fields = info();
  if (!fields.contains("joinery_version")) fail("it is not a Joinery");
  return fields;
}

}  // namespace joinery::admin
