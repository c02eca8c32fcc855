// Any bytes, as a dump and as the body of what RESTORE takes. A value that is accepted must come
// back the same from DUMP.

#include "keyspace/keyspace.hpp"
#include "rdb/dump_reader.hpp"
#include "rdb/restoration.hpp"

#include <cstdlib>

namespace {

using namespace joinery;

void read_as_dump(std::string_view bytes) try {
  rdb::Input input(bytes);
  rdb::DumpReader dump(input);
  rdb::ValueVisitor nobody;
  while (const auto key = dump.next_key()) dump.read_value(*key, nobody);
} catch (const rdb::Damage&) {  // NOLINT(*-empty-catch)
}

std::optional<rdb::Restoration> restoration_of(std::string_view body) try {
  return rdb::Restoration({body, {14}}, SIZE_MAX);
} catch (const rdb::Damage&) {
  return std::nullopt;
}

void restore_and_dump(std::string_view body) {
  const std::optional<rdb::Restoration> restoration = restoration_of(body);
  if (!restoration || !restoration->flaw().empty()) return;
  keyspace::Keyspace keys("a");
  keys.set_level(keyspace::kTopLevel);
  std::array<std::string, 2> payloads;
  for (std::string& payload : payloads) {
    keyspace::Key key = keys.key(0, "key");
    (payloads[0].empty() ? *restoration
                         : rdb::Restoration(rdb::Payload::open(payloads[0]).value(), SIZE_MAX))
        .write_to(key, std::nullopt);
    payload = rdb::payload_of(key);
  }
  if (payloads[0].size() != payloads[1].size()) std::abort();
  keyspace::Keyspace("b").merge(keys.batch().take());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  read_as_dump(bytes);
  restore_and_dump(bytes);
  return 0;
}
