#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenfill {

/// What the values of a variable are. It decides what a possible fill is, and how errors count.
enum class Kind {
  number,
  /// Whole, and not negative.
  count,
  /// One of a few levels, which have an order.
  ordinal,
  /// One of a few levels, which have none.
  category,
  /// A bearing in degrees, or in radians where no value is over 2π.
  circular,
  /// A running total, which does not fall, unless it starts again by the calendar.
  cumulative,
  /// Identifies or groups rows. It informs the others and is never filled.
  id,
  /// Passed through.
  text,
};

/// The word that `--kind` takes.
[[nodiscard]] std::string_view to_text(Kind kind);
/// Throws InputError, listing the words.
[[nodiscard]] Kind kind_named(std::string_view word);

/// When a running total starts again from 0, as a day's rain does.
struct Restart {
  enum class Every : std::uint8_t { never, day, week, month, year };

  Every every = Every::never;
  /// In seconds from the start of that span.
  double delay = 0;
};

/// One quantity: a table's column, a NetCDF variable, a raster's band.
struct Variable {
  std::string name{};
  /// As the file or the user states it. Unset, it is found from the values.
  std::optional<Kind> kind{};
  /// Where the values are labels, a cell holds the place of its label in this list.
  std::vector<std::string> levels{};
  /// Whether it informs the others and is not filled itself.
  bool driver = false;
  /// What the file can hold, or says is valid.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// In the data that methods see, a category is one channel for each level and a bearing is its
  /// sine and cosine. This is the channel's place among those of its variable, from 0.
  std::size_t part = 0;
  /// In the data that methods see, of a running total.
  Restart restart{};
};

/// A gap whose value is known to lie within limits, such as "<0.5".
struct Censored {
  /// Its offset into the grid.
  std::size_t offset = 0;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

/// A column that is no part of the grid: free text, or ids that group nothing.
struct PassedColumn {
  std::string name;
  Kind kind = Kind::text;
  /// Its empty cells, which stay so.
  std::size_t gaps = 0;
  /// Whether they are further gaps of a column that is listed before, as in rows that are set
  /// aside.
  bool further = false;
};

/// What is to become of a cell of a grid, if it is a gap.
enum class Fate : std::uint8_t {
  fill,
  /// It stays missing, and is counted: land in a map of the sea.
  leave,
  /// The file has no such cell: a station's time without a row, a profile's padding.
  absent,
};

/// What the cells mean. Without variables they are plain numbers, as in a bare array.
struct Schema {
  /// The axis that has a variable for each index. In a grid it is the last one. Unset, there is at
  /// most one variable, which all cells belong to.
  std::optional<std::size_t> axis{};
  std::vector<Variable> variables{};
  /// By rising offset.
  std::vector<Censored> censored{};
  std::vector<PassedColumn> passed{};
  /// One for each cell of a grid. Null means that all gaps are to be filled.
  std::shared_ptr<const std::vector<Fate>> fates{};
};

}  // namespace tenfill
