#include "crdt/document/node.hpp"
#include "crdt/document/patches.hpp"

#include <joinery/detail/wire.hpp>

#include <array>

namespace joinery::detail {
namespace {

using Shape = Schema::Kind;

void expect_type(bool holds) {
  require(holds, "a value in the bytes is of another type than the one asked for");
}

void accept_any(std::string_view /*value*/) {}

// Of an element, or of a key's generation.
constexpr Schema kPlainWrites{.kind = Shape::writes, .check_value = accept_any};

const Schema* schema_at(const Schema& parent, const Edge& edge) {
  switch (edge.kind) {
    case Step::Kind::member:
      expect_type(parent.kind == Shape::record);
      break;
    case Step::Kind::item:
      expect_type((parent.kind == Shape::list || parent.kind == Shape::tree) &&
                  parent.under != nullptr);
      break;
    case Step::Kind::key:
      expect_type(parent.kind == Shape::map);
      parent.check_name(edge.name);
      if (leads_to_generation(edge)) return &kPlainWrites;
      break;
    case Step::Kind::element:
      expect_type(parent.kind == Shape::set);
      parent.check_name(edge.name);
      return &kPlainWrites;
  }
  return parent.under(edge.name);
}

void check_section(const Section& section, const Schema& schema) {
  expect_type(section.writes.empty() || schema.kind == Shape::writes);
  expect_type(section.body != Body::text || schema.kind == Shape::text);
  expect_type(section.body != Body::list || schema.kind == Shape::list);
  expect_type(section.body != Body::tree || schema.kind == Shape::tree);
  for (const Write& write : section.writes) schema.check_value(write.value);
  for (const Slot& slot : section.slots) {
    if (schema.check_value == nullptr) {
      expect_type(slot.value.empty());
    } else if (slot.moved == 0 && !slot.is_deleted) {
      schema.check_value(slot.value);
    }
  }
}

}  // namespace

void check_schema(const Patch& patch, const Schema& schema) {
  boost::container::small_vector<const Schema*, 8> path;  // Null within an unknown member.
  for (const Section& section : patch.sections) {
    path.resize(section.depth);
    if (path.empty()) {
      path.push_back(&schema);
    } else {
      path.push_back(path.back() == nullptr ? nullptr : schema_at(*path.back(), section.edge));
    }
    if (path.back() != nullptr) check_section(section, *path.back());
  }
}

}  // namespace joinery::detail
