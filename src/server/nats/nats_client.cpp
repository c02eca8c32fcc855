#include "server/nats/nats_client.hpp"

#include "server/net/address.hpp"
#include "storage/worker.hpp"

#include <fmt/core.h>
#include <nats/nats.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <optional>
#include <utility>

namespace joinery::server {
namespace {

constexpr std::int64_t kWriteDeadline = 10'000;
constexpr std::int64_t kTimeToEnd = 2000;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// libnats keeps the detail for the thread that failed, after the place in its own source.
std::string cause_of(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  const std::string_view detail = text == nullptr || last != status ? "" : text;
  const std::size_t place_end = detail.find("): ");
  return std::string(place_end == std::string_view::npos ? natsStatus_GetText(status)
                                                         : detail.substr(place_end + 3));
}

void check(natsStatus status, std::string_view what) {
  if (status != NATS_OK)
    throw std::invalid_argument(fmt::format("{}: cannot be used: {}", what, cause_of(status)));
}

Owned<natsOptions> options_from(const NatsOptions& given, const std::string& name) {
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options), "libnats");
  Owned<natsOptions> owned(options, natsOptions_Destroy);
  std::vector<const char*> urls;
  std::deque<std::string> decoded;
  for (const std::string& url : given.urls)
    urls.push_back(decoded.emplace_back(percent_decoded(url)).c_str());
  check(natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size())), "--nats");
  natsOptions_SetName(options, ("joinery " + name).c_str());
  natsOptions_SetAllowReconnect(options, false);
  natsOptions_SetNoEcho(options, true);
  natsOptions_SetSendAsap(options, true);
  natsOptions_SetWriteDeadline(options, kWriteDeadline);
  natsOptions_SetSecure(options, given.uses_tls());
  if (const std::string& file = given.tls.authority; !file.empty())
    check(natsOptions_LoadCATrustedCertificates(options, file.c_str()), file);
  if (const std::string& file = given.tls.certificate; !file.empty())
    check(natsOptions_LoadCertificatesChain(options, file.c_str(), given.tls.key.c_str()), file);
  if (const std::string& file = given.credentials; !file.empty()) {
    if (!std::ifstream(file)) throw std::invalid_argument(file + ": cannot be read");
    check(natsOptions_SetUserCredentialsFromFiles(options, file.c_str(), nullptr), file);
  }
  return owned;
}

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

std::string header_of(natsMsg* message, const char* name) {
  const char* value = nullptr;
  natsMsgHeader_Get(message, name, &value);
  return text_of(value);
}

}  // namespace

class NatsClient::State {
 public:
  State(Owned<natsOptions> options, std::function<void()> wake)
      : options_(std::move(options)), wake_(std::move(wake)) {
    natsOptions_SetClosedCB(options_.get(), on_closed, this);
    natsOptions_SetErrorHandler(options_.get(), on_error, this);
  }

  ~State() {
    close();
    worker_.reset();
    options_.reset();
    nats_CloseAndWait(kTimeToEnd);  // Until then, its threads may call this.
  }

  void open(std::vector<std::string> subjects) {
    worker_->post(
        [this, subjects = std::move(subjects), number = wanted_] { connect(subjects, number); });
  }

  void publish(std::string subject, std::string reply, std::string data) {
    worker_->post(
        [this, subject = std::move(subject), reply = std::move(reply), data = std::move(data)] {
          if (!connection_ || !is_current(connection_.get())) return;
          const auto size = static_cast<int>(data.size());
          const natsStatus status =
              reply.empty()
                  ? natsConnection_Publish(connection_.get(), subject.c_str(), data.data(), size)
                  : natsConnection_PublishRequest(connection_.get(), subject.c_str(), reply.c_str(),
                                                  data.data(), size);
          if (status != NATS_OK)
            report(connection_.get(), {.kind = Event::Kind::closed, .data = cause_of(status)});
        });
  }

  void close() {
    {
      const std::lock_guard lock(mutex_);
      ++wanted_;
      current_ = nullptr;
      events_.clear();
    }
    worker_->post([this] {
      if (connection_) natsConnection_Close(connection_.get());
      subscriptions_.clear();
      connection_.reset();
    });
  }

  std::deque<Event> take_events() {
    const std::lock_guard lock(mutex_);
    return std::exchange(events_, {});
  }

 private:
  struct Subscription {
    State* state;
    std::size_t number;
  };

  void connect(const std::vector<std::string>& subjects, std::uint64_t number) {
    natsConnection* made = nullptr;
    natsStatus status = natsConnection_Connect(&made, options_.get());
    connection_.reset(made);
    if (const std::lock_guard lock(mutex_); number == wanted_) {
      current_ = made;
    } else {
      return;
    }
    for (std::size_t at = 0; at < subjects.size() && status == NATS_OK; ++at) {
      if (at == closures_.size()) closures_.push_back({this, at});
      natsSubscription* subscription = nullptr;
      status = natsConnection_Subscribe(&subscription, made, subjects[at].c_str(), on_message,
                                        &closures_[at]);
      subscriptions_.emplace_back(subscription, natsSubscription_Destroy);
    }
    if (status == NATS_OK) {
      report(made,
             {Event::Kind::opened, static_cast<std::size_t>(natsConnection_GetMaxPayload(made))});
    } else {
      report(made, {.kind = Event::Kind::closed, .data = cause_of(status)});
    }
  }

  static void on_message(natsConnection* connection, natsSubscription* /*subscription*/,
                         natsMsg* message, void* closure) {
    const Owned<natsMsg> owned(message, natsMsg_Destroy);
    const auto [state, number] = *static_cast<Subscription*>(closure);
    Event event{
        Event::Kind::message,
        number,
        natsMsg_GetSubject(message),
        text_of(natsMsg_GetReply(message)),
        {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))}};
    if (event.data.empty()) {
      event.status = header_of(message, "Status");
      event.last_delivered = header_of(message, "Nats-Last-Consumer");
      event.stalled_on = header_of(message, "Nats-Consumer-Stalled");
    }
    state->report(connection, std::move(event));
  }

  static void on_closed(natsConnection* connection, void* state) {
    on_error(connection, nullptr, NATS_CONNECTION_CLOSED, state);
  }

  static void on_error(natsConnection* connection, natsSubscription* /*subscription*/,
                       natsStatus status, void* state) {
    const char* detail = nullptr;
    natsConnection_GetLastError(connection, &detail);
    static_cast<State*>(state)->report(
        connection, {.kind = Event::Kind::closed,
                     .data = text_of(detail).empty() ? natsStatus_GetText(status) : detail});
  }

  bool is_current(const natsConnection* connection) {
    const std::lock_guard lock(mutex_);
    return connection == current_;
  }

  void report(const natsConnection* connection, Event event) {
    const std::lock_guard lock(mutex_);
    if (connection != current_) return;
    if (events_.empty()) wake_();
    events_.push_back(std::move(event));
  }

  Owned<natsOptions> options_;
  std::function<void()> wake_;

  std::mutex mutex_;
  std::uint64_t wanted_ = 0;  // Counts the calls of `close`.
  const natsConnection* current_ = nullptr;
  std::deque<Event> events_;

  // Only the worker uses these.
  Owned<natsConnection> connection_{nullptr, natsConnection_Destroy};
  std::vector<Owned<natsSubscription>> subscriptions_;
  std::deque<Subscription> closures_;

  std::optional<storage::Worker> worker_{std::in_place, "nats", [] {}};
};

NatsClient::NatsClient(const NatsOptions& options, const std::string& name,
                       std::function<void()> wake)
    : state_(std::make_unique<State>(options_from(options, name), std::move(wake))) {}

NatsClient::~NatsClient() = default;

void NatsClient::open(std::vector<std::string> subjects) { state_->open(std::move(subjects)); }

void NatsClient::publish(std::string subject, std::string reply, std::string data) {
  state_->publish(std::move(subject), std::move(reply), std::move(data));
}

void NatsClient::close() { state_->close(); }

std::deque<NatsClient::Event> NatsClient::take_events() { return state_->take_events(); }

}  // namespace joinery::server
