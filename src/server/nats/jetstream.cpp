#include "server/nats/jetstream.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <ranges>

namespace joinery::server {
namespace {

using Json = nlohmann::json;

// JetStream's error codes.
constexpr int kNoPlacement = 10005;
constexpr int kTooFewServers = 10023;
constexpr int kNoStorage = 10047;
constexpr int kNameInUse = 10058;
constexpr int kNoSuchStream = 10059;
constexpr int kSubjectsTaken = 10065;
constexpr int kNotClustered = 10074;
constexpr int kAccountFull = 10002;
constexpr int kNoTier = 10120;
constexpr int kTooLargeForAccount = 10122;

constexpr std::int64_t kNanosecondsPerMillisecond = 1'000'000;

// A dot would end a subject's token, and no name has a tilde.
std::string token(std::string name) {
  std::ranges::replace(name, '.', '~');
  return name;
}

// Reads a reply, which may have one of these errors. Any other is thrown.
template <class Read>
auto read_reply(std::string_view text, std::initializer_list<int> expected, Read read) try {
  const Json reply = Json::parse(text);
  const int code = reply.contains("error") ? reply["error"].value("err_code", -1) : 0;
  if (code != 0 && std::ranges::count(expected, code) == 0)
    throw NatsFailure("JetStream says: " + reply["error"].value("description", "?"));
  return read(reply, code);
} catch (const Json::exception&) {
  throw NatsFailure("a reply is not JetStream's");
}

}  // namespace

JetStream::JetStream(const std::string& cluster, const std::string& name, const std::string& domain)
    : api_(domain.empty() ? "$JS.API" : "$JS." + domain + ".API"),
      stream_("JOINERY_" + token(cluster)),
      prefix_("joinery." + token(cluster)),
      name_(token(name)) {}

std::string JetStream::subject_of(const replication::hub::Piece& piece) const {
  if (piece.lane == Lane::status)
    return fmt::format("{}.stored.status.{}.{}", prefix_, name_, piece.index);
  if (piece.lane == Lane::batches) return prefix_ + ".stored.batches";
  if (piece.lane == Lane::mail) return prefix_ + ".stored.mail." + token(piece.to);
  return piece.to.empty() ? prefix_ + ".live" : prefix_ + ".live." + token(piece.to);
}

std::vector<std::string> JetStream::live_subjects() const {
  return {subject_of({Lane::live}), subject_of({Lane::live, name_})};
}

JetStream::Request JetStream::ask_info() const { return {api_ + ".STREAM.INFO." + stream_}; }

JetStream::Request JetStream::ask_stream(const StreamPlan& plan) const {
  const Json config{{"name", stream_},
                    {"subjects", {prefix_ + ".stored.>"}},
                    {"retention", "limits"},
                    {"discard", "old"},
                    {"storage", "file"},
                    {"max_bytes", plan.max_bytes()},
                    {"num_replicas", plan.replicas()}};
  return {api_ + ".STREAM.CREATE." + stream_, config.dump()};
}

// The member keeps its own place, so NATS has nothing to keep, redeliver or be told.
JetStream::Request JetStream::ask_consumer(Lane lane, std::uint64_t after, const std::string& inbox,
                                           Milliseconds heartbeat) const {
  Json config{
      {"deliver_subject", inbox}, {"ack_policy", "none"},
      {"flow_control", true},     {"idle_heartbeat", heartbeat * kNanosecondsPerMillisecond},
      {"mem_storage", true},      {"num_replicas", 1}};
  if (lane == Lane::status) {
    config.update(
        {{"filter_subject", prefix_ + ".stored.status.>"}, {"deliver_policy", "last_per_subject"}});
  } else {
    config.update({{"filter_subject", subject_of({lane, name_})},
                   {"deliver_policy", "by_start_sequence"},
                   {"opt_start_seq", after + 1}});
  }
  return {api_ + ".CONSUMER.CREATE." + stream_,
          Json{{"stream_name", stream_}, {"config", config}}.dump()};
}

std::optional<JetStream::StreamInfo> JetStream::read_info(std::string_view reply) const {
  return read_reply(
      reply, {kNoSuchStream}, [&](const Json& info, int code) -> std::optional<StreamInfo> {
        if (code != 0) return std::nullopt;
        const Json& config = info.at("config");
        const std::string subject = prefix_ + ".stored.>";
        if (std::ranges::count(config.value("subjects", std::vector<std::string>()), subject) ==
                0 ||
            config.at("retention") != "limits" || config.at("discard") != "old" ||
            config.value("no_ack", false)) {
          throw NatsFailure(
              fmt::format("the stream {} has to have the subject {}, retention by limits, "
                          "acknowledgements, and to discard old messages; change it, or delete it",
                          stream_, subject));
        }
        const Json& state = info.at("state");
        const auto limit = [&](const char* name) {
          return static_cast<std::size_t>(config.value<std::int64_t>(name, -1));
        };
        const std::string created = info.at("created");
        return StreamInfo{.created = created,
                          .first = state.at("first_seq"),
                          .last = state.at("last_seq"),
                          .max_message = limit("max_msg_size"),
                          .is_full = state.at("bytes") > limit("max_bytes") / 2 ||
                                     state.at("messages") > limit("max_msgs") / 2,
                          .is_being_made = created.starts_with("0001-")};  // Go's zero time.
      });
}

JetStream::Creation JetStream::read_creation(std::string_view reply) {
  using enum StreamPlan::Obstacle;
  return read_reply(reply,
                    {kNameInUse, kNotClustered, kNoPlacement, kTooFewServers, kNoStorage,
                     kAccountFull, kNoTier, kSubjectsTaken, kTooLargeForAccount},
                    [](const Json& info, int code) -> Creation {
                      if (code == 0 || code == kNameInUse) return {.is_made = code == 0};
                      if (code == kNotClustered) return {.obstacle = not_clustered};
                      if (code == kSubjectsTaken) return {.obstacle = subjects_taken};
                      if (code == kNoTier) return {.obstacle = no_tier};
                      // Only its words tell whether the servers are too few or too small.
                      const std::string words = info.at("error").value("description", "");
                      const bool lacks_servers =
                          code == kTooFewServers ||
                          (code == kNoPlacement && words.find("storage") == std::string::npos);
                      return {.obstacle = lacks_servers ? too_few_servers : no_room};
                    });
}

bool JetStream::read_consumer(std::string_view reply) {
  return read_reply(reply, {}, [](const Json& info, int /*code*/) {
    return info.at("num_pending") == 0 && info.at("delivered").at("consumer_seq") == 0;
  });
}

std::uint64_t JetStream::read_confirmation(std::string_view reply) {
  return read_reply(reply, {}, [](const Json& stored, int /*code*/) {
    return stored.at("seq").get<std::uint64_t>();
  });
}

// "$JS.ACK.stream.consumer.attempts.place.count.time.pending". Later servers add two tokens after
// "ACK", and may add one at the end.
JetStream::Delivery JetStream::read_delivery(std::string_view subject) {
  std::vector<std::uint64_t> numbers;
  for (const auto part : std::views::split(subject, '.'))
    std::from_chars(part.data(), part.data() + part.size(), numbers.emplace_back());
  if (numbers.size() < 9) throw NatsFailure("a delivery is not JetStream's");
  const std::size_t place = numbers.size() < 11 ? 5 : 7;
  return {numbers[place], numbers[place + 1], numbers[place + 3]};
}

}  // namespace joinery::server
