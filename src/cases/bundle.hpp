#pragma once

#include "cases/case.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace joinery::cases {

/// In hexadecimal.
std::string sha256(std::string_view bytes);

/// A case's file as `case.json`, its stages' sources, and last `SHA256SUMS`, which lists the others
/// in order of path, as `sha256sum` would.
std::vector<File> bundle(const Case& bundled);

/// The SHA-256 of the bundle's `SHA256SUMS`.
std::string digest(const Case& digested);

/// The files as a tar archive.
std::string archive(const std::vector<File>& files);

/// Throws `InputError` unless a source can have this path in a bundle.
void check_bundle_path(const std::string& path);

}  // namespace joinery::cases
