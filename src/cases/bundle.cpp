#include "cases/bundle.hpp"

#include "check/message.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <map>

namespace joinery::cases {
namespace {

constexpr std::string_view kCaseFile = "case.json";
constexpr std::string_view kSumsFile = "SHA256SUMS";
constexpr std::size_t kTarBlock = 512;
constexpr std::size_t kLongestTarPath = 100;

std::string tar_header(const File& file) {
  std::string header(kTarBlock, '\0');
  const auto put = [&](std::size_t at, std::string_view text) {
    header.replace(at, text.size(), text);
  };
  put(0, file.path);
  put(100, "0000644");                                 // Mode.
  put(124, fmt::format("{:011o}", file.text.size()));  // Size.
  put(148, "        0");  // The checksum as it is summed, and the type.
  put(257, "ustar");
  put(263, "00");
  unsigned checksum = 0;
  for (const char byte : header) checksum += static_cast<unsigned char>(byte);
  put(148, fmt::format("{:07o}", checksum));
  return header;
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash.data());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

std::vector<File> bundle(const Case& bundled) {
  std::map<std::string, std::string> texts{{std::string(kCaseFile), bundled.file_text}};
  for (const Stage& stage : bundled.stages) {
    for (const File& source : stage.sources) texts.emplace(source.path, source.text);
  }
  std::vector<File> files;
  File sums{.path = std::string(kSumsFile)};
  for (const auto& [path, text] : texts) {
    files.push_back({.path = path, .text = text});
    sums.text += fmt::format("{}  {}\n", sha256(text), path);
  }
  files.push_back(std::move(sums));
  return files;
}

std::string digest(const Case& digested) { return sha256(bundle(digested).back().text); }

std::string archive(const std::vector<File>& files) {
  std::string tar;
  for (const File& file : files) {
    tar.append(tar_header(file)).append(file.text);
    tar.append((kTarBlock - tar.size() % kTarBlock) % kTarBlock, '\0');
  }
  return tar.append(2 * kTarBlock, '\0');
}

void check_bundle_path(const std::string& path) {
  if (path == kCaseFile || path == kSumsFile)
    throw checker::InputError("a bundle has its own file of that name");
  if (path.empty() || path.size() > kLongestTarPath || path.find('\\') != std::string::npos ||
      checker::printable(path) != path) {
    throw checker::InputError(fmt::format(
        "a source's path has 1 to {} bytes, with / between folders and no control characters",
        kLongestTarPath));
  }
}

}  // namespace joinery::cases
