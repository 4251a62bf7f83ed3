#include <algorithm>

#include "methods/common/offer.hpp"
#include "methods/factor/factor_model.hpp"
#include "methods/factor/penalised.hpp"
#include "methods/factor/progress.hpp"

namespace tenfill {
namespace {

struct AlsOptions : factor::Stopping {
  int rank = 15;
  std::optional<double> lambda;
  double extra_cells = 25;
};

constexpr double kAlsRidge = 0.1;

/// Each row in turn goes to its least cost. With c cells it pays ½·ridge·(c + extra) for the square
/// of a factor's distance from its centre, and ½·ridge·extra for that of its bias.
class Alternating : public factor::Resumable {
 public:
  Alternating(const factor::CellList& list, const std::vector<Axis>& axes, std::size_t rank,
              double ridge, double extra, const FitContext& context)
      : fit(list, factor::with_biases({factor::cp_term(list.order(), rank)}, list.order()),
            list.bounds(), 1, context.device),
        ridge_(ridge),
        extra_(extra) {
    // Time scales a term of the other axes and does not replace it, so it is pulled towards 1.
    const bool two_others = std::ranges::count(axes, false, &Axis::time) >= 2;
    const double spread = std::pow(rank, -0.5 / static_cast<double>(list.order()));
    for (std::size_t n = 0; n < list.order(); ++n) {
      centres_.push_back(axes[n].time && two_others ? 1 : 0);
      factor::scatter(fit.model.block(0, n), centres_[n], spread, context.seed, n);
    }
  }

  // A light ridge is reached in steps. Used from the start, it lets rows with few cells fit the
  // random starting values, and the fit seldom gets away from them.
  Step advance(int iteration) override {
    const double opening = warm ? 0 : 0.004 * std::pow(0.7, iteration);
    const bool opens = opening > std::max(ridge_, 1e-9);
    set_ridge(opens ? opening : ridge_);
    Step step = fit.solve(sparse::RowMove::minimise);
    if (opens) step.change = kNaN;
    return step;
  }

  [[nodiscard]] const Predictor& current() const override { return fit.model; }

  void archive(factor::Archive& archive) override {
    archive.keep(fit.model);
    archive.keep(fit.cost);
  }

  factor::Penalised fit;
  /// Whether it starts from another fit.
  bool warm = false;

 private:
  void set_ridge(double ridge) {
    for (std::size_t t = 0; t < fit.model.terms().size(); ++t) {
      const factor::Term& term = fit.model.terms()[t];
      for (std::size_t n = 0; n < centres_.size(); ++n) {
        if (!term.has(n)) continue;
        const factor::Pull factors{ridge, centres_[n], ridge * extra_, centres_[n]};
        fit.penalty.set(t, n, term.order() > 1 ? factors : factor::Pull{.fixed = ridge * extra_});
      }
    }
  }

  double ridge_;
  double extra_;
  std::vector<double> centres_;
};

std::unique_ptr<Model> fit_als(const Observations& data, const AlsOptions& options,
                               const FitContext& context) {
  const Moments values = factor::shared_moments(data.values(), *context.cluster);
  const factor::CellList list(data, values, factor::centred(values), *context.cluster);
  const double unit = factor::penalty_unit(list.scale().unit, data.order());
  const double lambda = options.lambda.value_or(kAlsRidge * unit);
  Alternating als(list, data.axes(), static_cast<std::size_t>(options.rank), lambda / unit,
                  options.extra_cells, context);
  const auto* earlier = dynamic_cast<const factor::FactorModel*>(context.resume);
  als.warm = earlier != nullptr && factor::copy_terms(earlier->parts(), als.fit.model);
  const int iterations = std::max(static_cast<int>(options.iterations * context.share), 1);
  const std::vector<double> job{static_cast<double>(options.rank),
                                static_cast<float>(lambda / unit), options.extra_cells};
  Summary summary = factor::run_resumable(als, {context.monitor, iterations, options.tolerance},
                                          list, job, context);
  return als.fit.finish("als", std::move(summary), {{"lambda", lambda}});
}

std::vector<SearchRange> search_als(const Observations& data, const Settings& /*given*/) {
  const double unit =
      factor::penalty_unit(factor::centred(moments(data.values())).unit, data.order());
  return {{"lambda",
           factor::multiples(unit, {1, 0.4, 0.2, 0.14, kAlsRidge, 0.05, 0.025, 0.01, 3e-3, 1e-3,
                                    1e-4, 1e-6, 1e-9}),
           4},
          factor::rank_range(data, AlsOptions().rank)};
}

std::vector<Offer> offer_als(const Profile& profile, Effort /*effort*/) {
  if (profile.dense()) return {};
  return {{.name = "als", .work = profile.cells * 5'000, .tuned = true, .resumes = true}};
}

}  // namespace

Method als_method() {
  MethodBuilder<AlsOptions> builder(
      {.name = "als",
       .about = "Low-rank factors with a mean and biases, by alternating least squares: the "
                "quickest good fit to ratings and to low-rank tensors.",
       .source = "Zhou, Wilkinson, Schreiber and Pan, \"Large-scale parallel collaborative "
                 "filtering for the Netflix Prize\", 2008, for the ridge that is weighted by each "
                 "row's count. Ours: any number of axes, the biases, `extra_cells`, pulling a time "
                 "axis towards 1, and reaching a light ridge in steps.",
       .storage = Storage::list,
       .stops_early = true,
       .fills_new_rows = true,
       .scales_out = true,
       .search = search_als,
       .restore = factor::restore_factors,
       .offer = offer_als,
       .uses_device = true},
      fit_als);
  builder.setting("rank", &AlsOptions::rank, "the number of factors", factor::kRanks)
      .searched()
      .setting("lambda", &AlsOptions::lambda, "the ridge on a row's factors, for each of its cells",
               kNonNegative)
      .searched()
      .setting("extra_cells", &AlsOptions::extra_cells,
               "cells added to each row's count in the ridge, which steadies rare rows; biases pay "
               "for these alone",
               kNonNegative);
  return factor::add_stopping(builder).build();
}

}  // namespace tenfill
