#include "server/etcd/etcd.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace joinery::server {
namespace {

using nlohmann::json;
using replication::StoredTitle;
using replication::Title;
using Answer = replication::ArbiterRequest::State;

constexpr std::uint16_t kUsualEtcdPort = 2379;
constexpr Milliseconds kTimeToTryAnother = 900;
constexpr Milliseconds kEtcdPatience = 3000;
constexpr int kTitleVersion = 1;

std::string from_base64(const json& text) {
  std::string bytes;
  if (!absl::Base64Unescape(text.get<std::string>(), &bytes))
    throw std::runtime_error("its answer is not in Base64");
  return bytes;
}

std::int64_t revision_in(const json& text) { return std::stoll(text.get<std::string>()); }

std::string title_text(const Title& title) {
  return json{{"version", kTitleVersion},
              {"term", title.term.time},
              {"home", title.term.writer.name()},
              {"in_step", title.in_step.name()},
              {"forced", title.is_forced}}
      .dump();
}

Title title_in(const std::string& text) {
  const json title = json::parse(text);
  if (title.at("version") != kTitleVersion)
    throw std::runtime_error("a title is of a newer Joinery");
  return {{title.at("term").get<std::uint64_t>(), title.at("home").get<std::string>()},
          title.at("in_step").get<std::string>(),
          title.at("forced").get<bool>()};
}

// A cluster that is restored from a backup is another, and may run beside the first.
std::string folder_of(Node& node) {
  return fmt::format("joinery/{}/{:x}/homes/", cluster_name(node.options()),
                     node.replica().ledger().member_state().origin);
}

std::string swap_json(const std::string& folder, const keyspace::Prefix& prefix,
                      const StoredTitle& stored) {
  const std::string key =
      absl::Base64Escape(fmt::format("{}{}/{}", folder, prefix.db, prefix.text));
  const json compare{
      {"key", key}, {"target", "MOD"}, {"mod_revision", std::to_string(stored.revision)}};
  const json put{{"key", key}, {"value", absl::Base64Escape(title_text(stored.title))}};
  return json{{"compare", json::array({compare})},
              {"success", json::array({json{{"request_put", put}}})}}
      .dump();
}

std::string range_json(const std::string& folder) {
  std::string end = folder;
  ++end.back();
  return json{{"key", absl::Base64Escape(folder)}, {"range_end", absl::Base64Escape(end)}}.dump();
}

void read_range(const json& answer, std::size_t folder_size, replication::ArbiterRequest& request) {
  std::ignore = answer.at("header");  // So that no other server's answer is taken for "none".
  for (const json& entry : answer.value("kvs", json::array())) {
    const std::string name = from_base64(entry.at("key")).substr(folder_size);
    const keyspace::Prefix prefix{static_cast<keyspace::Db>(std::stoi(name)),
                                  name.substr(name.find('/') + 1)};
    request.titles[prefix] = {title_in(from_base64(entry.at("value"))),
                              revision_in(entry.at("mod_revision"))};
  }
  request.state = Answer::done;
}

void read_swap(const json& answer, replication::ArbiterRequest& request) {
  const std::int64_t revision = revision_in(answer.at("header").at("revision"));
  const bool has_worked = answer.value("succeeded", false);
  if (has_worked) request.titles[request.swap->first] = {request.swap->second.title, revision};
  request.state = has_worked ? Answer::done : Answer::conflict;
}

std::string failure_in(const HttpClient::Response& response) {
  if (response.status == 0) return response.body;
  const json answer = json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  return answer.is_object() && answer.contains("message") && answer["message"].is_string()
             ? answer["message"].get<std::string>()
             : fmt::format("HTTP {} {}", response.status, response.body.substr(0, 100));
}

}  // namespace

Etcd::Etcd(Loop& loop, Node& node, std::function<void()> wake)
    : node_(node), wake_(std::move(wake)) {
  const EtcdOptions& options = node.options().etcd;
  const bool has_tls_files = !options.tls.authority.empty() || !options.tls.certificate.empty();
  for (std::string_view url : options.urls) {
    const bool is_plain = url.starts_with("http://");
    const bool is_secure = url.starts_with("https://");
    if (is_plain || is_secure) url.remove_prefix(url.find("//") + 2);
    if (url.ends_with('/')) url.remove_suffix(1);
    const std::optional<Address> address = Address::parse(url, kUsualEtcdPort);
    if (!address || url.find_first_of("/@") != std::string_view::npos) {
      throw std::invalid_argument(
          "--etcd: a URL is not one such as https://host:2379; a login goes in --etcd-user");
    }
    if (is_plain && has_tls_files)
      throw std::invalid_argument("--etcd: with --etcd-tls-..., its URLs begin with https://");
    servers_.emplace_back(loop, *address,
                          is_secure || has_tls_files ? node.certificates().for_dialing(
                                                           "etcd-tls", options.tls, address->host)
                                                     : nullptr);
  }
}

void Etcd::resume() {
  const Milliseconds now = node_.steady_time();
  std::vector<HttpClient*> all;  // A failure changes their order.
  for (HttpClient& server : servers_) all.push_back(&server);
  for (HttpClient* server : all) server->give_up_before(now - kEtcdPatience);
  while (const Request request = node_.replica().homes().arbiter().next_request()) {
    if (servers_.front().waiting_since().value_or(now) < now - kTimeToTryAnother) try_next_server();
    token_.empty() && !node_.options().etcd.user.empty() ? log_in(request) : send(request);
  }
}

void Etcd::log_in(const Request& request) {
  const EtcdOptions& options = node_.options().etcd;
  const json login{{"name", options.user}, {"password", options.password}};
  post(request, "/v3/auth/authenticate", login.dump(-1, ' ', false, json::error_handler_t::replace),
       [this, request](const std::string& body) {
         token_ =
             replication::printable(json::parse(body).at("token").get<std::string>(), SIZE_MAX);
         send(request);
       });
}

void Etcd::send(const Request& request) {
  const std::string folder = folder_of(node_);
  if (request->swap) {
    post(request, "/v3/kv/txn", swap_json(folder, request->swap->first, request->swap->second),
         [request](const std::string& body) { read_swap(json::parse(body), *request); });
  } else {
    post(request, "/v3/kv/range", range_json(folder), [request, folder](const std::string& body) {
      read_range(json::parse(body), folder.size(), *request);
    });
  }
}

void Etcd::post(const Request& request, std::string_view path, std::string json, Reader read) {
  HttpClient& server = servers_.front();
  const auto take = [this, &server, request,
                     read = std::move(read)](const HttpClient::Response& response) {
    try {
      if (response.status != 200) throw std::runtime_error(failure_in(response));
      read(response.body);
    } catch (const std::exception& failure) {
      request->state = Answer::failed;
      request->titles.clear();
      request->failure = fmt::format("{}: {}", server.address().text(), failure.what());
      if (response.status / 100 == 4) token_.clear();
      if (&server == &servers_.front()) try_next_server();
    }
    wake_();
  };
  server.post(path, token_, std::move(json), node_.steady_time(), take);
}

}  // namespace joinery::server
