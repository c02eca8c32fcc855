#include "keyspace/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <span>

namespace joinery::keyspace {
namespace {

using Word = std::uint64_t;  // A tag over an address; 0 is a gap.

constexpr unsigned kAddressBits = 48;
constexpr Word kAddressMask = (Word{1} << kAddressBits) - 1;
constexpr std::size_t kMaxSegment = 2048;
constexpr std::size_t kBytesPerSegment = 64;  // Without its words, and with the pointers to it.
constexpr std::size_t kMinHomes = 8;
constexpr std::size_t kPrefetchDistance = 12;
constexpr std::size_t kUsualName = 24;
constexpr std::size_t kLongRun = 16;

// From a hash to a cursor, and back.
std::uint64_t reversed(std::uint64_t bits) {
  bits = __builtin_bswap64(bits);
  for (const auto& [shift, mask] :
       {std::pair{4U, 0x0F0F0F0F0F0F0F0FULL}, std::pair{2U, 0x3333333333333333ULL},
        std::pair{1U, 0x5555555555555555ULL}}) {
    bits = ((bits >> shift) & mask) | ((bits & mask) << shift);
  }
  return bits;
}

Word tag_in(Word word) { return word >> kAddressBits; }
Record record_in(Word word) {
  return Record(reinterpret_cast<char*>(word & kAddressMask));  // NOLINT(*-int-to-ptr)
}
Word word_of(Word tag, Record record) {
  return (tag << kAddressBits) | reinterpret_cast<std::uintptr_t>(record.bytes());
}
std::size_t top(Hash hash, unsigned bits) { return bits == 0 ? 0 : hash >> (64 - bits); }

// Without the empty statement, GCC takes a function that only prefetches to have no effect, and
// drops the calls to it.
void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace

Cursor nearer(Cursor a, Cursor b) { return reversed(a) - 1 < reversed(b) - 1 ? a : b; }

struct Table::Segment {
  explicit Segment(unsigned shared_bits) : depth(shared_bits) {}
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() {
    for (std::size_t at = 0; at < words.size(); ++at) {
      prefetch_ahead_of(at);
      if (const Record record = record_in(words[at])) slabs::release(record.bytes(), record.size());
    }
  }

  [[nodiscard]] Word tag(Hash hash) const { return (hash << depth) >> kAddressBits; }
  [[nodiscard]] std::size_t home(Word tag) const { return (tag * homes) >> 16U; }

  // Where the words with this tag begin, or would.
  [[nodiscard]] std::size_t seek(Word tag) const {
    const auto is_before = [tag](Word word) { return word != 0 && tag_in(word) < tag; };
    std::size_t at = home(tag);
    for (const std::size_t far = at + kLongRun; at < far; ++at) {
      if (!is_before(words[at])) return at;
    }
    // Records that come in order of hash, as when a table is copied, crowd into one run.
    const auto rest = std::span(words).subspan(at);
    return at +
           static_cast<std::size_t>(std::ranges::partition_point(rest, is_before) - rest.begin());
  }

  // The place of the first wanted record with this hash's tag.
  [[nodiscard]] Word* find(Hash hash, auto is_wanted) {
    const Word wanted = tag(hash);
    for (std::size_t at = seek(wanted); words[at] != 0 && tag_in(words[at]) == wanted; ++at) {
      if (is_wanted(record_in(words[at]))) return &words[at];
    }
    return nullptr;
  }

  void prefetch_ahead_of(std::size_t at) const {
    if (at + kPrefetchDistance < words.size())
      prefetch(record_in(words[at + kPrefetchDistance]).bytes());
  }

  [[nodiscard]] std::vector<Word> without_gaps() const {
    std::vector<Word> filled(count + 1);
    // With no branch, since the gaps fall at random.
    for (std::size_t end = 0; const Word word : words) {
      filled[end] = word;
      end += word == 0 ? 0 : 1;
    }
    filled.pop_back();
    return filled;
  }

  std::vector<Word> words;  // The last is always a gap.
  std::size_t homes = 0;
  std::size_t count = 0;
  unsigned depth;  // How many top bits its hashes share.
};

Table::Table(std::uint64_t seed) : seed_(seed), footprint_(kBytesPerSegment) {
  directory_.push_back(segments_.emplace_back(std::make_unique<Segment>(0)).get());
  resize(*directory_[0], {});
}
Table::Table(Table&& other) noexcept = default;
Table& Table::operator=(Table&& other) noexcept = default;
Table::~Table() = default;

Hash Table::hash(std::string_view name) const {
  return XXH3_64bits_withSeed(name.data(), name.size(), seed_);
}

Table::Segment& Table::segment_of(Hash hash) const { return *directory_[top(hash, depth_)]; }

Record Table::find(Hash hash, std::string_view name) const {
  const Word* word =
      segment_of(hash).find(hash, [&](Record record) { return record.name() == name; });
  return word == nullptr ? Record() : record_in(*word);
}

Record Table::find(Hash hash, absl::FunctionRef<bool(Record)> is_wanted) const {
  const Word* word = segment_of(hash).find(
      hash, [&](Record record) { return this->hash(record.name()) == hash && is_wanted(record); });
  return word == nullptr ? Record() : record_in(*word);
}

Record Table::store(Hash hash, Record old, std::size_t old_size, const PackedRecord& packed) {
  const std::size_t capacity = slabs::capacity_for(packed.size());
  if (old && capacity == slabs::capacity_for(old_size)) {
    packed.write(old.bytes());
    return old;
  }
  const Record record(slabs::allocate(capacity));
  packed.write(record.bytes());
  footprint_ += capacity;
  if (old) {
    Word& word = *segment_of(hash).find(hash, [&](Record other) { return other == old; });
    word = word_of(tag_in(word), record);
    footprint_ -= slabs::capacity_for(old_size);
    slabs::release(old.bytes(), old_size);
  } else {
    insert(hash, record);
  }
  return record;
}

void Table::insert(Hash hash, Record record) {
  if (segment_of(hash).count >= kMaxSegment) split(hash);
  Segment& segment = segment_of(hash);
  const Word tag = segment.tag(hash);
  Word carried = word_of(tag, record);
  std::size_t end = segment.seek(tag);
  for (; carried != 0; ++end) std::swap(carried, segment.words[end]);
  ++size_;
  if (++segment.count * 6 > segment.homes * 5 || end == segment.words.size())
    resize(segment, segment.without_gaps());
}

void Table::erase(Hash hash, Record record, std::size_t size) {
  remove(hash, record, size);
  slabs::release(record.bytes(), size);
}

void Table::move_to(Table& other, Hash hash, Record record, std::size_t size) {
  remove(hash, record, size);
  other.insert(hash, record);
  other.footprint_ += slabs::capacity_for(size);
}

bool Table::shed() {
  if (segments_.empty()) return false;
  segments_.pop_back();
  return true;
}

void Table::remove(Hash hash, Record record, std::size_t size) {
  Segment& segment = segment_of(hash);
  std::vector<Word>& words = segment.words;
  auto at = static_cast<std::size_t>(
      segment.find(hash, [&](Record other) { return other == record; }) - words.data());
  for (; words[at + 1] != 0 && segment.home(tag_in(words[at + 1])) <= at; ++at) {
    words[at] = words[at + 1];
  }
  words[at] = 0;
  footprint_ -= slabs::capacity_for(size);

  --segment.count;
  if (--size_ == 0) {
    *this = Table(seed_);
  } else if (segment.homes > kMinHomes && segment.count * 4 < segment.homes) {
    resize(segment, segment.without_gaps());
  }
}

// Lays these words out afresh, with room to grow, in all of what is allocated for that. Words may
// spill past the last home.
void Table::resize(Segment& segment, const std::vector<Word>& words) {
  const std::size_t spill = 2 + (words.size() / 128);
  const std::size_t wanted = std::max(kMinHomes, words.size() * 4 / 3) + (2 * spill);
  const std::size_t room = capacity_for(wanted * sizeof(Word)) / sizeof(Word);
  segment.count = words.size();
  segment.homes = room - (2 * spill);
  std::size_t end = 0;
  for (const Word word : words) end = std::max(end, segment.home(tag_in(word))) + 1;

  std::vector<Word> laid(std::max(end + spill, room));
  end = 0;
  for (const Word word : words) {
    end = std::max(end, segment.home(tag_in(word)));
    laid[end++] = word;
  }
  footprint_ +=
      capacity_for(laid.size() * sizeof(Word)) - capacity_for(segment.words.size() * sizeof(Word));
  segment.words = std::move(laid);
}

void Table::split(Hash hash) {
  Segment& low = segment_of(hash);
  if (low.depth == depth_) {
    std::vector<Segment*> doubled;
    for (Segment* segment : directory_) doubled.insert(doubled.end(), 2, segment);
    directory_ = std::move(doubled);
    ++depth_;
  }
  Segment& high = *segments_.emplace_back(std::make_unique<Segment>(++low.depth));
  footprint_ += kBytesPerSegment;
  const std::size_t span = std::size_t{1} << (depth_ - high.depth);
  std::fill_n(&directory_[(top(hash, high.depth) | 1U) * span], span, &high);

  // Each tag gains a bit, which only the name can give.
  const std::vector<Word> words = low.without_gaps();
  std::array<std::vector<Word>, 2> halves;
  for (std::vector<Word>& half : halves) half.reserve(words.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    const char* const ahead =
        record_in(words[std::min(at + (2 * kPrefetchDistance), words.size() - 1)]).bytes();
    prefetch(ahead);
    prefetch(ahead + kUsualName);
    const Record record = record_in(words[at]);
    const Hash its_hash = this->hash(record.name());
    std::vector<Word>& half = halves.at(top(its_hash, low.depth) % 2);
    half.push_back(word_of(low.tag(its_hash), record));
    for (auto last = half.end() - 1; last != half.begin() && *last < last[-1]; --last) {
      std::iter_swap(last, last - 1);
    }
  }
  resize(low, halves[0]);
  resize(high, halves[1]);
}

Cursor Table::scan(Cursor from, std::size_t count, absl::FunctionRef<void(Record)> visit,
                   Cursor until) const {
  const Hash last = reversed(until) - 1;
  Hash hash = reversed(from);
  std::size_t visited = 0;
  do {
    const Segment& segment = segment_of(hash);
    const std::vector<Word>& words = segment.words;
    const Hash start = hash & ~(~Hash{0} >> segment.depth);
    Word last_tag = segment.tag(hash);
    for (std::size_t at = segment.seek(last_tag); at < words.size(); ++at) {
      segment.prefetch_ahead_of(at);
      if (words[at] == 0) continue;
      const Word tag = tag_in(words[at]);
      const Hash place = start | ((tag << kAddressBits) >> segment.depth);
      if ((visited >= count && tag != last_tag) || place > last) return reversed(place);
      visit(record_in(words[at]));
      ++visited;
      last_tag = tag;
    }
    hash = start + (~Hash{0} >> segment.depth) + 1;
  } while (hash != 0 && hash <= last);
  return reversed(hash);
}

Record Table::any(Random& random, absl::FunctionRef<bool(Record)> is_wanted) const {
  for (int tries = 0; tries < 64; ++tries) {
    const std::vector<Word>& words = segment_of(random()).words;
    const Record record = record_in(words[random() % words.size()]);
    if (record && is_wanted(record)) return record;
  }
  // Few are wanted: take the first after a random place, going round if need be.
  Record found;
  for (Cursor cursor : {Cursor{random()}, Cursor{0}}) {
    do {
      cursor = scan(cursor, 16, [&](Record record) {
        if (!found && is_wanted(record)) found = record;
      });
    } while (cursor != 0 && !found);
  }
  return found;
}

void Table::prefetch_place(Hash hash) const {
  const Segment& segment = segment_of(hash);
  const Word* home = &segment.words[segment.home(segment.tag(hash))];
  prefetch(home);
  prefetch(std::min(home + 6, &segment.words.back()));
}

void Table::prefetch_record(Hash hash) const {
  if (const Word* word = segment_of(hash).find(hash, [](Record) { return true; })) {
    const char* bytes = record_in(*word).bytes();
    prefetch(bytes);
    prefetch(bytes + 47);
  }
}

}  // namespace joinery::keyspace
