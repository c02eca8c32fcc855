#include "cli/lists.hpp"

#include "check/message.hpp"
#include "server/net/address.hpp"

#include <algorithm>
#include <sstream>

namespace joinery::cli {
namespace {

Items words_in(const std::string& text) {
  Items words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// Splits each value all of whose words are items, and leaves any other whole.
Items split_where(const Items& values, bool (*is_item)(const std::string& word)) {
  Items items;
  for (const std::string& value : values) {
    const Items words = words_in(value);
    if (!words.empty() && std::ranges::all_of(words, is_item)) {
      items.insert(items.end(), words.begin(), words.end());
    } else {
      items.push_back(value);
    }
  }
  return items;
}

std::string ip_address_of(std::string word) {
  if (word.starts_with('[') && word.ends_with(']')) return word.substr(1, word.size() - 2);
  if (word == "localhost") return "127.0.0.1";
  if (word == "*") return "0.0.0.0";
  return word == "::*" ? "::" : std::move(word);
}

}  // namespace

Items listening_addresses(const std::string& flag, const Items& values) {
  Items addresses;
  for (const std::string& value : values) {
    for (const std::string& word : words_in(value)) {
      const bool is_optional = word.starts_with('-');
      const std::string ip = ip_address_of(word.substr(is_optional ? 1 : 0));
      if (!server::is_ip_address(ip)) {
        throw checker::InputError(flag + ": " + checker::in_quotes(word) +
                                  " is not an IP address, such as 127.0.0.1 or ::1");
      }
      if ((!is_optional || server::is_local(ip)) && std::ranges::count(addresses, ip) == 0)
        addresses.push_back(ip);
    }
  }
  if (addresses.empty() && !values.empty())
    throw checker::InputError(flag + ": names no address that this machine has");
  return addresses;
}

// A mistaken name would become a member for good, so a list has commas or spaces, and not both.
Items member_names(const Items& values) {
  return values.size() == 1 ? split_where(values, [](const std::string&) { return true; }) : values;
}

Items peer_entries(const Items& values) {
  return split_where(values, [](const std::string& word) {
    const std::size_t sign = word.find('=');
    return sign > 0 && sign < word.size() - 1;
  });
}

Items nats_urls(const Items& values) {
  const bool has_login = std::ranges::any_of(
      values, [](const std::string& value) { return value.find('@') != std::string::npos; });
  if (!has_login) return split_where(values, [](const std::string&) { return true; });
  return split_where(values, [](const std::string& word) {
    return word.starts_with("nats://") || word.starts_with("tls://");
  });
}

Items etcd_urls(const Items& values) {
  return split_where(values, [](const std::string&) { return true; });
}

}  // namespace joinery::cli
