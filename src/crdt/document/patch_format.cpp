// The `Document` message of joinery.proto, which explains each number.

#include "crdt/document/node.hpp"
#include "crdt/document/patches.hpp"

#include <joinery/detail/wire.hpp>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <limits>

namespace joinery::detail {
namespace {

enum DocumentField : std::uint8_t { kReplicas = 1, kRetired, kSections };

enum SectionField : std::uint8_t {
  kDepth = 1,
  kMemberName,
  kKey,
  kElement,
  kItem,
  kGeneration,
  kWriteIds,
  kWriteValues,
  kFragments,
  kContent,
  kSlots,
  kItemValues,
  kDeleted,
  kBody,
  kSectionFields
};

// In the first number of a fragment or slot.
constexpr std::uint64_t kIsDeleted = 1;
constexpr std::uint64_t kFollows = 2;
constexpr std::uint64_t kContinues = 4;
constexpr std::uint64_t kFragmentFlags = 8;
constexpr std::uint64_t kHasNewParent = 8;
constexpr std::uint64_t kIsMove = 16;

// One packed field. It is left out if it stays empty.
class NumberWriter {
 public:
  NumberWriter(protozero::pbf_writer& message, Field field, std::size_t replicas)
      : numbers_(message, field), replicas_(replicas) {}

  void number(std::uint64_t value) { numbers_.add_element(value); }
  void id(Id id, Id base) { number(reference(id, base)); }

  // The flags that let its id and anchor be left out.
  [[nodiscard]] std::uint64_t flags(Id id, Anchor anchor) const {
    return (id == last_ + 1 ? kFollows : 0) | (anchor == Anchor{last_} ? kContinues : 0);
  }
  void position(Run ids, Anchor anchor) {
    const std::uint64_t implied = flags(ids.first, anchor);
    if ((implied & kFollows) == 0) id(ids.first, last_);
    if ((implied & kContinues) == 0)
      number((reference(anchor.id, ids.first) * 2) + (anchor.is_left ? 1 : 0));
    last_ = ids.last;
  }
  void next(Run ids) {
    id(ids.first, last_);
    last_ = ids.last;
  }

 private:
  [[nodiscard]] std::uint64_t reference(Id id, Id base) const {
    if (id == 0) return 1;
    if (replica_of(id) != replica_of(base)) {
      return (((counter_of(id) * replicas_) + replica_of(id)) * 2) + 1;
    }
    return protozero::encode_zigzag64(static_cast<std::int64_t>(id - base)) * 2;
  }

  protozero::packed_field_uint64 numbers_;
  std::size_t replicas_;
  Id last_ = 0;
};

class NumberReader {
 public:
  NumberReader(std::string_view packed, std::size_t replicas)
      : next_(packed.data()), end_(next_ + packed.size()), replicas_(replicas) {}

  [[nodiscard]] bool empty() const { return next_ == end_; }
  std::uint64_t number() { return protozero::decode_varint(&next_, end_); }
  Id id_or_none(Id base) { return resolve(number(), base); }

  std::pair<Id, Anchor> position(std::uint64_t flags, std::uint64_t length) {
    Anchor anchor{.id = last_};
    const Id id = (flags & kFollows) != 0 ? last_ + 1 : id_or_none(last_);
    pass(id, length);
    if ((flags & kContinues) == 0) {
      const std::uint64_t code = number();
      anchor = {.id = resolve(code / 2, id), .is_left = code % 2 == 1};
      require(anchor.id != 0 || !anchor.is_left, "something lies left of the start");
    }
    return {id, anchor};
  }
  Id next() {
    const Id id = id_or_none(last_);
    pass(id, 1);
    return id;
  }
  Run run() {
    const Id first = id_or_none(last_);
    pass(first, number());
    return {.first = first, .last = last_};
  }

 private:
  [[nodiscard]] Id resolve(std::uint64_t code, Id base) const {
    if (code == 1) return 0;
    require(replicas_ > 0, "an id names a replica that is not listed");
    const bool is_near = code % 2 == 0;
    const std::uint64_t counter =
        is_near
            ? counter_of(base) + static_cast<std::uint64_t>(protozero::decode_zigzag64(code / 2))
            : code / 2 / replicas_;
    require(counter - 1 < kMaxCounter, "a counter is 0, or past 2^40 - 1");
    return make_id(is_near ? replica_of(base) : code / 2 % replicas_, counter);
  }

  void pass(Id id, std::uint64_t length) {
    require(id > last_, "ids are out of order");
    require(replica_of(id) < replicas_, "an id names a replica that is not listed");
    require(counter_of(id) != 0 && length - 1 <= kMaxCounter - counter_of(id),
            "a run is empty, or goes past 2^40 - 1");
    last_ = id + length - 1;
  }

  const char* next_;
  const char* end_;
  std::size_t replicas_;
  Id last_ = 0;
};

void write_runs(protozero::pbf_writer& message, Field field, const Runs& runs,
                std::size_t replicas) {
  if (runs.empty()) return;
  NumberWriter out(message, field, replicas);
  for (const Run& run : runs) {
    out.next(run);
    out.number(length_of(run));
  }
}

void read_runs(std::string_view packed, std::size_t replicas, Runs& runs) {
  for (NumberReader in(packed, replicas); !in.empty();) runs.push_back(in.run());
}

void write_edge(protozero::pbf_writer& message, const Edge& edge, std::size_t replicas) {
  switch (edge.kind) {
    case Step::Kind::member:
      message.add_bytes(kMemberName, edge.name);
      break;
    case Step::Kind::key:
      message.add_bytes(kKey, edge.name);
      if (edge.number != 0) message.add_uint64(kGeneration, edge.number);
      break;
    case Step::Kind::element:
      message.add_bytes(kElement, edge.name);
      break;
    case Step::Kind::item:
      message.add_uint64(kItem, (counter_of(edge.number) * replicas) + replica_of(edge.number));
      break;
  }
}

void write_writes(protozero::pbf_writer& message, const Section& section, std::size_t replicas) {
  {
    NumberWriter out(message, kWriteIds, replicas);
    for (const Write& write : section.writes) out.next(run_of(write.id));
  }
  for (const Write& write : section.writes) message.add_bytes(kWriteValues, write.value);
}

void write_fragments(protozero::pbf_writer& message, const Section& section, std::size_t replicas) {
  std::string content;
  {
    NumberWriter out(message, kFragments, replicas);
    for (const Fragment& fragment : section.fragments) {
      out.number((fragment.length * kFragmentFlags) | out.flags(fragment.id, fragment.anchor) |
                 (fragment.bytes == 0 ? kIsDeleted : 0));
      out.position(run_of(fragment.id, fragment.length), fragment.anchor);
      content.append(section.content, fragment.offset, fragment.bytes);
    }
  }
  if (!content.empty()) message.add_bytes(kContent, content);
}

bool has_value(const Slot& slot) { return slot.moved == 0 && !slot.is_deleted; }

void write_slots(protozero::pbf_writer& message, const Section& section, std::size_t replicas) {
  {
    NumberWriter out(message, kSlots, replicas);
    for (Id parent = 0; const Slot& slot : section.slots) {
      out.number(out.flags(slot.id, slot.anchor) | (slot.is_deleted ? kIsDeleted : 0) |
                 (slot.parent != parent ? kHasNewParent : 0) | (slot.moved != 0 ? kIsMove : 0));
      out.position(run_of(slot.id), slot.anchor);
      if (std::exchange(parent, slot.parent) != slot.parent) out.id(slot.parent, slot.id);
      if (slot.moved == 0) continue;
      out.id(slot.moved, slot.id);
      out.number(slot.time);
    }
  }
  if (std::ranges::all_of(section.slots, &std::string::empty, &Slot::value)) return;
  for (const Slot& slot : section.slots) {
    if (has_value(slot)) message.add_bytes(kItemValues, slot.value);
  }
}

void write_section(protozero::pbf_writer message, const Section& section, std::size_t replicas) {
  if (section.depth > 0) {
    message.add_uint64(kDepth, section.depth);
    write_edge(message, section.edge, replicas);
  }
  if (!section.writes.empty()) write_writes(message, section, replicas);
  if (!section.fragments.empty()) write_fragments(message, section, replicas);
  if (!section.slots.empty()) write_slots(message, section, replicas);
  write_runs(message, kDeleted, section.deleted, replicas);
  if (section.body > Body::text) message.add_uint64(kBody, section.body == Body::list ? 1 : 2);
}

std::string_view view_of(protozero::pbf_reader& message) {
  require(message.wire_type() == protozero::pbf_wire_type::length_delimited,
          "a field has the wrong type");
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

class SectionReader {
 public:
  SectionReader(Section& section, std::size_t replicas) : section_(section), replicas_(replicas) {}

  void read(std::string_view bytes) {
    protozero::pbf_reader message(bytes.data(), bytes.size());
    for (Field last = 0; message.next(); last = message.tag()) {
      const Field field = message.tag();
      const bool may_repeat = field == kWriteValues || field == kItemValues;
      require(field < kSectionFields && (field > last || (field == last && may_repeat)),
              "a field is unknown, repeated or out of order");
      if (field == kDepth || field == kItem || field == kGeneration || field == kBody) {
        require(message.wire_type() == protozero::pbf_wire_type::varint,
                "a field has the wrong type");
        read_number(field, message.get_uint64());
      } else {
        read_bytes(field, view_of(message));
      }
    }
    finish();
  }

 private:
  void read_number(Field field, std::uint64_t value) {
    if (field == kDepth) {
      require(value <= kMaxDepth, "values are nested more than 64 deep");
      section_.depth = value;
    } else if (field == kGeneration) {
      require(section_.edge.kind == Step::Kind::key && is_present(value),
              "a generation is even, or has no key");
      section_.edge.number = value;
    } else if (field == kItem) {
      require(replicas_ > 0 && (value / replicas_) - 1 < kMaxCounter, "an item's id is not valid");
      set_edge(item_edge(make_id(value % replicas_, value / replicas_)));
    } else {
      require(value == 1 || value == 2, "a section is of an unknown kind");
      section_.body = value == 1 ? Body::list : Body::tree;
    }
  }

  void read_bytes(Field field, std::string_view bytes) {
    switch (field) {
      case kMemberName:
        return set_edge({.kind = Step::Kind::member, .name = std::string(bytes)});
      case kKey:
        return set_edge(key_edge(bytes));
      case kElement:
        return set_edge({.kind = Step::Kind::element, .name = std::string(bytes)});
      case kWriteIds:
        for (NumberReader in(bytes, replicas_); !in.empty();)
          section_.writes.push_back({.id = in.next()});
        return;
      case kWriteValues:
        require(writes_filled_ < section_.writes.size(), "a value has no id");
        section_.writes[writes_filled_++].value = bytes;
        return;
      case kFragments:
        return read_fragments(bytes);
      case kContent:
        section_.content = bytes;
        return;
      case kSlots:
        return read_slots(bytes);
      case kItemValues:
        require(find_unfilled_slot(), "a value has no item");
        section_.slots[slots_filled_++].value = bytes;
        return;
      default:
        return read_runs(bytes, replicas_, section_.deleted);
    }
  }

  void set_edge(Edge edge) {
    require(!std::exchange(has_edge_, true), "a section has two edges");
    section_.edge = std::move(edge);
  }

  bool find_unfilled_slot() {
    while (slots_filled_ < section_.slots.size() && !has_value(section_.slots[slots_filled_]))
      ++slots_filled_;
    return slots_filled_ < section_.slots.size();
  }

  void read_fragments(std::string_view packed) {
    if (packed.size() > 64) section_.fragments.reserve(packed.size() / 2);
    for (NumberReader in(packed, replicas_); !in.empty();) {
      const std::uint64_t head = in.number();
      const std::uint64_t length = head / kFragmentFlags;
      const auto [id, anchor] = in.position(head, length);
      section_.fragments.push_back({.id = id,
                                    .length = length,
                                    .anchor = anchor,
                                    .bytes = (head & kIsDeleted) != 0 ? 0 : length});
    }
  }

  void read_slots(std::string_view packed) {
    Id parent = 0;
    for (NumberReader in(packed, replicas_); !in.empty();) {
      const std::uint64_t flags = in.number();
      require(flags < kIsMove * 2 && (flags & (kIsMove | kIsDeleted)) != (kIsMove | kIsDeleted),
              "a slot's flags are not valid");
      Slot& slot = section_.slots.emplace_back();
      slot.is_deleted = (flags & kIsDeleted) != 0;
      std::tie(slot.id, slot.anchor) = in.position(flags, 1);
      if ((flags & kHasNewParent) != 0) parent = in.id_or_none(slot.id);
      slot.parent = parent;
      if ((flags & kIsMove) == 0) continue;
      slot.moved = in.id_or_none(slot.id);
      slot.time = in.number();
      require(slot.moved != 0 && slot.time != 0, "a move has no item, or no time");
    }
  }

  // Gives each fragment its part of the content.
  void divide_content() {
    const std::optional<std::size_t> counted = count_code_points(section_.content);
    if (!counted) throw DecodeError("a text is not valid UTF-8");
    std::string_view rest = section_.content;
    std::size_t left = *counted;
    for (Fragment& fragment : section_.fragments) {
      if (fragment.bytes == 0) continue;
      require(fragment.length <= left, "a text has too little content");
      fragment.offset = section_.content.size() - rest.size();
      fragment.bytes = first_of(rest, left, fragment.length).bytes;
      rest.remove_prefix(fragment.bytes);
      left -= fragment.length;
    }
    require(left == 0, "a text has too much content");
  }

  void finish() {
    require(has_edge_ == (section_.depth > 0), "a section's edge does not fit its depth");
    require(writes_filled_ == section_.writes.size(), "a write has no value");
    require(slots_filled_ == 0 || !find_unfilled_slot(), "an item has no value");
    if (leads_to_generation(section_.edge)) {
      for (const Write& write : section_.writes) decode_varint(write.value);
    }
    if (section_.body == Body::none) {
      require(section_.slots.empty(), "slots lie outside a list or tree");
      if (!section_.fragments.empty() || !section_.deleted.empty()) section_.body = Body::text;
    } else {
      require(section_.fragments.empty(), "text lies in a list or tree");
      require(!section_.slots.empty() || !section_.deleted.empty(), "a list or tree holds nothing");
      require(section_.body == Body::tree ||
                  std::ranges::none_of(section_.slots, std::identity(), &Slot::parent),
              "an item of a list has a parent");
    }
    divide_content();
  }

  Section& section_;
  std::size_t replicas_;
  bool has_edge_ = false;
  std::size_t writes_filled_ = 0;
  std::size_t slots_filled_ = 0;
};

void read_section(std::string_view bytes, Patch& patch) {
  const std::size_t deepest = patch.sections.empty() ? 0 : patch.sections.back().depth + 1;
  Section& section = patch.sections.emplace_back();
  if (!bytes.empty()) SectionReader(section, patch.replicas.size()).read(bytes);
  require(section.depth <= deepest && (section.depth > 0 || deepest == 0),
          "a section has no parent");
}

}  // namespace

std::string write_patch(const Patch& patch) {
  std::string bytes;
  bytes.reserve(64);
  protozero::pbf_writer message(bytes);
  const std::size_t replicas = patch.replicas.size();
  for (const ReplicaId& replica : patch.replicas) {
    message.add_bytes(kReplicas, replica.name().data(), replica.name().size());
  }
  write_runs(message, kRetired, patch.retired, replicas);
  for (const Section& section : patch.sections) {
    const std::size_t before = bytes.size();
    write_section({message, kSections}, section, replicas);
    if (bytes.size() == before) message.add_bytes(kSections, "");  // protozero drops an empty one.
  }
  return bytes;
}

void read_patch(std::string_view message, Patch& patch) try {
  protozero::pbf_reader fields(message.data(), message.size());
  for (Field last = 0; fields.next(); last = fields.tag()) {
    const Field field = fields.tag();
    require(field <= kSections && (field > last || (field == last && field != kRetired)),
            "a field is unknown, repeated or out of order");
    const std::string_view bytes = view_of(fields);
    if (field == kReplicas) {
      require(patch.replicas.empty() || patch.replicas.back().name() < bytes,
              "replicas are out of order");
      require(patch.replicas.size() < kMaxReplicas, "a document has over 2^22 replicas");
      patch.replicas.emplace_back(bytes);
    } else if (field == kRetired) {
      read_runs(bytes, patch.replicas.size(), patch.retired);
    } else {
      read_section(bytes, patch);
    }
  }
} catch (const protozero::exception& error) {
  throw DecodeError(std::string("the bytes are not valid protobuf: ") + error.what());
}

}  // namespace joinery::detail
