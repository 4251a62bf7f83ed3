#pragma once

#include "methods/factor/progress.hpp"

namespace tenfill::factor {

/// The mean prediction of many draws of a model's terms, as one model of bounded size.
///
/// The mean of the factors will not do, since they drift while their product stays. They hardly
/// drift within a short run of draws, so each run gives its mean factors, and the runs stand side
/// by side as a wider term. A term of two axes is cut back by an SVD whenever its room is full;
/// one of more axes has runs long enough to fit its room.
class Average {
 public:
  /// For `draws` models like this one, fitted to `cells` cells.
  Average(const Factorisation& like, std::size_t draws, std::size_t cells);

  void add(const Factorisation& draw);

  /// The mean so far. Needs a draw.
  [[nodiscard]] Factorisation so_far() const;
  /// The mean, with each term of two axes cut to its final size.
  [[nodiscard]] Factorisation finish();

  void archive(Archive& archive);

 private:
  struct Plan {
    /// The draws in a run.
    std::size_t run = 0;
    /// The columns that an SVD keeps.
    std::size_t keep = 0;
    /// The columns of kept_ in use.
    std::size_t used = 0;
    /// The draws of the present run.
    std::size_t open = 0;
  };

  void end_run(std::size_t term);
  void compress(std::size_t term);
  /// Writes the present run's mean factors, weighted by its draws, from column `at` on.
  void write_run(std::size_t term, Factorisation& out, std::size_t at) const;

  std::vector<Plan> plans_;
  /// The sum of the present run's factors.
  Factorisation sums_;
  /// The sum of the finished runs' predictions.
  Factorisation kept_;
  std::size_t draws_ = 0;
};

}  // namespace tenfill::factor
