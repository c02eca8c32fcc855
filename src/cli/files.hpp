#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace joinery::cli {

/// An input's name in messages.
std::string place_of(const std::string& path);

/// Throws `InputError` if the output's folder is missing, or if it is the input: better before the
/// work than after. An empty path is no output.
void check_output(const std::filesystem::path& path, const std::filesystem::path& input = {});

/// Throws `InputError` if it cannot.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Replaces a file's contents, atomically and durably. The file keeps its mode, and a symbolic link
/// to it stays a link. Throws `InputError` if it cannot.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

/// Like `write_file`, and makes it executable if it starts with `#!`.
void write_script(const std::filesystem::path& path, std::string_view text);

}  // namespace joinery::cli
