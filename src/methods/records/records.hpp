#pragma once

#include <algorithm>

#include "kernels/owned_matrix.hpp"
#include "problem/profile.hpp"
#include "tenfill/model.hpp"

namespace tenfill::records {

/// Standardised rows, in which NaN is missing.
using Rows = Matrix<float>;

/// The unit of every level of a category. In its own, a rare level would be a wild value.
inline constexpr double kLevelUnit = 0.5;

/// A covariate of a leading axis, or with kOwnIndex the axis's own index.
struct Source {
  static constexpr Index kOwnIndex = UINT32_MAX;

  Index axis = 0;
  Index covariate = kOwnIndex;
};

/// What puts the rows into groups; those with the fewest groups come first.
[[nodiscard]] std::vector<Source> group_sources(const Observations& data);

/// What the rows of each group have in common, after the groupings before it have had their share.
struct Grouping {
  Source source;
  /// For each column, the rows at 0 that a group's mean is shrunk by.
  std::vector<float> shrinkage{};
  /// Rising. The matrices have a row for each.
  std::vector<Index> ids{};
  Matrix<float> sums{};
  Matrix<float> counts{};
};

/// How a grid becomes standardised rows: its own columns, and then its numeric covariates.
struct Coding {
  /// With `earlier`, which may be null, it keeps that one's scales. Unless `grouped`, it knows of
  /// no groups.
  Coding(const Observations& data, const Coding* earlier, bool grouped = true);
  /// Throws InputError where the state is damaged.
  explicit Coding(const ModelState& state);
  void save(ModelState& state) const;

  [[nodiscard]] std::size_t columns() const { return units.size(); }
  [[nodiscard]] std::size_t width() const { return columns() - numbers.size(); }

  /// A covariate is a driver.
  std::vector<Block> blocks;
  std::vector<double> origins;
  /// 0 for a column that has only one value.
  std::vector<double> units;
  std::vector<Source> numbers;
  /// The coarsest first.
  std::vector<Grouping> groupings;
};

/// Some rows, and their groups' effects.
struct Batch {
  Rows cells;
  /// For each grouping, a matrix like `cells`. NaN where the group has no value of the column.
  std::vector<Rows> effects{};

  /// The sum over the groupings, with 0 for what is unknown.
  [[nodiscard]] Rows total_effects() const;
};

enum class Effects {
  /// The best estimate, to be taken off the cells.
  whole,
  /// Without the row's own cells, to be a feature.
  left_out,
};

/// A grid as a Coding sees it. Rows are made when they are asked for, so it takes little memory.
class Records {
 public:
  /// The groups' effects rest on these rows and on those that the coding has seen. Throws
  /// InputError where the rows have another width.
  Records(const Coding& coding, Observations data);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] const Coding& coding() const { return coding_; }
  [[nodiscard]] const Observations& data() const { return data_; }
  /// Of the groups that these rows are in.
  [[nodiscard]] const std::vector<Grouping>& groupings() const { return groupings_; }

  [[nodiscard]] Batch batch(std::span<const std::size_t> picked, Effects effects) const;

  /// Rows of any grid of the data's shape, with the data's covariates.
  [[nodiscard]] Rows standardised(const Values& grid, std::span<const std::size_t> picked) const;

  /// Adds to the cells, for each group, one draw of the error of its effects.
  void add_effect_errors(std::span<const std::size_t> picked, std::uint64_t seed, Rows& to) const;

  /// At most `most` rows, in random order.
  [[nodiscard]] std::vector<std::size_t> sample(std::size_t most, std::uint64_t seed) const;

 private:
  void add_grouping(const Grouping& known);

  const Coding& coding_;
  Observations data_;
  std::size_t rows_;
  std::vector<Grouping> groupings_;
  /// For each grouping, each row's place among its ids, or kUnseen.
  std::vector<std::vector<Index>> members_;
};

[[nodiscard]] std::vector<std::size_t> row_range(std::size_t first, std::size_t count);
[[nodiscard]] Rows pick_rows(const Rows& rows, std::span<const std::size_t> picked);

template <class T>
[[nodiscard]] Values values_of(const Matrix<T>& matrix) {
  return std::vector<T>(matrix.all().begin(), matrix.all().end());
}

/// Throws InputError where the state has no such array of this size.
template <class T>
[[nodiscard]] Matrix<T> matrix_in(const ModelState& state, std::string_view name, std::size_t rows,
                                  std::size_t cols) {
  const Values& values = state.array(name, rows * cols);
  Matrix<T> matrix(rows, cols);
  values.visit([&](auto numbers) { std::ranges::copy(numbers, matrix.all().begin()); });
  return matrix;
}

}  // namespace tenfill::records
