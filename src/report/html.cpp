#include "report/html.hpp"

#include "check/value.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

namespace joinery::report {

std::string_view embedded(std::string_view path);  // NOLINT(*-internal-linkage): generated

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : checker::Value::string(text).as_string()) {
    const bool is_control =
        static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\t' && c != '\r';
    if (is_control) {
      html += fmt::format("&#{};", 0x2400 + c);  // Its picture.
    } else if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

std::string page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title), embedded("src/report/page.css"), body);
}

std::string download_link(std::string_view label, std::string_view file_name,
                          std::string_view bytes) {
  std::string base64(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  base64.pop_back();
  return fmt::format(R"(<a download="{}" href="data:application/octet-stream;base64,{}">{}</a>)",
                     escaped(file_name), base64, escaped(label));
}

}  // namespace joinery::report
