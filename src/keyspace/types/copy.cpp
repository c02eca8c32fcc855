#include "keyspace/types/copy.hpp"

#include "keyspace/types/group.hpp"
#include "keyspace/types/list.hpp"

namespace joinery::keyspace {
namespace {

// In order of rank, each goes in beside the last, which is several times faster.
void copy_by_rank(const Elements& elements, Key& target) {
  constexpr std::size_t kGroup = 32;
  for (std::size_t begin = 0; begin < elements.size(); begin += kGroup) {
    const std::size_t end = std::min(begin + kGroup, elements.size());
    elements.visit_ranks(begin, end, /*reversed=*/false, [&](std::string_view name, double) {
      target.prefetch({Kind::zset, name});
    });
    elements.visit_ranks(begin, end, /*reversed=*/false, [&](std::string_view name, double score) {
      target.put({Kind::zset, name}, ScoreBytes(score).view());
    });
  }
}

// The entries get new stamps, so the cursors would mean nothing.
void copy_stream(Key& source, Key& target) {
  using stream_cells::Part;
  Stream from(source);
  Stream to(target);
  to.create();
  for (const std::string& name : Group::names_in(from))
    Group(to, name).create(Group(from, name).safe_start());
  from.cells().visit_under("", "", [&](const Item& item) {
    const Part part = stream_cells::part_named(item.name);
    if (part != Part::cursor && part != Part::group && part != Part::restart)
      target.put({Kind::stream, item.name}, from.cells().whole_value(item));
    return true;
  });
}

}  // namespace

void copy_over(Key& source, Key& target) {
  const Kind kind = source.kind().value();
  if (kind == Kind::string) {
    target.set(source.text().view(), source.deadline());
    return;
  }
  target.erase();
  if (kind == Kind::list) {
    List(source).copy_to(target);
  } else if (kind == Kind::stream) {
    copy_stream(source, target);
  } else if (kind == Kind::zset) {
    copy_by_rank(source.elements(kind), target);
  } else {
    source.elements(kind).for_each(
        [&](Element element) { target.put({kind, element.name()}, element.text().view()); });
  }
  if (source.deadline()) target.set_deadline(source.deadline());
}

CopySize copy_size(const Key& source) {
  const Kind kind = source.kind().value();
  if (kind == Kind::string) return {source.text_size(), 1};
  CopySize size{.cells = source.elements(kind).size()};
  if (traits_of(kind).is_ordered) {
    source.elements(kind).visit_from(0, Direction::forward, [&](const Item& item) {
      size.bytes += item.name.size() + item.heading.size() + item.value.size();
      return true;
    });
    return size;
  }
  source.elements(kind).for_each([&](Element element) {
    size.bytes += element.name().size() +
                  (kind == Kind::zset ? sizeof(double) : element.text().view().size());
  });
  return size;
}

}  // namespace joinery::keyspace
