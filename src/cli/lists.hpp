#pragma once

// The items of `serve`'s lists, which CLI11 has already split at commas. Spaces divide them too,
// wherever that cannot be meant otherwise.

#include <string>
#include <vector>

namespace joinery::cli {

using Items = std::vector<std::string>;

/// IP addresses to listen on, each once. As in Redis, `*` and `::*` stand for all, and one that
/// begins with `-` is left out if this machine lacks it. Throws `InputError`.
Items listening_addresses(const std::string& flag, const Items& values);

/// "a b c" is three names. "a,new york" is two, of which one will be refused.
Items member_names(const Items& values);

/// "b=host:1 c=host:2" is two, and "b = host:1" is one.
Items peer_entries(const Items& values);

/// A space in a password divides nothing.
Items nats_urls(const Items& values);
Items etcd_urls(const Items& values);

}  // namespace joinery::cli
