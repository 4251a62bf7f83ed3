#include "io/table/sheet/sheet_frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/table/sheet/label_reader.hpp"
#include "table/names.hpp"

namespace tenfill::table {
namespace {

/// Which rows to read, and each column as what.
struct ReadOrder {
  /// Numbers that share one block, which may become the grid, and those with a block each.
  std::vector<std::size_t> shared{};
  std::vector<std::size_t> apart{};
  std::vector<std::size_t> labels{};
  std::vector<std::size_t> keys{};
  const ListPlan* list = nullptr;
  std::size_t from = 0;
  std::size_t to = 0;
};

/// What one thread reads.
struct Piece {
  std::vector<LabelReader> labels{};
  std::size_t rows = 0;
  std::set<double> met_codes{};
  /// Columns of numbers that turned out to hold words.
  std::set<std::size_t> worded{};
};

template <class T>
class FrameReader {
 public:
  FrameReader(const Table& table, const ReadOrder& order) : table_(table), order_(order) {}

  /// Threads read pieces of whole lines, each to its place in the columns.
  void read(std::size_t piece_bytes) {
    std::vector<std::size_t> starts = {order_.from};
    do {
      starts.push_back(std::min(order_.to, table_.sheet->line_from(starts.back() + piece_bytes)));
    } while (starts.back() < order_.to);
    std::vector<Piece> pieces(starts.size() - 1);
    std::vector<std::size_t> first_rows(starts.size(), 0);
    run_tasks(pieces.size(), [&](std::size_t k) {
      first_rows[k + 1] = std::min(table_.sheet->count_lines(starts[k], starts[k + 1]),
                                   (starts[k + 1] - starts[k]) / table_.columns.size() + 1);
    });
    std::partial_sum(first_rows.begin(), first_rows.end(), first_rows.begin());
    resize(first_rows.back());
    run_tasks(pieces.size(), [&](std::size_t k) {
      BodyReader body(table_, order_.keys, starts[k], starts[k + 1]);
      pieces[k] = read_piece(body, first_rows[k], first_rows[k + 1]);
      if (starts[k + 1] < order_.to && body.offset() != starts[k + 1])
        throw InputError("a row lies in two pieces");
    });
    all = std::move(pieces[0]);
    for (std::size_t k = 1; k < pieces.size(); ++k) append(std::move(pieces[k]), first_rows[k]);
    resize(all.rows);
  }

  void finish(Frame& frame) {
    frame.rows = all.rows;
    frame.met_codes.emplace(all.met_codes.begin(), all.met_codes.end());
    const Values shared(std::move(shared_));
    for (std::size_t k = 0; k < order_.shared.size(); ++k) {
      frame.columns[order_.shared[k]].type = FrameColumn::Type::numbers;
      frame.columns[order_.shared[k]].numbers = {shared, k, order_.shared.size()};
    }
    for (std::size_t k = 0; k < apart_.size(); ++k) {
      frame.columns[order_.apart[k]].type = FrameColumn::Type::numbers;
      frame.columns[order_.apart[k]].numbers = {std::move(apart_[k])};
    }
    for (std::size_t k = 0; k < codes_.size(); ++k) {
      frame.columns[order_.labels[k]].codes = std::move(codes_[k]);
      all.labels[k].finish(frame.columns[order_.labels[k]]);
    }
  }

  Piece all;

 private:
  void resize(std::size_t rows) {
    const std::size_t bytes = order_.shared.size() * sizeof(T) +
                              order_.apart.size() * sizeof(double) +
                              order_.labels.size() * sizeof(Index);
    const std::size_t width = order_.shared.size() + order_.apart.size() + order_.labels.size();
    if (rows > all.rows) {
      require_memory(static_cast<double>(rows) * static_cast<double>(bytes),
                     order_.list != nullptr ? fmt::format("a list of {} rows", rows)
                                            : fmt::format("a table of {} x {} cells", rows, width));
    }
    shared_.resize(rows * order_.shared.size());
    apart_.resize(order_.apart.size());
    codes_.resize(order_.labels.size());
    for (auto& numbers : apart_) numbers.resize(rows);
    for (auto& codes : codes_) codes.resize(rows);
  }

  [[nodiscard]] const IndexColumn* index_of(std::size_t column) const {
    static const IndexColumn kUnbinned;
    if (order_.list == nullptr) return nullptr;
    const auto& index = order_.list->index;
    return std::ranges::count(index, column, &IndexColumn::column) == 1
               ? &*std::ranges::find(index, column, &IndexColumn::column)
               : &kUnbinned;
  }

  double number(const Row& row, std::size_t column, Piece& piece) const {
    const std::optional<double> value = table_.raw_number(row, column);
    if (!value) [[unlikely]] {
      piece.worded.insert(column);
      return NAN;
    }
    if (!table_.missing.has_number(*value)) return *value;
    piece.met_codes.insert(*value);
    return NAN;
  }

  Piece read_piece(BodyReader& body, std::size_t first, std::size_t end) {
    Piece piece;
    for (const std::size_t column : order_.labels)
      piece.labels.emplace_back(table_, column, index_of(column));
    T* into = shared_.data() + first * order_.shared.size();
    // Rows are split a batch ahead, so that their ids are in cache when they are looked up.
    std::vector<Row> batch(order_.list != nullptr ? 16 : 1);
    for (std::size_t count = batch.size(); count == batch.size();) {
      for (count = 0; count < batch.size() && body.next(batch[count]); ++count) {
        for (const LabelReader& reader : piece.labels) reader.prefetch(batch[count]);
      }
      if (first + piece.rows + count > end) throw InputError("the file changed while it was read");
      for (const Row& row : std::span(batch).first(count)) {
        const std::size_t at = first + piece.rows++;
        for (const std::size_t column : order_.shared) {
          const double value = number(row, column, piece);
          if (sizeof(T) < sizeof value && std::abs(value) > std::numeric_limits<T>::max() &&
              !std::isinf(value))
            throw Misfit("a value is too large for float32");
          *into++ = static_cast<T>(value);
        }
        for (std::size_t k = 0; k < apart_.size(); ++k)
          apart_[k][at] = number(row, order_.apart[k], piece);
        for (std::size_t k = 0; k < codes_.size(); ++k) codes_[k][at] = piece.labels[k].read(row);
      }
    }
    return piece;
  }

  /// Blank lines leave room between pieces.
  void append(Piece piece, std::size_t first) {
    const auto close_up = [&](auto& cells, std::size_t width) {
      if (first == all.rows || width == 0) return;
      std::memmove(cells.data() + all.rows * width, cells.data() + first * width,
                   piece.rows * width * sizeof cells[0]);
    };
    close_up(shared_, order_.shared.size());
    for (auto& numbers : apart_) close_up(numbers, 1);
    for (std::size_t k = 0; k < codes_.size(); ++k) {
      close_up(codes_[k], 1);
      all.labels[k].append(std::move(piece.labels[k]),
                           std::span(codes_[k]).subspan(all.rows, piece.rows));
    }
    all.rows += piece.rows;
    all.met_codes.merge(piece.met_codes);
    all.worded.merge(piece.worded);
  }

  const Table& table_;
  const ReadOrder& order_;
  Buffer<T> shared_;
  std::vector<Buffer<double>> apart_;
  std::vector<std::vector<Index>> codes_;
};

/// The columns without their cells.
Frame empty_frame(const Table& table, const ReadOrder& order) {
  Frame frame{.writes_na = table.writes_na};
  for (const Column& column : table.columns) {
    frame.columns.push_back(FrameColumn::of_labels(column.name, {}, {}));
    frame.columns.back().style = column.style;
  }
  // Only a message needs a row's place, so it is found by reading again.
  frame.place = [shape = std::make_shared<const Table>(table), keys = order.keys, from = order.from,
                 to = order.to](std::size_t wanted) {
    BodyReader body(*shape, keys, from, to);
    Row row;
    for (std::size_t k = 0; body.next(row) && k < wanted;) ++k;
    return shape->sheet->place(row.begin);
  };
  return frame;
}

template <class T>
Frame read_columns(const Table& table, ReadOrder order) {
  constexpr std::size_t kLeastPiece = std::size_t{128} << 10;
  constexpr std::size_t kMostPiece = std::size_t{4} << 20;
  constexpr std::size_t kMostListPieces = 8;
  const std::size_t bytes = order.to - order.from;
  const auto threads = static_cast<std::size_t>(bytes > kLeastPiece ? usable_threads() : 1);
  // Each piece of a list keeps its own copy of the many ids.
  const std::size_t piece = std::max(
      kLeastPiece, order.list != nullptr ? bytes / std::min(threads, kMostListPieces) + 1
                                         : std::min(bytes / (2 * threads) + 1, kMostPiece));
  bool in_pieces = threads > 1;
  while (true) {
    FrameReader<T> reader(table, order);
    try {
      reader.read(in_pieces ? piece : order.to);
    } catch (const InputError&) {
      // A piece may have begun within quotes. Reading in one piece meets the first true fault.
      if (!std::exchange(in_pieces, false)) throw;
      continue;
    }
    const std::set<std::size_t>& worded = reader.all.worded;
    if (worded.empty()) {
      Frame frame = empty_frame(table, order);
      reader.finish(frame);
      return frame;
    }
    for (auto* columns : {&order.shared, &order.apart})
      std::erase_if(*columns, [&](std::size_t column) { return worded.contains(column); });
    order.labels.insert(order.labels.end(), worded.begin(), worded.end());
  }
}

/// Whether a column's numbers may be ids or times, which are no part of the grid.
bool may_be_key(const Table& table, std::size_t k) {
  const Column& column = table.columns[k];
  if (column.gaps > 0 || table.columns.size() == 1 || !table.layout.header) return false;
  if (named_as_step(column.name)) return true;
  return column.whole && (named_as_id(column.name) || (k == 0 && column.name.empty()));
}

/// Whether a column is only spacing, or what a separator at the end of each row leaves.
bool is_margin(const Table& table, std::size_t k) {
  const Column& column = table.columns[k];
  if (!column.blank || !column.name.empty()) return false;
  return table.layout.header || (table.exhaustive && k + 1 == table.columns.size());
}

/// Whether a list is so long that memory counts, and float32 keeps its values to a ten-thousandth
/// of their spread.
bool suits_float32(const Table& table, const NumberStyle& style) {
  constexpr std::size_t kLongList = 4'000'000;
  const double size = std::max(std::abs(style.least), std::abs(style.most));
  const Layout& layout = table.layout;
  if (layout.end - layout.begin < 4 * kLongList ||
      !(size > 1e-12 && size < 1e12 && size < 1e3 * style.spread))
    return false;
  const std::size_t sampled =
      std::min(layout.end, table.sheet->line_from(layout.begin + (1 << 20)));
  return table.sheet->count_lines(layout.begin, sampled) * ((layout.end - layout.begin) >> 10) >
         kLongList * ((sampled - layout.begin) >> 10);
}

}  // namespace

std::vector<std::size_t> key_columns(const Table& table) {
  std::vector<std::size_t> keys;
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const Column& column = table.columns[k];
    const bool text = column.kind != Content::number && column.kind != Content::missing;
    const bool dated = column.kind == Content::date && 4 * column.gaps <= column.cells;
    if (dated || (text && column.gaps == 0) || (!text && !column.blank && may_be_key(table, k)))
      keys.push_back(k);
  }
  return keys;
}

Frame read_frame(const Table& table, std::size_t typed_ids) {
  ReadOrder order{.keys = key_columns(table), .from = table.layout.begin, .to = table.layout.end};
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const Column& column = table.columns[k];
    // Ids of 64 bits do not fit a double.
    const bool long_ids = column.whole && column.style.most > 9e15 && column.style.most < 1e20 &&
                          named_as_id(column.name);
    const bool text = !column.plain || is_margin(table, k) || k < typed_ids || long_ids;
    (text ? order.labels : may_be_key(table, k) ? order.apart : order.shared).push_back(k);
  }
  Frame frame = read_columns<double>(table, order);
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    FrameColumn& column = frame.columns[k];
    column.declared =
        is_margin(table, k) && std::ranges::all_of(column.labels, &std::string::empty);
  }
  return frame;
}

Frame read_sample(const Table& table) {
  constexpr std::size_t kSampledCells = 20'000;
  ReadOrder order{.keys = key_columns(table), .from = table.layout.begin};
  order.labels.resize(table.columns.size());
  std::iota(order.labels.begin(), order.labels.end(), 0);
  RowReader rows(*table.sheet, table.layout.begin, table.layout.end);
  Row row;
  for (std::size_t k = 0; k < kSampledCells / table.columns.size() + 8 && rows.next(row);) ++k;
  order.to = rows.offset();
  return read_columns<double>(table, order);
}

Frame read_list_frame(const Table& table, const ListPlan& plan, const ReadOptions& options) {
  const Layout& layout = table.layout;
  const auto part_start = [&](std::size_t part) {
    const std::size_t size = layout.end - layout.begin;
    if (part == 0 || part >= options.parts) return part == 0 ? layout.begin : layout.end;
    return std::min(layout.end, table.sheet->line_from(layout.begin + size / options.parts * part));
  };
  ReadOrder order{.keys = plan.columns(),
                  .list = &plan,
                  .from = part_start(options.part),
                  .to = part_start(options.part + 1)};
  const std::set<std::size_t> ids(order.keys.begin(), order.keys.end());
  order.labels.assign(ids.begin(), ids.end());
  for (const std::size_t column : plan.values())
    (table.columns[column].plain ? order.shared : order.labels).push_back(column);
  const bool narrow =
      plan.values().size() == 1 && suits_float32(table, table.columns[*plan.value].style);
  Frame frame = narrow ? read_columns<float>(table, order) : read_columns<double>(table, order);
  table.sheet->release(0, table.sheet->text.size());
  return frame;
}

}  // namespace tenfill::table
