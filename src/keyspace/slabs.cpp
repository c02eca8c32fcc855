#include "keyspace/slabs.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace joinery::keyspace::slabs {
namespace {

// AddressSanitizer guards only what its own allocator gives out.
#ifdef JOINERY_SANITIZES_ADDRESSES
constexpr std::size_t kLargestInSlab = 0;
#else
constexpr std::size_t kLargestInSlab = kLargest;
#endif

constexpr std::size_t kSlabBytes = 16'384;
constexpr std::size_t kMappedAtOnce = 256 * kSlabBytes;

// Slabs that hold nothing, each aligned to its size. They come straight from the system, since
// jemalloc would add a page to each.
class SpareSlabs {
 public:
  void* take() {
    if (slabs_.empty()) map_more();
    void* const slab = slabs_.back();
    slabs_.pop_back();
    return slab;
  }

  void give_back(void* slab) {
    if (are_whole_pages_) ::madvise(slab, kSlabBytes, MADV_DONTNEED);
    slabs_.push_back(slab);
  }

 private:
  void map_more() {
    std::size_t size = kMappedAtOnce;
    void* first = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (first == MAP_FAILED) throw std::bad_alloc();
    std::align(kSlabBytes, kSlabBytes, first, size);
    for (std::size_t left = size / kSlabBytes; left > 0; --left)
      slabs_.push_back(static_cast<char*>(first) + ((left - 1) * kSlabBytes));
  }

  std::vector<void*> slabs_;
  bool are_whole_pages_ = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)) <= kSlabBytes;
};

SpareSlabs& spare_slabs() {
  static SpareSlabs& spare = *new SpareSlabs;  // A static keyspace may outlive any other static.
  return spare;
}

// The head of a slab, whose places all have one size. A place is named by its offset. One that has
// been released holds the offset of the next such.
struct Slab {
  char* at(std::uint16_t offset) { return reinterpret_cast<char*>(this) + offset; }
  [[nodiscard]] bool is_full(std::size_t capacity) const {
    return released == 0 && untouched + capacity > kSlabBytes;
  }

  void link(Slab*& first) {
    previous = nullptr;
    next = first;
    if (first != nullptr) first->previous = this;
    first = this;
  }
  void unlink(Slab*& first) const {
    (previous == nullptr ? first : previous->next) = next;
    if (next != nullptr) next->previous = previous;
  }

  Slab* previous = nullptr;
  Slab* next = nullptr;
  std::uint16_t released = 0;
  std::uint16_t untouched = sizeof(Slab);
  std::uint16_t in_use = 0;
};

// The first in the list of slabs that have room.
Slab*& first_with_room(std::size_t capacity) {
  static std::array<Slab*, (kLargest / kStep) + 1> firsts{};
  return firsts[capacity / kStep];
}

}  // namespace

char* allocate(std::size_t size) {
  const std::size_t capacity = capacity_for(size);
  if (capacity > kLargestInSlab) return static_cast<char*>(::operator new(capacity));
  Slab*& first = first_with_room(capacity);
  if (first == nullptr) first = new (spare_slabs().take()) Slab;
  Slab& slab = *first;
  char* const place = slab.at(slab.released != 0 ? slab.released : slab.untouched);
  if (slab.released != 0) {
    std::memcpy(&slab.released, place, sizeof(slab.released));
  } else {
    slab.untouched = static_cast<std::uint16_t>(slab.untouched + capacity);
  }
  ++slab.in_use;
  if (slab.is_full(capacity)) slab.unlink(first);
  return place;
}

void release(char* place, std::size_t size) {
  const std::size_t capacity = capacity_for(size);
  if (capacity > kLargestInSlab) {
    ::operator delete(place);
    return;
  }
  Slab*& first = first_with_room(capacity);
  const auto offset =
      static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(place) % kSlabBytes);
  Slab& slab = *reinterpret_cast<Slab*>(place - offset);
  if (slab.is_full(capacity)) slab.link(first);
  std::memcpy(place, &slab.released, sizeof(slab.released));
  slab.released = offset;
  // The only slab stays, or one key that comes and goes would allocate a slab each time.
  if (--slab.in_use > 0 || (first == &slab && slab.next == nullptr)) return;
  slab.unlink(first);
  spare_slabs().give_back(&slab);
}

}  // namespace joinery::keyspace::slabs
