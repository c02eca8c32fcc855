#include "cli/shard_map_file.hpp"

#include "check/json.hpp"
#include "cli/files.hpp"
#include "cli/flags.hpp"
#include "cli/toml_file.hpp"
#include "server/net/address.hpp"

namespace joinery::cli {
namespace {

using checker::InputError;

class ShardMapReader {
 public:
  explicit ShardMapReader(const std::string& path) : path_(path) {}

  sharding::ShardMap read() {
    for (const auto& [key, node] : parsed(path_, text_in(path_, kMaxConfig))) {
      require_known(key, {"shard"});
      for (const auto& [name, shard] : table_in(node, "each shard is a table, as in [shard.s1]"))
        read_shard(map_.shards[name_in(name)],
                   table_in(shard, "each shard is a table, as in [shard.s1]"));
    }
    try {
      sharding::ShardMap whole = map_;
      if (!has_slots_ && !whole.shards.empty()) whole.divide_evenly({});
      whole.check();
    } catch (const sharding::ShardError& error) {
      throw InputError(fmt::format("{}: {}", place_of(path_), error.what()));
    }
    return map_;
  }

 private:
  [[noreturn]] void refuse(const auto& where, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place_in(path_, where.source()), cause));
  }

  void require_known(const toml::key& key, const std::vector<std::string>& known) const {
    if (std::ranges::count(known, key.str()) == 0)
      refuse(key, checker::unknown("key", key.str(), known).what());
  }

  [[nodiscard]] const toml::table& table_in(const toml::node& node, const char* otherwise) const {
    if (!node.is_table()) refuse(node, otherwise);
    return *node.as_table();
  }

  [[nodiscard]] std::string name_in(const toml::key& key) const {
    std::string name(key.str());
    if (const std::string problem = member_name()(name); !problem.empty()) refuse(key, problem);
    if (name.starts_with('.')) refuse(key, "a name cannot begin with a dot");
    return name;
  }

  void read_shard(sharding::Shard& shard, const toml::table& table) {
    constexpr const char* kMembers = "members is a table, as in { paris = \"10.0.0.1:6379\" }";
    for (const auto& [key, node] : table) {
      require_known(key, {"members", "slots"});
      if (key == "slots") {
        read_own_slots(shard, node);
        continue;
      }
      for (const auto& [name, value] : table_in(node, kMembers)) {
        const auto address = server::Address::parse(CLI::detail::trim_copy(value.value_or("")));
        if (!address || address->host.find_first_of(" \t\r\n") != std::string::npos)
          refuse(value, "a member's address is \"HOST:PORT\", with its port for clients");
        shard.members[name_in(name)] = address->text();
      }
    }
  }

  // "0-99, 500"; or a list of such, or of numbers.
  void read_own_slots(sharding::Shard& shard, const toml::node& node) {
    std::string text;
    const auto add = [&](const toml::node& part) {
      if (!part.is_string() && !part.is_integer())
        refuse(part, R"(slots is text such as "0-5460" or "0-99,500")");
      text +=
          (part.is_string() ? part.value_or(std::string()) : std::to_string(part.value_or(0L))) +
          ',';
    };
    if (const toml::array* parts = node.as_array()) {
      for (const toml::node& part : *parts) add(part);
    } else {
      add(node);
    }
    try {
      shard.slots = sharding::read_slots(text);
    } catch (const sharding::ShardError& error) {
      refuse(node, checker::printable(error.what()));
    }
    has_slots_ = true;
  }

  const std::string& path_;
  sharding::ShardMap map_;
  bool has_slots_ = false;
};

}  // namespace

sharding::ShardMap read_shard_map(const std::string& path) { return ShardMapReader(path).read(); }

}  // namespace joinery::cli
