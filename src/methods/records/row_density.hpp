#pragma once

#include "core/random.hpp"
#include "methods/records/record_model.hpp"

namespace tenfill::records {

/// A probability density of rows, which gives the gaps of a row from its other cells.
class RowDensity {
 public:
  virtual ~RowDensity() = default;

  /// One step of expectation-maximisation. Returns the mean log-likelihood of a row before it.
  virtual double improve(const Rows& table) = 0;

  [[nodiscard]] virtual Belief fill(const Rows& table) const = 0;

  /// Sets the gaps of numbers to a joint draw. Those of categories may be left.
  virtual void draw(Rows& table, Random& random) const = 0;

  /// A copy to go on from; with `member`, of that one alone of the densities that it averages.
  [[nodiscard]] virtual std::unique_ptr<RowDensity> copy(
      std::optional<std::size_t> member) const = 0;

  /// Whether its state has observed rows.
  [[nodiscard]] virtual bool holds_rows() const { return false; }

  /// Adds parts to the state.
  virtual void save(ModelState& state) const = 0;
};

/// One Gaussian, in which every fill is a regression on the row's other cells.
class LinearDensity : public RowDensity {
 public:
  /// As `fill`, and the means of known cells are what the row's other cells would make of them.
  [[nodiscard]] virtual Belief fill_and_leave_out(const Rows& table) const = 0;
};

/// With a full covariance, which is shrunk as far as the marginal likelihood asks.
[[nodiscard]] std::unique_ptr<LinearDensity> full_gaussian(const Coding& coding, double shrinkage);
[[nodiscard]] std::unique_ptr<LinearDensity> full_gaussian(const Coding& coding,
                                                           const ModelState& part);

/// With a covariance of low rank plus a diagonal, started from the table's principal axes.
[[nodiscard]] std::unique_ptr<LinearDensity> factor_gaussian(const Rows& table, std::size_t rank,
                                                             std::uint64_t seed);
[[nodiscard]] std::unique_ptr<LinearDensity> factor_gaussian(const Coding& coding,
                                                             const ModelState& part);

struct MixtureSize {
  std::size_t clusters = 2;
  std::size_t starts = 1;
  double shrinkage = 1;
};

/// The mean of several mixtures of Gaussians, started around random rows.
[[nodiscard]] std::unique_ptr<RowDensity> gaussian_mixtures(const Coding& coding, const Rows& table,
                                                            MixtureSize size, std::uint64_t seed);
[[nodiscard]] std::unique_ptr<RowDensity> gaussian_mixtures(const Coding& coding,
                                                            std::span<const ModelState> parts);

/// Whether mixtures take this variable as independent of the others within a cluster. With a
/// group's effects taken off, levels are no longer 0 or 1.
[[nodiscard]] inline bool is_multinomial(const Block& block, bool grouped) {
  return block.category && block.width > 4 && !grouped;
}

/// A quick linear density for other methods to build on. The rows must be in random order.
[[nodiscard]] std::unique_ptr<LinearDensity> fit_linear(const Coding& coding, const Rows& table,
                                                        std::uint64_t seed);
/// Throws InputError where the part is damaged.
[[nodiscard]] std::unique_ptr<LinearDensity> restore_linear(const Coding& coding,
                                                            const ModelState& part);

/// Nanoseconds for one row, of a fill or half a step.
[[nodiscard]] double full_gaussian_work(double columns, double gaps);
[[nodiscard]] double factor_gaussian_work(double columns, double rank);
[[nodiscard]] double linear_work(double columns, double gaps);

/// How many parts the sums over so many rows are cut into, whatever the threads.
[[nodiscard]] std::size_t parts_for(std::size_t rows);

}  // namespace tenfill::records
