#include "commands/absent.hpp"

#include <array>
#include <string>

namespace joinery::commands {
namespace {

struct Feature {
  std::string_view name;
  std::string_view commands;  // Each between spaces.
};

constexpr auto kAbsent = std::to_array<Feature>({
    {"lists",
     " lindex linsert llen lmove lmpop lpop lpos lpush lpushx lrange lrem lset ltrim rpop "
     "rpoplpush rpush rpushx "},
    {"blocking commands", " blmove blmpop blpop brpop brpoplpush bzmpop bzpopmax bzpopmin "},
    {"streams",
     " xack xadd xautoclaim xclaim xdel xgroup xinfo xlen xpending xrange xread xreadgroup "
     "xrevrange xsetid xtrim "},
    {"pub/sub",
     " psubscribe publish pubsub punsubscribe spublish ssubscribe subscribe sunsubscribe "
     "unsubscribe "},
    {"functions", " fcall fcall_ro function "},
    {"this command", " acl debug latency lcs memory monitor object role sort sort_ro swapdb "},
    {"bitmaps", " bitcount bitfield bitfield_ro bitop bitpos getbit setbit "},
    {"HyperLogLog", " pfadd pfcount pfmerge "},
    {"geospatial indexes",
     " geoadd geodist geohash geopos georadius georadiusbymember geosearch geosearchstore "},
    {"Redis's dump format", " dump migrate restore "},
    {"Redis's replication or sharding", " cluster failover psync replicaof slaveof sync "},
});

}  // namespace

std::optional<std::string_view> absent_feature(std::string_view command) {
  const std::string spaced = ' ' + std::string(command) + ' ';
  for (const Feature& feature : kAbsent) {
    if (feature.commands.find(spaced) != std::string_view::npos) return feature.name;
  }
  return std::nullopt;
}

}  // namespace joinery::commands
