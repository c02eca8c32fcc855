#include "server/server.hpp"

#include "commands/monitoring/monitors.hpp"
#include "commands/pubsub/notifications.hpp"
#include "commands/slot_routing.hpp"
#include "commands/tracking.hpp"
#include "keyspace/invariant.hpp"
#include "server/etcd/etcd.hpp"
#include "server/group_commit.hpp"
#include "server/live_settings.hpp"
#include "server/log.hpp"
#include "server/monitoring/http_port.hpp"
#include "server/monitoring/info.hpp"
#include "server/monitoring/metrics.hpp"
#include "server/monitoring/status_page.hpp"
#include "server/nats/nats_transport.hpp"
#include "server/node_cluster.hpp"
#include "server/peers/peers.hpp"
#include "server/shards/node_shards.hpp"
#include "server/site_messages.hpp"

#include <csignal>
#include <thread>

namespace joinery::server {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds kTimeToSayGoodbye = 1000;
constexpr int kTasksWhileBusy = 1000;

// Clients wait out a load this short. During a longer one they are told, after each slice.
constexpr auto kQuickLoad = 250ms;
constexpr auto kLoadSlice = 5ms;

class LoadAbandoned : public std::exception {};

// Wires the parts together, and ends each turn of the loop.
class Server final : public commands::Host {
 public:
  Server(Options options, Configuration* configuration, rocksdb::Env* env)
      : options_(std::move(options)),
        settings_(options_, configuration, users_,
                  [this] {
                    take_options();
                    request_turn();
                  }),
        disk_(options_,
              {.wake = [this] { wake(); }, .while_loading = [this] { answer_while_loading(); }},
              env),
        node_(options_, disk_),
        site_messages_(node_, [this] { request_turn(); }),
        clients_(loop_, node_, *this,
                 [this] {
                   if (!is_gathering_) request_turn();
                 }),
        transport_(make_transport()),
        cluster_(node_),
        info_(node_, *this, clients_, transport_->traffic) {
    take_options();
    if (!options_.etcd.urls.empty()) etcd_.emplace(loop_, node_, [this] { request_turn(); });
    if (!options_.shard.name.empty())
      shards_ = &node_shards_.emplace(loop_, node_, [this] { request_turn(); });
    if (options_.metrics_port == 0) return;
    http_.emplace(loop_, options_.metrics_bind, options_.metrics_port,
                  [this](std::string_view path) { return page_at(path); });
  }

  void run() {
    loop_.on_termination([this] { shut_down(); });
    loop_.on_hangup([this] { is_reload_due_ = true; });
    try {
      load();
      loop_.run();
      node_.stop();
    } catch (const LoadAbandoned&) {
      log::info("asked to stop while loading");
    }
    disk_.close();
    log::info("stopped");
  }

 private:
  void load() {
    next_answer_ = std::chrono::steady_clock::now() + kQuickLoad;
    notifications_.set_muted(true);
    node_.load();
    notifications_.set_muted(false);
    node_.read_clocks();
    check_shard_of_data(node_);
    node_.step();
    if (node_shards_) node_shards_->resume();
    loop_.every(20ms, [this] {
      end_turn();
      if (!stopping_since_ && !node_.is_loading()) transport_->dial();
    });
    loop_.every(100ms, [this] { info_.sample(); });
    loop_.every(1s, [this] { clients_.review(); });
    const Options& options = node_.options();
    log::info("{} is ready on {}, with {} keys in {}", options.name,
              Address{options.bind.front(), options.port}.text(),
              node_.keyspace().statistics().keys, options.dir);
  }

  void take_options() {
    node_.take_options();
    clients_.take_options();
    notifications_.configure(options_.notify_keyspace_events);
    tracking_.set_limit(options_.max_tracked_keys);
  }

  void reload() {
    settings_.reload(node_.certificates());
    commands::end_revoked_sessions(*this);
  }

  void answer_while_loading() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_answer_) return;
    next_answer_ = now + kLoadSlice;
    node_.read_clocks();
    if (!answer_while_busy()) throw LoadAbandoned();
    clients_.drop_closed();
  }

  std::unique_ptr<Transport> make_transport() {
    if (node_.options().nats.urls.empty())
      return std::make_unique<Peers>(loop_, node_, [this] { request_turn(); });
    return std::make_unique<NatsTransport>(loop_, node_, [this] { request_turn(); });
  }

  // From any thread. A turn's work can bring more wakes than one, so if each had a turn of its own
  // they would multiply, and the sockets would be looked at ever less often.
  void wake() {
    loop_.post([this] {
      if (!is_turn_requested_) end_turn();
    });
  }

  // What was posted before it, and one look at every socket, share a turn and so a batch.
  void request_turn() {
    if (std::exchange(is_turn_requested_, true)) return;
    loop_.post([this] {
      is_turn_requested_ = false;
      end_turn();
    });
  }

  void end_turn() {
    if (node_.is_busy()) return;
    node_.read_clocks();
    if (std::exchange(is_reload_due_, false)) reload();
    if (paused_ != commands::Pause::none && node_.steady_time() >= paused_until_)
      pause(commands::Pause::none, 0);
    const bool was_syncing = node_.is_syncing();
    if (node_.poll_disk()) {
      transport_->close_all();
      std::string error;
      commands::Reply(error, commands::Protocol::resp2, SIZE_MAX)
          .error(node_.disk_error().value_or(""));
      clients_.fail_held_replies(error);
      next_answer_ = std::chrono::steady_clock::now() + kQuickLoad;
      notifications_.set_muted(true);
      node_.recover();
      notifications_.set_muted(false);
      channels_.announce_all();
    }
    if (was_syncing && !node_.is_syncing())
      group_.note_sync(clients_.waiting(), GroupCommit::Clock::now());
    const std::uint64_t releases = release_count();
    if (node_.step()) request_turn();
    const std::uint64_t packets = node_.replica().packets().count();
    if (release_count() != releases)
      clients_.resume();  // Before a peer's next batch holds their keys.
    const bool had_arrivals = node_.replica().has_arrivals();
    transport_->resume();
    if (!had_arrivals && node_.replica().has_arrivals()) request_turn();
    if (etcd_) etcd_->resume();
    if (node_shards_ && node_shards_->resume()) {
      clients_.review_slots();
      commands::end_moved_subscriptions(*this);
    }
    if (site_messages_.deliver_to(channels_)) request_turn();
    node_.replica().tunnels().tell(std::bind_front(&Clients::accept_guest, &clients_));
    tracking_.broadcast();
    clients_.resume();
    if (!is_gathering_) commit();
    send_packets(packets);
    if (stopping_since_ && ((transport_->leave() && !clients_.have_unsent_replies()) ||
                            node_.steady_time() - *stopping_since_ > kTimeToSayGoodbye)) {
      loop_.stop();
    }
  }

  // In the same turn, since each is a step of some command's round trip.
  void send_packets(std::uint64_t sent_before) {
    replication::Replica& replica = node_.replica();
    replica.tunnels().flush();
    if (replica.packets().count() != sent_before) transport_->resume();
    if (replica.tunnels().has_news()) request_turn();
  }

  // While it gathers, the loop only looks at its sockets.
  void commit() {
    is_gathering_ = false;
    if (node_.is_busy() || node_.is_syncing() || !node_.has_open_batch()) return;
    is_gathering_ = group_.is_gathering(clients_.waiting(), GroupCommit::Clock::now());
    if (!is_gathering_) {
      node_.seal();
      return;
    }
    std::this_thread::yield();  // The clients that it waits for may need this core.
    loop_.post([this] { commit(); });
  }

  HttpPort::Answer page_at(std::string_view path) {
    if (path == "/metrics")
      return {"200 OK", metrics_text(node_, clients_, transport_->traffic, settings_, shards_)};
    if (path == "/") return {"200 OK", page_of_status(), /*is_html=*/true};
    if (path == "/health") return {"200 OK", "alive\n"};
    if (path != "/ready") return {"404 Not Found", "there are /, /metrics, /health and /ready\n"};
    std::optional<std::string> cause = stopping_since_ ? "it is stopping" : unreadiness(node_);
    if (!cause && node_shards_ && !node_shards_->outage.empty()) cause = node_shards_->outage;
    return {cause ? "503 Service Unavailable" : "200 OK", cause.value_or("ready") + '\n'};
  }

  std::string page_of_status() {
    if (node_.is_loading())
      return status_page({.self = {{"name", options_.name}, {"state", "starting"}}});
    return status_page(status_from(info_.sections(), cluster_.peers(), cluster_.homes()));
  }

  void shut_down() override {
    if (!stopping_since_) stopping_since_ = node_.steady_time();
    clients_.end_all();
    request_turn();
  }

  std::optional<std::string> refusal(unsigned traits) override { return node_.refusal_of(traits); }
  [[nodiscard]] bool has_held_keys() const override { return node_.keyspace().has_held_keys(); }
  bool must_wait(keyspace::Db db, std::optional<std::string_view> key) override {
    return key ? node_.keyspace().is_held(db, *key) : has_held_keys();
  }
  [[nodiscard]] std::uint64_t release_count() const override {
    return node_.keyspace().release_count() + pauses_ended_ +
           (node_shards_ ? node_shards_->release_count() : 0);
  }
  [[nodiscard]] std::size_t max_request() const override { return node_.options().max_request; }
  commands::Users& users() override { return users_; }
  void load_users() override { settings_.load_users(); }
  void save_users() override { settings_.save_users(); }
  std::vector<commands::Section> info() override { return info_.sections(); }
  commands::Fields settings() override { return settings_.values(); }
  void change_settings(const commands::Fields& values) override { settings_.change(values); }
  void rewrite_settings() override { settings_.rewrite(); }
  void reset_statistics() override { info_.reset(); }
  commands::Monitors& monitors() override { return monitors_; }
  commands::Tracking& tracking() override { return tracking_; }
  commands::CommandLog& command_log() override { return node_.command_log(); }
  commands::Cluster& cluster() override {
    if (node_.is_loading()) throw commands::Error(*node_.refusal(engine::Access::read));
    request_turn();  // There may be something to send afterwards.
    return cluster_;
  }
  commands::Channels& channels() override { return channels_; }

  void log(bool is_warning, std::string text) override { log::write(is_warning, std::move(text)); }
  keyspace::Nanoseconds wall_time() override { return node_.wall_time(); }

  commands::Scripts& scripts() override { return node_.scripts(); }
  bool answer_while_busy() override {
    node_.set_busy(true);
    for (int left = kTasksWhileBusy; left > 0 && loop_.poll();) --left;
    node_.set_busy(false);
    return !stopping_since_;
  }
  std::vector<commands::Session*> sessions() override { return clients_.sessions(); }
  commands::Session* find_session(std::uint64_t id) override { return clients_.find(id); }
  void stop_pushing_to(commands::Session& session) override {
    channels_.unsubscribe_all(session);
    tracking_.stop(session);
    monitors_.remove(session);
  }
  void pause(commands::Pause what, Milliseconds time) override {
    const bool ends = what == commands::Pause::none;
    paused_ = ends ? what : std::max(paused_, what);
    paused_until_ = ends ? 0 : std::max(paused_until_, node_.steady_time() + time);
    pauses_ended_ += ends ? 1 : 0;
    request_turn();
  }
  commands::ConnectionState connection_of(const commands::Session& session) override {
    return clients_.connection_of(session.id);
  }
  void disconnect(const commands::Session& session) override { clients_.disconnect(session.id); }
  bool unblock(std::uint64_t client, std::optional<std::string_view> error) override {
    return clients_.unblock(client, error);
  }
  void request_checkpoint() override { node_.checkpoints().request(); }
  Milliseconds last_checkpoint() override { return node_.checkpoints().last_time(); }

  Options options_;
  commands::Users users_;
  LiveSettings settings_;
  Loop loop_;
  FolderDisk disk_;
  Node node_;
  SiteMessages site_messages_;
  commands::Channels channels_{site_messages_};
  commands::Notifications notifications_{node_.keyspace().events(), channels_};
  commands::Tracking tracking_{*this, node_.keyspace().events()};
  commands::Monitors monitors_;
  Clients clients_;
  std::unique_ptr<Transport> transport_;
  NodeCluster cluster_;
  Info info_;
  std::optional<HttpPort> http_;
  std::optional<Etcd> etcd_;
  std::optional<NodeShards> node_shards_;
  GroupCommit group_;
  Milliseconds paused_until_ = 0;
  std::uint64_t pauses_ended_ = 0;
  bool is_reload_due_ = false;  // It waits for the end of a script or a load.
  bool is_gathering_ = false;
  bool is_turn_requested_ = false;
  std::optional<Milliseconds> stopping_since_;
  std::chrono::steady_clock::time_point next_answer_;
};

}  // namespace

void serve(Options options, Configuration* configuration, rocksdb::Env* env) {
  log::start(options.log_level, options.shard.name);
  on_broken_invariant(
      [](std::string_view description) { log::warn("stopping, since {}", description); });
  // A write that fails is an error to handle, and no reason to die. Nor is an early SIGHUP.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGHUP}) std::ignore = std::signal(signal, SIG_IGN);
  Server(completed(std::move(options)), configuration, env).run();
}

}  // namespace joinery::server
