// The `Document` message of joinery.proto, which explains each number.

#include "crdt/document/node.hpp"
#include "crdt/document/patches.hpp"

#include <joinery/detail/wire.hpp>

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>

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
  kPlacements,
  kItemValues,
  kDeleted,
  kBody,
  kSectionFields
};

// In the first number of a fragment or placement.
constexpr std::uint64_t kIsDeleted = 1;
constexpr std::uint64_t kFollows = 2;
constexpr std::uint64_t kContinues = 4;
constexpr std::uint64_t kFragmentFlags = 8;
constexpr std::uint64_t kHasNewParent = 8;
constexpr std::uint64_t kIsMove = 16;

// One packed field.
class NumberWriter {
 public:
  NumberWriter(Writer& message, Field field, std::size_t replicas)
      : message_(message), start_(message.open(field)), replicas_(replicas) {}

  void close() { message_.close(start_); }
  void number(std::uint64_t value) { message_.varint(value); }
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

  Writer& message_;
  std::size_t start_;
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

  Id position(std::uint64_t flags, std::uint64_t length, Anchor& anchor) {
    anchor.id = last_;
    const Id id = (flags & kFollows) != 0 ? last_ + 1 : id_or_none(last_);
    pass(id, length);
    if ((flags & kContinues) == 0) {
      const std::uint64_t code = number();
      anchor.id = resolve(code / 2, id);
      anchor.is_left = code % 2 == 1;
      require(anchor.id != 0 || !anchor.is_left, "something lies left of the start");
    }
    return id;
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

void write_runs(Writer& message, Field field, const Runs& runs, std::size_t replicas) {
  if (runs.empty()) return;
  NumberWriter out(message, field, replicas);
  for (const Run& run : runs) {
    out.next(run);
    out.number(length_of(run));
  }
  out.close();
}

void read_runs(std::string_view packed, std::size_t replicas, Runs& runs) {
  for (NumberReader in(packed, replicas); !in.empty();) runs.push_back(in.run());
}

void write_edge(Writer& message, const Edge& edge, std::size_t replicas) {
  switch (edge.kind) {
    case Step::Kind::member:
      message.bytes(kMemberName, edge.name);
      break;
    case Step::Kind::key:
      message.bytes(kKey, edge.name);
      message.number(kGeneration, edge.number);
      break;
    case Step::Kind::element:
      message.bytes(kElement, edge.name);
      break;
    case Step::Kind::item:
      message.number(kItem, (counter_of(edge.number) * replicas) + replica_of(edge.number));
      break;
  }
}

void write_writes(Writer& message, const Section& section, std::size_t replicas) {
  NumberWriter out(message, kWriteIds, replicas);
  for (const Write& write : section.writes) out.next(run_of(write.id));
  out.close();
  for (const Write& write : section.writes) message.bytes(kWriteValues, write.value);
}

void write_fragments(Writer& message, const Section& section, std::size_t replicas) {
  NumberWriter out(message, kFragments, replicas);
  for (const Fragment& fragment : section.fragments) {
    out.number((fragment.length * kFragmentFlags) | out.flags(fragment.id, fragment.anchor) |
               (fragment.bytes == 0 ? kIsDeleted : 0));
    out.position(run_of(fragment.id, fragment.length), fragment.anchor);
  }
  out.close();
  if (section.content.empty()) return;
  const std::size_t start = message.open(kContent);
  for (const Fragment& fragment : section.fragments) message.append(section.content_of(fragment));
  message.close(start);
}

bool has_value(const Placement& placement) { return placement.moved == 0 && !placement.is_deleted; }

void write_placements(Writer& message, const Section& section, std::size_t replicas) {
  NumberWriter out(message, kPlacements, replicas);
  for (Id parent = 0; const Placement& placement : section.placements) {
    out.number(out.flags(placement.id, placement.anchor) | (placement.is_deleted ? kIsDeleted : 0) |
               (placement.parent != parent ? kHasNewParent : 0) |
               (placement.moved != 0 ? kIsMove : 0));
    out.position(run_of(placement.id), placement.anchor);
    if (std::exchange(parent, placement.parent) != placement.parent)
      out.id(placement.parent, placement.id);
    if (placement.moved == 0) continue;
    out.id(placement.moved, placement.id);
    out.number(placement.time);
  }
  out.close();
  if (std::ranges::all_of(section.placements, &std::string::empty, &Placement::value)) return;
  for (const Placement& placement : section.placements) {
    if (has_value(placement)) message.bytes(kItemValues, placement.value);
  }
}

void write_section(Writer& message, const Section& section, std::size_t replicas) {
  const std::size_t start = message.open(kSections);
  if (section.depth > 0) write_edge(message.number(kDepth, section.depth), section.edge, replicas);
  if (!section.writes.empty()) write_writes(message, section, replicas);
  if (!section.fragments.empty()) write_fragments(message, section, replicas);
  if (!section.placements.empty()) write_placements(message, section, replicas);
  write_runs(message, kDeleted, section.deleted, replicas);
  if (section.body > Body::text) message.number(kBody, section.body == Body::list ? 1 : 2);
  message.close(start);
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
        set_edge({.kind = Step::Kind::member, .name = std::string(bytes)});
        return;
      case kKey:
        set_edge(key_edge(bytes));
        return;
      case kElement:
        set_edge({.kind = Step::Kind::element, .name = std::string(bytes)});
        return;
      case kWriteIds:
        for (NumberReader in(bytes, replicas_); !in.empty();)
          section_.writes.push_back({.id = in.next()});
        return;
      case kWriteValues:
        require(writes_filled_ < section_.writes.size(), "a value has no id");
        section_.writes[writes_filled_++].value = bytes;
        return;
      case kFragments:
        read_fragments(bytes);
        return;
      case kContent:
        section_.content = bytes;
        return;
      case kPlacements:
        read_placements(bytes);
        return;
      case kItemValues:
        require(find_unfilled_placement(), "a value has no item");
        section_.placements[placements_filled_++].value = bytes;
        return;
      default:
        read_runs(bytes, replicas_, section_.deleted);
        return;
    }
  }

  void set_edge(Edge edge) {
    require(!std::exchange(has_edge_, true), "a section has two edges");
    section_.edge = std::move(edge);
  }

  bool find_unfilled_placement() {
    while (placements_filled_ < section_.placements.size() &&
           !has_value(section_.placements[placements_filled_]))
      ++placements_filled_;
    return placements_filled_ < section_.placements.size();
  }

  void read_fragments(std::string_view packed) {
    if (packed.size() > 64) section_.fragments.reserve(packed.size() / 2);
    for (NumberReader in(packed, replicas_); !in.empty();) {
      const std::uint64_t head = in.number();
      Fragment& fragment = section_.fragments.emplace_back();
      fragment.length = head / kFragmentFlags;
      fragment.bytes = (head & kIsDeleted) != 0 ? 0 : fragment.length;
      fragment.id = in.position(head, fragment.length, fragment.anchor);
    }
  }

  void read_placements(std::string_view packed) {
    Id parent = 0;
    for (NumberReader in(packed, replicas_); !in.empty();) {
      const std::uint64_t flags = in.number();
      require(flags < kIsMove * 2 && (flags & (kIsMove | kIsDeleted)) != (kIsMove | kIsDeleted),
              "a placement's flags are not valid");
      Placement& placement = section_.placements.emplace_back();
      placement.is_deleted = (flags & kIsDeleted) != 0;
      placement.id = in.position(flags, 1, placement.anchor);
      if ((flags & kHasNewParent) != 0) parent = in.id_or_none(placement.id);
      placement.parent = parent;
      if ((flags & kIsMove) == 0) continue;
      placement.moved = in.id_or_none(placement.id);
      placement.time = in.number();
      require(placement.moved != 0 && placement.time != 0, "a move has no item, or no time");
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
    require(placements_filled_ == 0 || !find_unfilled_placement(), "an item has no value");
    if (leads_to_generation(section_.edge)) {
      for (const Write& write : section_.writes) decode_varint(write.value);
    }
    if (section_.body == Body::none) {
      require(section_.placements.empty(), "placements lie outside a list or tree");
      if (!section_.fragments.empty() || !section_.deleted.empty()) section_.body = Body::text;
    } else {
      require(section_.fragments.empty(), "text lies in a list or tree");
      require(!section_.placements.empty() || !section_.deleted.empty(),
              "a list or tree holds nothing");
      require(section_.body == Body::tree ||
                  std::ranges::none_of(section_.placements, std::identity(), &Placement::parent),
              "an item of a list has a parent");
    }
    divide_content();
  }

  Section& section_;
  std::size_t replicas_;
  bool has_edge_ = false;
  std::size_t writes_filled_ = 0;
  std::size_t placements_filled_ = 0;
};

// Deltas come from few writers, and a long name would otherwise cost each an allocation.
const ReplicaId& replica_named(std::string_view name) {
  thread_local std::array<ReplicaId, 16> recent;
  ReplicaId& kept =
      recent.at(name.empty() ? 0 : static_cast<unsigned char>(name.back()) % recent.size());
  if (kept.name() != name) kept = name;
  return kept;
}

void read_section(std::string_view bytes, Patch& patch) {
  const std::size_t deepest = patch.sections.empty() ? 0 : patch.sections.back().depth + 1;
  Section& section = patch.sections.emplace_back();
  if (!bytes.empty()) SectionReader(section, patch.replicas.size()).read(bytes);
  require(section.depth <= deepest && (section.depth > 0 || deepest == 0),
          "a section has no parent");
}

}  // namespace

void write_patch(const Patch& patch, Writer& message) {
  const std::size_t replicas = patch.replicas.size();
  for (const ReplicaId& replica : patch.replicas) message.bytes(kReplicas, replica.name());
  write_runs(message, kRetired, patch.retired, replicas);
  for (const Section& section : patch.sections) write_section(message, section, replicas);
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
      patch.replicas.push_back(replica_named(bytes));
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
