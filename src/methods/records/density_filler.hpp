#pragma once

#include "methods/records/row_density.hpp"

namespace tenfill::records {

/// Fills and draws from a density of what the groups' effects leave of the rows.
class DensityFiller : public RowFiller {
 public:
  /// `sample` are the rows that it was learned from, of `rows` in all. A restored one has none.
  DensityFiller(std::shared_ptr<const RowDensity> density, Rows sample, std::size_t rows)
      : density_(std::move(density)), sample_(std::move(sample)), rows_(rows) {}

  [[nodiscard]] Belief fill(const Records& records,
                            std::span<const std::size_t> picked) const override;
  [[nodiscard]] bool draws() const override { return true; }
  [[nodiscard]] Drawer drawer(const Coding& coding, std::uint64_t seed) const override;
  void save(ModelState& state) const override;

  [[nodiscard]] const RowDensity& density() const { return *density_; }

 private:
  std::shared_ptr<const RowDensity> density_;
  Rows sample_;
  std::size_t rows_;
};

/// The rows less their groups' effects.
[[nodiscard]] Rows within_groups(Batch batch);

}  // namespace tenfill::records
