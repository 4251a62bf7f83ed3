#include "io/formats/netcdf_classic.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "io/array/scalar.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Steps through the header. Sizes are doubles, which no damaged count can overflow.
class ClassicHeader {
 public:
  explicit ClassicHeader(std::string_view file) : rest_(file) { version_ = take(4)[3]; }

  std::uint64_t count() { return number(version_ == 5); }
  std::uint64_t offset() { return number(version_ != 1); }

  /// The length of a list of dimensions, attributes or variables, which follows its tag.
  std::uint64_t list() {
    take(4);
    return count();
  }

  double type_size() {
    constexpr std::array kSizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = number(false);
    if (type < 1 || type > kSizes.size()) refuse();
    return kSizes[type - 1];
  }

  void skip_items(double size) { take(padded(size * static_cast<double>(count()))); }

  void skip_attributes() {
    for (std::uint64_t left = list(); left > 0; --left) {
      skip_items(1);
      skip_items(type_size());
    }
  }

  static double padded(double size) { return 4 * std::ceil(size / 4); }

  [[noreturn]] static void refuse() {
    throw InputError("the NetCDF header is truncated or damaged");
  }

 private:
  const char* take(double size) {
    if (size > static_cast<double>(rest_.size())) refuse();
    const char* taken = rest_.data();
    rest_.remove_prefix(static_cast<std::size_t>(size));
    return taken;
  }

  std::uint64_t number(bool wide) {
    return wide ? load<std::uint64_t>(take(8), true) : load<std::uint32_t>(take(4), true);
  }

  std::string_view rest_;
  int version_ = 1;
};

struct ClassicExtent {
  double begin = 0;
  /// Of the whole variable, or of one record.
  double size = 1;
  bool per_record = false;
};

ClassicExtent classic_extent(ClassicHeader& header, const std::vector<double>& lengths) {
  ClassicExtent extent;
  header.skip_items(1);
  for (std::uint64_t left = header.count(); left > 0; --left) {
    const std::uint64_t dimension = header.count();
    if (dimension >= lengths.size()) ClassicHeader::refuse();
    extent.per_record |= lengths[dimension] == 0;
    extent.size *= std::max(lengths[dimension], 1.0);
  }
  header.skip_attributes();
  extent.size *= header.type_size();
  header.count();
  extent.begin = static_cast<double>(header.offset());
  return extent;
}

}  // namespace

void require_whole_classic(std::string_view file) {
  ClassicHeader header(file);
  const auto records = static_cast<double>(header.count());
  std::vector<double> lengths;
  for (std::uint64_t left = header.list(); left > 0; --left) {
    header.skip_items(1);
    lengths.push_back(static_cast<double>(header.count()));
  }
  header.skip_attributes();

  std::vector<ClassicExtent> extents;
  for (std::uint64_t left = header.list(); left > 0; --left) {
    extents.push_back(classic_extent(header, lengths));
  }
  // Records are padded only where several variables share them.
  const bool shared = std::ranges::count(extents, true, &ClassicExtent::per_record) > 1;
  double record = 0;
  for (const ClassicExtent& extent : extents) {
    if (extent.per_record) record += shared ? ClassicHeader::padded(extent.size) : extent.size;
  }
  double end = 0;
  for (const ClassicExtent& extent : extents) {
    if (extent.per_record && records == 0) continue;
    const double earlier = extent.per_record && records > 1 ? (records - 1) * record : 0;
    end = std::max(end, extent.begin + earlier + extent.size);
  }
  if (end > static_cast<double>(file.size())) {
    throw InputError(
        fmt::format("the file is truncated: its header promises {:.0f} bytes, and it has {}", end,
                    file.size()));
  }
}

}  // namespace tenfill::io
