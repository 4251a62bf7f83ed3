#include "io/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "io/formats/formats.hpp"
#include "io/typed/typed_file.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> all = table_formats();
    for (Format& format : typed_formats()) all.push_back(std::move(format));
    for (Format& format : array_formats()) all.push_back(std::move(format));
    return all;
  }();
  return formats;
}

std::string lower_extension(const Path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension;
}

}  // namespace

bool names_gzip(const Path& path) { return lower_extension(path) == ".gz"; }

std::string extension_of(const Path& path) {
  return lower_extension(names_gzip(path) ? path.stem() : path);
}

const Format* find_format(const Path& path) {
  if (path == "-") return &all_formats().front();
  if (!path.empty() && !path.has_filename()) return format_named(kFramesFormat);
  const std::string extension = extension_of(path);
  for (const Format& format : all_formats()) {
    if (std::ranges::find(format.extensions, extension) == format.extensions.end()) continue;
    if (format.read == nullptr) {
      throw InputError(fmt::format("{}: this build of tenfill leaves out the {} format",
                                   path.string(), format.name));
    }
    if (names_gzip(path) && !format.gzip) {
      throw InputError(fmt::format("{}: tenfill takes {} files without gzip around them",
                                   path.string(), extension));
    }
    return &format;
  }
  return nullptr;
}

const Format* format_named(std::string_view name) {
  const auto found = std::ranges::find(all_formats(), name, &Format::name);
  return found == all_formats().end() ? nullptr : &*found;
}

std::string known_extensions() {
  std::vector<std::string> extensions;
  for (const Format& format : all_formats()) {
    if (format.read == nullptr) continue;
    extensions.insert(extensions.end(), format.extensions.begin(), format.extensions.end());
  }
  return fmt::format("{}", fmt::join(extensions, " "));
}

}  // namespace tenfill::io
