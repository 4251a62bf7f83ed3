#pragma once

#include <functional>
#include <span>

#include "methods/common/iterations.hpp"
#include "methods/factor/cell_list.hpp"
#include "tenfill/method.hpp"

namespace tenfill::factor {

/// Saves or restores a fit. The fit lists what changes as it runs, in one function for both ways.
class Archive {
 public:
  /// Collects into `state`, or with `restoring` hands back from it.
  Archive(ModelState& state, bool restoring) : state_(state), restoring_(restoring) {}

  void keep(std::span<float> numbers);
  void keep(std::span<double> numbers);
  void keep(double& number) { keep(std::span(&number, 1)); }
  void keep(std::size_t& count);
  void keep(Factorisation& model);

 private:
  template <class T>
  void keep_numbers(std::span<T> numbers);

  ModelState& state_;
  bool restoring_;
  std::size_t kept_ = 0;
};

/// An iterative fit that can stop and go on.
class Resumable {
 public:
  virtual ~Resumable() = default;

  /// Runs one iteration, counted from 0.
  virtual Step advance(int iteration) = 0;
  [[nodiscard]] virtual const Predictor& current() const = 0;
  virtual void archive(Archive& archive) = 0;
};

/// Runs a fit to its end, going on from FitContext::checkpoint and saving to it. `settings` are all
/// the numbers that shape the fit: a checkpoint of other settings, cells or seed is an InputError.
[[nodiscard]] Summary run_resumable(Resumable& fit, Iterations run, const CellList& list,
                                    std::vector<double> settings, const FitContext& context);

}  // namespace tenfill::factor
