// A client's requests, from the socket to the command and back. client_limits.cpp has the limits on
// its buffers and its time, client_pushes.cpp has blocking and messages, and client_tunnels.cpp has
// forwarding.

#include "server/clients/client.hpp"

#include "commands/acl/users.hpp"
#include "commands/dispatch.hpp"
#include "commands/table.hpp"
#include "server/tunnels/envelope.hpp"

namespace joinery::server {
namespace {

using commands::kReads;
using commands::kSyncs;
using commands::kWrites;

// This many requests are parsed, and their keys fetched from memory together, before any is run.
constexpr std::size_t kGroup = 16;
constexpr std::size_t kKeptWords = 4096;

constexpr std::size_t kLimitBeforeAuth = 16'384;
constexpr Milliseconds kTimeSlice = 2;
constexpr std::size_t kAllowance = BufferBudget::kAllowance;

bool may_write(const commands::Command* command) {
  return command != nullptr && commands::may_write(command->traits);
}

// For the next command. A skip lasts for just that one.
commands::Replies take_mode(commands::Replies& mode) {
  return mode == commands::Replies::skip_next ? std::exchange(mode, commands::Replies::on) : mode;
}

// Given what `CLIENT REPLY` had set before the command, and has after it.
bool is_silenced(commands::Replies before, commands::Replies after,
                 const commands::Command* command) {
  using enum commands::Replies;
  return after != on ||
         (before == skip_next && (command == nullptr || command->name != "client|reply"));
}

}  // namespace

Client::Client(Connection connection, std::uint64_t id, Node& node, commands::Host& host,
               BufferBudget& budget, Owner owner, bool is_guest)
    : connection_(std::move(connection)),
      node_(node),
      host_(host),
      owner_(std::move(owner)),
      session_{.id = id,
               .address = connection_->remote().text(),
               .local_address = connection_->local().text(),
               .began = node.keyspace().now(),
               .last_active = node.keyspace().now(),
               .user = is_guest ? commands::guest_user("") : host.users().default_user(),
               .is_authenticated = is_guest || host.users().is_open(),
               .is_guest = is_guest,
               .last_batch = is_guest ? node.last_batch() : 0,
               .mailbox = this},
      share_(budget,
             [this] {
               progressed_at_ = node_.steady_time();
               has_yielded_ = true;
               owner_.attend(/*is_urgent=*/true);
             }),
      reply_(replies_.bytes(), session_.protocol, max_reply(node.options())),
      accepted_at_(node.steady_time()),
      progressed_at_(accepted_at_) {
  connection_->start(
      {.opened =
           [this] {
             is_open_ = true;
             work();
           },
       .received = [this] { on_received(); },
       .sent = [this] { on_sent(); },
       .ended = [this](const std::string& cause) { on_ended(!cause.empty() || !is_open_); }});
}

// Redis would have run all that it had read, before it found out that the client had gone.
void Client::on_ended(bool is_broken) {
  has_input_ended_ = true;
  is_deaf_ |= is_broken;
  is_broken && (session_.is_guest || !forwarder_) ? close() : work();
}

void Client::on_received() {
  is_receiving_ = false;
  if (!session_.is_ending) progressed_at_ = node_.steady_time();
  work();
}

void Client::on_sent() {
  progressed_at_ = node_.steady_time();
  if (connection_->unsent() == 0) sending_ = 0;
  count_buffers();
  end_overdraft();
  if (share_.is_wanted()) owner_.attend(/*is_urgent=*/true);
  if (replies_.size() > 0 || input_.size() > 0 || !is_receiving_ || has_input_ended_ ||
      session_.is_ending || is_owed_replies())
    work();
}

void Client::resume() {
  if (is_closed_) return;
  has_yielded_ && !waits_to_write() ? work() : flush();
}

void Client::work() {
  if (!is_open_ || is_closed_ || is_running_) return;
  has_yielded_ = has_met_congestion_ = false;
  if (forwarder_) take_forwarded_replies();
  if (input_.size() > 0) {
    node_.read_clocks();
    session_.last_active = node_.keyspace().now();
    const Milliseconds start = node_.steady_time();
    while (may_run() && run_group(kGroup)) {
      node_.read_clocks();
      has_yielded_ |= node_.steady_time() - start >= kTimeSlice;
    }
  }
  flush();
  if (is_closed_) return;
  ask_for_input();
  // The end of a sync brings a turn with it.
  if (has_input_ended_ && is_owed_replies()) owner_.attend(/*is_urgent=*/true);
  if (holds_replies() || is_waiting() || has_yielded_ || session_.is_ending ||
      node_.has_open_batch())
    owner_.attend(/*is_urgent=*/!node_.is_syncing() || session_.wait || has_yielded_);
}

bool Client::may_run() const {
  return !has_yielded_ && !session_.is_ending && !is_waiting() && !is_clogged() &&
         !share_.is_waiting();
}

bool Client::is_clogged() const {
  const std::size_t unread = backlog();
  return unread >
             (session_.is_authenticated ? node_.options().max_reply_buffer : kLimitBeforeAuth) ||
         (unread > kAllowance && !share_.may_buffer_ahead());
}

// Returns whether there may be more to run.
bool Client::run_group(std::size_t most) {
  parse_group(most);
  while (requests_.empty() && may_run() && input_.extend_front()) parse_group(most);
  if (requests_.size() > 1) prefetch_group();
  lap_ = std::chrono::steady_clock::now();
  std::size_t first_word = 0;
  for (const auto [words_end, size] : requests_) {
    const auto words = std::span(words_).subspan(first_word, words_end - first_word);
    if (!may_run() || (!words.empty() && !run(words))) {
      parser_.rewind();
      return false;
    }
    first_word = words_end;
    input_.consume(size);
    node_.bytes_received += size;
  }
  if (words_.capacity() > kKeptWords) words_ = std::vector<std::string_view>();
  if (!node_.is_busy()) node_.seal_large_batch();
  if (requests_.empty()) return false;
  end_overdraft();
  if (input_.front().empty()) input_.extend_front();  // Which frees a part that is used up.
  return input_.size() > 0;
}

void Client::parse_group(std::size_t most) {
  requests_.clear();
  words_.clear();
  parser_.release_words();
  std::string_view input = input_.front();
  const bool is_known = session_.is_authenticated;
  try {
    // AUTH raises the limit for the very next request.
    while (requests_.size() < (is_known ? most : 1)) {
      const std::size_t size = parser_.parse(
          input, is_known ? node_.options().max_request : kLimitBeforeAuth, words_, is_known);
      if (size == 0) break;
      requests_.push_back({words_.size(), size});
      input.remove_prefix(size);
    }
  } catch (const ProtocolError& error) {
    // The requests before it are run first, and then it is met again.
    parser_.rewind();
    if (requests_.empty()) turn_away(error.what());
  }
}

// It takes the requests to be like the last that ran. A wrong guess only wastes a load.
void Client::prefetch_group() const {
  const auto element = static_cast<std::size_t>(
      session_.last_command == nullptr ? 0 : session_.last_command->keys.element);
  boost::container::small_vector<std::string_view, kGroup> keys;
  boost::container::small_vector<std::string_view, kGroup> elements;
  for (std::size_t first = 0; const Request& request : requests_) {
    if (request.words_end > first + std::max<std::size_t>(element, 1)) {
      keys.push_back(words_[first + 1]);
      if (element != 0) elements.push_back(words_[first + element]);
    }
    first = request.words_end;
  }
  node_.keyspace().prefetch(session_.db, {keys.data(), keys.size()},
                            {elements.data(), elements.size()});
}

// Returns false if the request has to be run again later.
bool Client::run(commands::Words words) {
  const bool is_garbled = session_.is_guest && !open_envelope(words);
  commands::Call call{node_.keyspace(), host_, session_, reply_, words};
  // A web page can make a browser send these, with commands in the body.
  if (is_garbled || call.is(0, "post") || call.is(0, "host:")) {
    session_.is_ending = true;
    return true;
  }
  if (node_.is_congested() && may_write(commands::find_command(words))) {
    has_yielded_ = has_met_congestion_ = true;
    return false;
  }
  // A peer's write may have brought what another client is blocked on.
  if (node_.keyspace().awaited().have_changed() && !node_.is_busy()) owner_.review_blocked();
  const std::size_t mark = reply_.mark();
  const commands::Replies replies = take_mode(session_.replies);
  is_running_ = true;
  const commands::Command* command = commands::dispatch(call);
  is_running_ = false;
  if (is_held_back() || session_.routing.waits_for_tunnel) {
    session_.replies = replies;
    return false;
  }
  if (!session_.is_guest) is_quiet_ = is_silenced(replies, session_.replies, command);
  if (session_.routing.forward) return forward(words);
  if (const std::size_t bytes = reply_.mark() - mark; bytes > kAllowance) {
    if (!keep_large_reply(command, bytes)) return false;
  } else if (backlog() > kAllowance) {
    count_buffers();
  }
  const auto began = std::exchange(lap_, std::chrono::steady_clock::now());
  if (command != nullptr) node_.command_log().record(*command, call, lap_ - began);
  const unsigned traits = command == nullptr ? 0 : command->traits;
  has_authenticated_ |= session_.is_authenticated;
  if (node_.is_busy()) {  // No turn will end for now, and the reply tells nothing of the data.
    finish_reply(/*waits_for_disk=*/false);
    return true;
  }
  has_yielded_ |= lap_ - began > std::chrono::milliseconds(kTimeSlice);
  if (may_write(command)) {
    session_.last_batch = node_.last_batch();
    session_.routing.last_write_at.clear();
    node_.after_write();
  }
  if (!session_.wait && !session_.block)
    finish_reply((traits & kSyncs) == kSyncs ||
                 ((traits & (kReads | kWrites)) != 0 && node_.syncs_always()));
  if (session_.block || node_.keyspace().awaited().have_changed()) owner_.review_blocked();
  return true;
}

void Client::finish_reply(bool waits_for_disk) {
  if (is_quiet_) {
    replies_.take_unfinished();
    if (!own_messages_.empty()) deliver(std::exchange(own_messages_, {}));
  } else if (!session_.routing.tunnel.empty()) {
    forwarder_->defer(replies_.take_unfinished());
  } else {
    queue_reply(waits_for_disk);
  }
}

// A guest's reply leaves only with batches that are durable, since its member has to get those.
void Client::queue_reply(bool waits_for_disk) {
  if (session_.is_guest)
    replies_.prefix_unfinished(ReplyHead{replies_.unfinished(), session_.db}.bytes());
  for (const keyspace::Prefix& home : session_.routing.used)
    replies_.hold_for(node_.replica().homes().ticket(home));
  session_.routing.used.clear();
  replies_.finish_reply(waits_for_disk || session_.is_guest ? node_.visible_extent() : 0);
  if (!own_messages_.empty()) deliver(std::exchange(own_messages_, {}));
}

std::optional<commands::Obstacle> Client::retry(bool is_last) {
  if (is_closed_ || is_held_back()) {
    session_.wait.reset();
    has_yielded_ = false;
    if (may_run()) run_group(1);
    if (is_held_back()) return session_.wait->obstacle;
  } else {
    try {
      if (auto obstacle = session_.wait->attempt(reply_, is_last)) return obstacle;
    } catch (const commands::Error& error) {
      reply_.error(error.what());
    }
    session_.wait.reset();
    finish_reply(/*waits_for_disk=*/false);
  }
  has_yielded_ = true;
  return std::nullopt;
}

void Client::flush() {
  if (is_closed_) return;
  // A command whose ticket is lost may or may not count, and only the connection's end says that.
  if (!replies_.release(node_.durable_extent()) && !std::exchange(session_.is_ending, true))
    owner_.attend(/*is_urgent=*/true);
  if (unsent() == 0) {
    replies_.take(leaving_);
    while (is_deaf_ && !std::exchange(leaving_, "").empty()) replies_.take(leaving_);
    if (!leaving_.empty()) {
      progressed_at_ = node_.steady_time();
      sending_ = leaving_.size();
      node_.bytes_sent += sending_;
      connection_->send(leaving_);
    }
  }
  replies_.set_aside();
  count_buffers();
  if (backlog() > 0 || has_yielded_) return;
  if (has_input_ended_) {
    // Nobody may be left to wait for, but a command that is only held back still has to run.
    if ((!is_held_back() && !share_.is_waiting() && !is_owed_replies()) || session_.is_ending)
      close();
    if (!is_closed_ && is_owed_replies()) forwarder_->hurry();
  } else if (session_.is_ending && !finished_at_) {
    finished_at_ = node_.steady_time();
    connection_->finish_sending();
  }
}

void Client::ask_for_input() {
  if (session_.is_ending) {
    discarded_ += input_.size();
    input_.clear();
  }
  if (is_receiving_ || has_input_ended_ || has_yielded_ || !has_room_for_input()) return;
  if (is_waiting() || is_clogged() || share_.is_waiting()) input_.set_aside();
  is_receiving_ = true;
  connection_->receive();
}

commands::ConnectionState Client::connection_state() const {
  return {.descriptor = connection_->descriptor(),
          .requests = input_.size(),
          .replies = backlog(),
          .total = input_.size() + session_bytes() + backlog(),
          .is_receiving = is_receiving_ || is_running_,
          .is_sending = connection_->unsent() > 0};
}

void Client::fail_held_replies(std::string_view error) {
  if (session_.is_guest || replies_.has_tickets()) {
    close();
  } else {
    replies_.fail(node_.durable_extent(), error);
  }
}

void Client::turn_away(std::string_view error) {
  if (is_owed_replies()) {  // The error comes after those, when it is met again.
    session_.routing.waits_for_tunnel = true;
    return;
  }
  reply_.error(error);
  queue_reply(/*waits_for_disk=*/false);
  session_.is_ending = true;
}

void Client::end() {
  session_.is_ending = true;
  if (forwarder_) forwarder_->close();
}

void Client::close() {
  if (std::exchange(is_closed_, true)) return;
  session_.is_ending = true;
  share_.give_up();
  if (forwarder_) forwarder_->close();
  connection_->close();
  owner_.attend(/*is_urgent=*/true);
}

}  // namespace joinery::server
