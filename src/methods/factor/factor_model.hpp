#pragma once

#include "methods/factor/cell_list.hpp"
#include "methods/factor/fold_in.hpp"

namespace tenfill::factor {

/// The model of every factor method.
class FactorModel : public Model {
 public:
  /// `kind` is the method's name.
  FactorModel(std::string kind, Factorisation parts, Variances variances = {},
              RowHabits habits = {});
  /// Throws InputError where the state is damaged.
  explicit FactorModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  /// Folds rows of the first axis in. In a list, an index below the fitted size is that fitted row
  /// and its cells are further ones; the rows of a grid are all new. A grid with an ordered axis is
  /// fitted anew.
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] Factors factors() const override;
  [[nodiscard]] ModelState state() const override;

  [[nodiscard]] const Factorisation& parts() const { return parts_; }

 private:
  std::string kind_;
  Factorisation parts_;
  Variances variances_;
  RowHabits habits_;
};

/// With this variance of a cell around the fit.
[[nodiscard]] RowHabits habits_of(const CellList& list, double noise = 1);

/// For Method::restore.
[[nodiscard]] std::unique_ptr<Model> restore_factors(const ModelState& state);

/// Throws InputError unless `sound`.
void require_sound(bool sound, std::string_view entry);

}  // namespace tenfill::factor
