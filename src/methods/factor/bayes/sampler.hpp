#pragma once

#include "methods/factor/bayes/average.hpp"
#include "methods/factor/bayes/axis_prior.hpp"
#include "methods/factor/bayes/design.hpp"
#include "methods/factor/factor_model.hpp"

namespace tenfill::factor {

/// A fitted `bayes` model, with the draw that its chain ended on.
struct SampledModel : FactorModel {
  SampledModel(FactorModel mean, Factorisation draw, double noise_precision)
      : FactorModel(std::move(mean)), last(std::move(draw)), precision(noise_precision) {}

  Factorisation last;
  double precision;
};

/// The Gibbs sampler of `bayes`. A sweep draws each axis's prior, its rows and their noise, and
/// then the tables. After the burn-in the draws are averaged.
class Sampler : public Resumable {
 public:
  Sampler(const CellList& list, Design design, int sweeps, int burn_in, std::uint64_t seed,
          const Backend* device = nullptr);

  /// Goes on from another chain's last draw, if its terms are of the same kinds.
  void start_from(const SampledModel& earlier);

  Step advance(int sweep) override;
  [[nodiscard]] const Predictor& current() const override { return running_; }
  void archive(Archive& archive) override;

  [[nodiscard]] std::unique_ptr<Model> finish();

 private:
  /// The mean so far, or during the burn-in the last draw. The mean is built when it is asked for,
  /// and only every few sweeps, since that costs as much as a sweep.
  class Running : public Predictor {
   public:
    explicit Running(const Sampler& sampler) : sampler_(sampler) {}
    [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;

   private:
    const Sampler& sampler_;
    mutable std::optional<Factorisation> mean_;
    mutable std::size_t built_at_ = 0;
  };

  /// Gives the sum of the squared errors that it started from.
  double draw_axis(std::size_t axis, int sweep);
  /// `misfit` is the mean squared error, without weights.
  void draw_noise(std::size_t axis, std::span<const sparse::RowErrors> errors, int sweep,
                  double misfit);
  void keep_draw();
  [[nodiscard]] Factorisation with_tables(Factorisation mean) const;
  [[nodiscard]] Variances variances() const;
  [[nodiscard]] bool has_shape(int sweep) const;
  [[nodiscard]] bool draws_scales(int sweep) const;
  [[nodiscard]] NoiseKey key(int sweep, std::size_t step, std::size_t part) const;

  const CellList& list_;
  std::uint64_t seed_;
  int burn_in_;
  bool warm_ = false;
  DesignChoices choices_;
  GammaPrior noise_prior_;
  Factorisation model_;
  Engine engine_;
  std::vector<std::unique_ptr<AxisPrior>> priors_;
  std::vector<TableSampler> tables_;

  /// A cell's noise has this precision times its rows' weights.
  double precision_ = 4;
  /// What a robust fit has multiplied it by.
  double trust_ = 1;
  std::vector<Multipliers> noise_;
  RowWeights weights_;

  Average average_;
  std::size_t kept_ = 0;
  /// Over the kept draws: of each row's share of the noise variance.
  std::vector<std::vector<float>> noise_sums_;
  Running running_{*this};
};

}  // namespace tenfill::factor
