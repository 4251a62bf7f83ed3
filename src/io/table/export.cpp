#include "io/table/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/format.hpp"
#include "io/sink.hpp"
#include "io/table/coordinates/coordinates.hpp"
#include "io/table/row_sink.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Finds the indices of a listing's rows.
class ListingIndices {
 public:
  explicit ListingIndices(const Listing& listing)
      : listing_(listing), steps_(strides(shape_of(listing.axes))) {}

  [[nodiscard]] std::size_t operator()(std::size_t row, std::size_t n) const {
    return listing_.cells.order() > 0 ? listing_.cells.axis(n)[row]
                                      : row / steps_[n] % listing_.axes[n].size;
  }

 private:
  const Listing& listing_;
  Shape steps_;
};

/// Whether labels are rising numbers from 1. Those are kept, so that two files with the same ids
/// still match after each was converted.
bool has_coordinates(const Axis& axis) {
  const auto size_then_text = [](const std::string& id) {
    return std::pair(id.size(), std::string_view(id));
  };
  return !axis.labels.empty() &&
         std::ranges::all_of(axis.labels,
                             [](auto& id) { return all_digits(id) && id[0] != '0'; }) &&
         std::ranges::adjacent_find(axis.labels, std::greater_equal(), size_then_text) ==
             axis.labels.end();
}

void put_label(RowSink& sink, const Axis& axis, std::size_t index) {
  if (axis.labels.empty()) return sink.number(fmt::to_string(index), false);
  const std::string& label = axis.labels[index];
  all_digits(label) ? sink.number(label, false) : sink.text(label);
}

void write_long(const Listing& listing, RowSink& sink) {
  const auto& axes = listing.axes;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    sink.text(axes[n].name.empty() ? fmt::format("axis{}", n) : axes[n].name);
  }
  sink.text(listing.value_name);
  sink.end_row();
  const ListingIndices index(listing);
  for (std::size_t row = 0; row < listing.values.size(); ++row) {
    for (std::size_t n = 0; n < axes.size(); ++n) put_label(sink, axes[n], index(row, n));
    sink.number(exact_digits(listing.values, row), false);
    sink.end_row();
  }
}

void write_wide(const Observations& data, RowSink& sink) {
  const Axis& rows = data.axes()[0];
  const Axis columns = data.order() > 1 ? data.axes()[1] : Axis{.size = 1};
  const bool labelled = !rows.labels.empty();
  if (labelled || !columns.labels.empty()) {
    // Under a name, labels that are numbers would be read back as one more column of data.
    double number = 0;
    if (labelled)
      sink.text(rows.time || !parse_plain(rows.labels[0], '.', number) ? rows.name : "");
    for (std::size_t k = 0; k < columns.size; ++k) {
      sink.text(!columns.labels.empty() ? columns.labels[k]
                : data.order() > 1      ? fmt::format("column{}", k + 1)
                                        : "value");
    }
    sink.end_row();
  }
  for (std::size_t row = 0, at = 0; row < rows.size; ++row) {
    if (labelled) put_label(sink, rows, row);
    for (std::size_t k = 0; k < columns.size; ++k)
      sink.number(exact_digits(data.values(), at++), false);
    sink.end_row();
  }
}

}  // namespace

std::string exact_digits(const Values& values, std::size_t at) {
  return values.visit([at](auto numbers) {
    return std::isnan(numbers[at]) ? std::string("NaN") : fmt::to_string(numbers[at]);
  });
}

std::string last_coordinate(const Axis& axis) {
  return has_coordinates(axis) ? axis.labels.back() : std::to_string(axis.size);
}

void write_coordinates(const Listing& listing, std::string_view preamble, const io::Path& path) {
  std::vector<bool> labelled;
  for (const Axis& axis : listing.axes) labelled.push_back(has_coordinates(axis));
  const ListingIndices index(listing);
  io::Sink sink(path);
  sink.write(preamble);
  std::string line;
  for (std::size_t row = 0; row < listing.values.size(); ++row) {
    if (std::isnan(listing.values[row])) continue;
    line.clear();
    for (std::size_t n = 0; n < labelled.size(); ++n) {
      const std::size_t at = index(row, n);
      line += labelled[n] ? listing.axes[n].labels[at].c_str() : fmt::format_int(at + 1).c_str();
      line += ' ';
    }
    line += exact_digits(listing.values, row);
    sink.write(line += '\n');
  }
  sink.close();
}

void write_listing(const Listing& listing, const io::Path& path) {
  const std::string extension = io::extension_of(path);
  if (extension == ".tns") return write_coordinates(listing, "", path);
  if (extension == ".mtx") return write_matrix_market(listing, "", path);
  const auto sink = open_row_sink(path);
  write_long(listing, *sink);
  sink->close();
}

void write_table(const Observations& data, const io::Path& path) {
  if (data.storage() == Storage::list || data.order() > 2) {
    return write_listing({data.axes(), data.cells(), data.values()}, path);
  }
  const auto sink = open_row_sink(path);
  write_wide(data, *sink);
  sink->close();
}

}  // namespace tenfill::table
