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
  for (const Placement& placement : section.placements) {
    if (schema.check_value == nullptr) {
      expect_type(placement.value.empty());
    } else if (placement.moved == 0 && !placement.is_deleted) {
      schema.check_value(placement.value);
    }
  }
}

}  // namespace

void check_schema(const Patch& patch, const Schema& schema) {
  // By depth, and null within an unknown member. Each is set before a deeper section reads it.
  std::array<const Schema*, kMaxDepth + 1> path;  // NOLINT(*-member-init)
  for (const Section& section : patch.sections) {
    const Schema* found = section.depth == 0 ? &schema : path[section.depth - 1];
    if (section.depth > 0 && found != nullptr) found = schema_at(*found, section.edge);
    if (found != nullptr) check_section(section, *found);
    path[section.depth] = found;
  }
}

}  // namespace joinery::detail
