#include "keyspace/edits/overlaid_string.hpp"

#include "keyspace/edits/bit_patches.hpp"

namespace joinery::keyspace {

std::size_t OverlaidString::size() const {
  return has_only_patches() ? patched_size() : whole().size();
}

std::string OverlaidString::part(std::size_t offset, std::size_t size) const {
  if (has_only_patches()) return patched(offset, size);
  const std::string text = whole();
  return text.substr(std::min(offset, text.size()), size);
}

std::size_t OverlaidString::patched_size() const {
  const std::size_t size = own_.base.value().value_or("").size();
  if (patches_ == nullptr) return size;
  return std::max(size, BitPatch::of(patches_->sequence().last_name(), "").byte() + 1);
}

std::string OverlaidString::patched(std::size_t offset, std::size_t size) const {
  const std::string_view base = own_.base.value().value_or("");
  const std::size_t all = patched_size();
  if (offset >= all) return "";
  std::string bytes(base.substr(std::min(offset, base.size()), size));
  bytes.resize(std::min(size, all - offset));
  if (patches_ == nullptr || offset > UINT32_MAX / 8) return bytes;

  const BitPatch first{static_cast<std::uint32_t>(offset * 8)};
  patches_->sequence().visit_from(first.name(), Direction::forward, [&](const Item& item) {
    const BitPatch patch = BitPatch::of(item.name, item.value);
    if (patch.byte() - offset >= bytes.size()) return false;
    patch.apply_to(bytes[patch.byte() - offset]);
    return true;
  });
  return bytes;
}

std::string OverlaidString::under_sketches() const {
  std::string bytes = patched(0, SIZE_MAX);
  if (own_.slots.empty()) return bytes;
  Cell counted = own_;
  if (patches_ != nullptr) detail::Assembler::value(counted.base) = bytes;
  return std::string(counted.text().view());
}

void OverlaidString::for_each_sketch(absl::FunctionRef<void(std::string_view)> visit) const {
  if (sketches_ != nullptr)
    sketches_->scan(0, SIZE_MAX, [&](Record record) { visit(record.value()); });
}

std::string OverlaidString::whole() const {
  std::string text = under_sketches();
  if (sketches_ == nullptr) return text;
  sketch::Registers registers{};
  if ((own_.exists() || patches_ != nullptr) &&
      (!sketch::is_hyperloglog(text) || !sketch::unite_with_text(registers, text)))
    return text;
  for_each_sketch([&](std::string_view value) { sketch::unite(registers, value); });
  return sketch::text_of(registers);
}

}  // namespace joinery::keyspace
