#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/memory.hpp"
#include "io/sink.hpp"
#include "io/table/coordinates/coordinates.hpp"
#include "io/table/datasets.hpp"
#include "io/table/sheet/text_sheet.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// The banner, the comments and the line of sizes.
struct Preamble {
  explicit Preamble(io::Bytes file) : sheet(text_sheet(std::move(file), ".mtx", "")) {
    sheet->separator = kBlanks;
    read_banner();
    // Comments are free text, in which a quote opens nothing.
    std::size_t at = sheet->line_from(sheet->start + 1);
    for (std::size_t next = 0; at < sheet->text.size(); at = next) {
      next = sheet->line_from(at + 1);
      const std::string_view line = sheet->text.substr(at, next - at);
      if (line.starts_with('%')) comments += line;
      if (!line.starts_with('%') && line.find_first_not_of(" \t\r\n") != std::string_view::npos)
        break;
    }
    read_sizes(at);
  }

  void read_banner() {
    Row row;
    RowReader(*sheet, sheet->start, sheet->text.size()).next(row);
    if (!is_among(row.text(0), "%%matrixmarket") || !is_among(row.text(1), "matrix")) {
      sheet->fail(0, "a Matrix Market file starts with \"%%MatrixMarket matrix\"");
    }
    const std::string_view known[] = {"coordinate|array",
                                      "real|double|integer|unsigned-integer|pattern",
                                      "general|symmetric|skew-symmetric"};
    for (std::size_t k = 0; k < std::size(known); ++k) {
      if (is_among(row.text(k + 2), known[k])) continue;
      sheet->fail(0, fmt::format("the banner has {} where tenfill takes {}", shown(row.text(k + 2)),
                                 known[k]));
    }
    array = is_among(row.text(2), "array");
    pattern = is_among(row.text(3), "pattern");
    mirror = is_among(row.text(4), "general") ? 0 : is_among(row.text(4), "symmetric") ? 1 : -1;
  }

  void read_sizes(std::size_t at) {
    RowReader rows(*sheet, at, sheet->text.size());
    Row row;
    rows.next(row);
    for (const std::string_view field : row.fields) {
      const auto [end, error] =
          std::from_chars(field.data(), field.data() + field.size(), shape.emplace_back());
      if (error != std::errc() || !all_digits(field))
        sheet->fail(at, shown(field) + " is not a size");
    }
    if (shape.size() != (array ? 2 : 3)) {
      sheet->fail(at, array ? "expected the numbers of rows and columns"
                            : "expected the numbers of rows, columns and entries");
    }
    if (shape[0] == 0 || shape[1] == 0) sheet->fail(at, "the matrix is empty: there are no cells");
    if (mirror != 0 && shape[0] != shape[1]) sheet->fail(at, "a symmetric matrix must be square");
    entries = !array        ? shape[2]
              : mirror == 0 ? cell_count(shape)
                            : cell_count({shape[0], shape[0] + mirror}) / 2;
    shape.resize(2);
    begin = rows.offset();
    if (entries > sheet->text.size() - begin) require_entries(std::nullopt);
  }

  void require_entries(std::optional<std::size_t> found) const {
    if (found == entries) return;
    throw InputError(fmt::format("the header promises {} entries, and the file holds {}", entries,
                                 found ? std::to_string(*found) : "fewer; it may be truncated"));
  }

  [[nodiscard]] Table table(ReadOptions options) const {
    options.decimal = '.';
    const std::vector<std::string> names(array ? 1 : pattern ? 2 : 3);
    Table made(sheet, {.names = names, .begin = begin, .end = sheet->text.size()}, options);
    made.exhaustive = true;  // The format fixes what the columns are.
    return made;
  }

  [[nodiscard]] ListPlan plan() const { return {{{0}, {1}}, 2, true, shape}; }

  std::shared_ptr<Sheet> sheet;
  bool array = false;
  bool pattern = false;
  /// What an entry is multiplied by across the diagonal; 0 in a general matrix.
  int mirror = 0;
  std::string comments;
  Shape shape;
  std::size_t entries = 0;
  std::size_t begin = 0;
};

/// Adds the entries that a symmetric file leaves out. Both axes get the same indices.
Listed mirrored(const Listed& half, int sign) {
  std::vector<std::vector<Index>> joint;
  const Axis axis = join_axes(half.axes, joint);
  const auto both_ways = [&](const Cells& cells, std::vector<double>* values) {
    Cells::Columns columns(2);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const Index at[] = {joint[0][cells.axis(0)[k]], joint[1][cells.axis(1)[k]]};
      for (const int turn : {0, 1}) {
        if (turn == 1 && at[0] == at[1]) continue;
        columns[0].push_back(at[turn]);
        columns[1].push_back(at[1 - turn]);
        if (values != nullptr) values->push_back(half.values[k] * (turn == 1 ? sign : 1));
      }
    }
    return Cells(std::move(columns));
  };
  std::vector<double> values;
  const Cells cells = both_ways(half.cells, &values);
  return {{axis, axis}, cells, std::move(values), both_ways(half.gaps, nullptr)};
}

/// Calls use(row, i, j) for an array's entries. It lists its columns in turn; a symmetric one only
/// from the diagonal down.
template <class Use>
void for_each_array_entry(const Preamble& head, const Table& table, Use use) {
  BodyReader body(table, {0});
  Row row;
  std::size_t found = 0;
  for (std::size_t j = 0; j < head.shape[1]; ++j) {
    const std::size_t first = head.mirror == 0 ? 0 : j + (head.mirror < 0 ? 1 : 0);
    for (std::size_t i = first; i < head.shape[0]; ++i, ++found) {
      if (!body.next(row)) head.require_entries(found);
      use(row, i, j);
    }
  }
  while (body.next(row)) ++found;
  head.require_entries(found);
}

Observations read_array(const Preamble& head, const Table& table) {
  const std::size_t size = head.shape[1];
  require_memory(static_cast<double>(cell_count(head.shape)) * sizeof(double), "the matrix");
  std::vector<double> grid(cell_count(head.shape), 0);
  for_each_array_entry(head, table, [&](const Row& row, std::size_t i, std::size_t j) {
    grid[i * size + j] = table.number(row, 0);
    if (head.mirror != 0 && i != j) grid[j * size + i] = head.mirror * grid[i * size + j];
  });
  return Observations::dense(head.shape, std::move(grid));
}

/// A number as typed, or its negative.
std::string signed_digits(std::string_view typed, int sign) {
  if (sign >= 0) return std::string(typed);
  if (typed.starts_with('-')) return std::string(typed.substr(1));
  return fmt::format("-{}", typed.substr(typed.starts_with('+') ? 1 : 0));
}

std::string coordinate_preamble(const std::vector<Axis>& axes, std::string_view comments,
                                std::size_t entries) {
  return fmt::format("%%MatrixMarket matrix coordinate real general\n{}{} {} {}\n", comments,
                     last_coordinate(axes[0]), last_coordinate(axes[1]), entries);
}

std::size_t count_entries(const Values& values) {
  std::size_t entries = 0;
  for (std::size_t k = 0; k < values.size(); ++k) entries += std::isnan(values[k]) ? 0 : 1;
  return entries;
}

/// Written back as a general real matrix, since fills are neither whole nor quite symmetric.
/// Observed numbers are copied as typed, since a float may not hold them.
class MatrixMarket final : public Dataset {
 public:
  MatrixMarket(Preamble head, const ReadOptions& options)
      : head_(std::move(head)), table_(head_.table(options)) {
    if (head_.pattern) throw InputError("a pattern matrix lists cells and holds no values");
    if (options.parts > 1)
      throw InputError("Matrix Market cannot be read in parts; convert it to .tns");
    if (head_.array) {
      data_ = read_array(head_, table_);
      return;
    }
    Listed listed = read_listed(table_, head_.plan(), options);
    head_.require_entries(listed.cells.size() + listed.gaps.size());
    if (listed.values.empty()) throw InputError("nothing is observed: no entry holds a number");
    if (head_.mirror != 0) listed = mirrored(listed, head_.mirror);
    data_ = Observations::list(std::move(listed.axes), listed.cells, listed.values);
    gaps_.listed = listed.gaps;
  }

  [[nodiscard]] const Observations& observations() const override { return data_; }
  [[nodiscard]] const CellFile* gaps() const override { return listed() ? &gaps_ : nullptr; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    return {listed() ? "a Matrix Market list of entries; cells that it does not list are missing"
                     : "a Matrix Market array; NaN is missing"};
  }

  void write(const Values& grid, const std::filesystem::path& path) const override {
    const Values known = data_.to(Storage::dense).values();
    if (listed()) {
      std::vector<std::size_t> offsets;
      std::vector<double> fills;
      for (std::size_t at = 0; at < grid.size(); ++at) {
        if (!std::isnan(known[at])) continue;
        offsets.push_back(at);
        fills.push_back(grid[at]);
      }
      return write_with(Cells::at_offsets(data_.shape(), offsets), std::move(fills), path);
    }
    const std::size_t width = data_.shape()[1];
    // The diagonal of a skew-symmetric matrix is not listed.
    std::vector<std::string_view> typed(grid.size(), "0");
    for_each_array_entry(head_, table_, [&](const Row& row, std::size_t i, std::size_t j) {
      typed[i * width + j] = row.text(0);
      if (head_.mirror != 0) typed[j * width + i] = row.text(0);
    });
    io::Sink sink(path);
    sink.write(fmt::format("%%MatrixMarket matrix array real general\n{}{}\n", head_.comments,
                           fmt::join(data_.shape(), " ")));
    for (std::size_t column = 0; column < width; ++column) {
      for (std::size_t at = column; at < grid.size(); at += width) {
        const int sign = at / width < column ? head_.mirror : 1;
        sink.write(
            (std::isnan(known[at]) ? exact_digits(grid, at) : signed_digits(typed[at], sign)) +
            '\n');
      }
    }
    sink.close();
  }

 private:
  struct GapEntries final : CellFile {
    explicit GapEntries(const MatrixMarket& whole) : matrix(whole) {}
    [[nodiscard]] const Cells& cells() const override { return listed; }
    void write(const Values& values, const std::filesystem::path& path) const override {
      matrix.write_with(listed, values, path);
    }
    const MatrixMarket& matrix;
    Cells listed;
  };

  [[nodiscard]] bool listed() const { return data_.storage() == Storage::list; }

  void write_with(const Cells& cells, const Values& fills,
                  const std::filesystem::path& path) const {
    std::string lines = coordinate_preamble(data_.axes(), head_.comments,
                                            data_.values().size() + count_entries(fills));
    BodyReader body(table_, {0, 1});
    for (Row row; body.next(row);) {
      if (std::isnan(table_.number(row, 2))) continue;
      lines += fmt::format("{} {} {}\n", row.text(0), row.text(1), row.text(2));
      if (head_.mirror == 0 || table_.number(row, 0) == table_.number(row, 1)) continue;
      lines += fmt::format("{} {} {}\n", row.text(1), row.text(0),
                           signed_digits(row.text(2), head_.mirror));
    }
    write_coordinates({data_.axes(), cells, fills.to(data_.values().precision())}, lines, path);
  }

  Preamble head_;
  Table table_;
  Observations data_;
  GapEntries gaps_{*this};
};

}  // namespace

std::unique_ptr<Dataset> matrix_market_dataset(io::Bytes file, const ReadOptions& options) {
  return std::make_unique<MatrixMarket>(Preamble(std::move(file)), options);
}

std::unique_ptr<CellFile> matrix_market_cells(io::Bytes file, const std::vector<Axis>& axes) {
  require_matrix(axes.size());
  const Preamble head(std::move(file));
  if (head.array) throw InputError("an array lists no cells; use the coordinate format");
  return asked_cells(head.table({}), head.plan(), axes, {});
}

void require_matrix(std::size_t order) {
  if (order != 2)
    throw InputError(
        fmt::format("Matrix Market holds 2 axes, and the data has {}; use .tns", order));
}

void write_matrix_market(const Listing& listing, std::string_view comments,
                         const std::filesystem::path& path) {
  require_matrix(listing.axes.size());
  write_coordinates(
      listing, coordinate_preamble(listing.axes, comments, count_entries(listing.values)), path);
}

}  // namespace tenfill::table
