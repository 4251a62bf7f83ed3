#pragma once

#include <optional>

#include "methods/factor/penalised.hpp"

namespace tenfill::factor {

// What the published models without a mean have in common: `nmf`, `nlf`, `nncp`, `bnlft`, `wspred`
// and `plft`. Their penalties pull towards 0, which is a poor guess for a row with few cells, so
// each also has `shrink`: a pull towards the row that predicts the data's mean.

struct PositiveOptions : Stopping {
  explicit PositiveOptions(int default_rank) : Stopping{500, 1e-5}, rank(default_rank) {}

  int rank;
  /// In the data's units, as published.
  std::optional<double> lambda;
  std::optional<double> shrink;

  /// A penalty that is given is the whole penalty, unless `shrink` is given too.
  [[nodiscard]] double shrink_or_default() const { return shrink.value_or(lambda ? 0 : kShrink); }

  static constexpr double kShrink = 2;
};

/// Adds `rank`, the penalty under this key, `shrink` and the stopping rule.
template <class Options>
MethodBuilder<Options>& add_positive(MethodBuilder<Options>& builder, std::string penalty_key,
                                     std::string penalty_help, Range range = kNonNegative) {
  builder.setting("rank", &PositiveOptions::rank, "the number of factors", kRanks)
      .searched()
      .setting(penalty_key, &PositiveOptions::lambda, std::move(penalty_help), range)
      .searched()
      .setting("shrink", &PositiveOptions::shrink,
               "pulls each row towards the data's mean, as this many cells would; 0 is the "
               "published model, and the default once " +
                   penalty_key + " is given",
               kNonNegative)
      .searched();
  return add_stopping(builder);
}

/// `shrink` unless the penalty is given, the penalty, and the rank.
[[nodiscard]] std::vector<SearchRange> positive_search(const Observations& data,
                                                       const Settings& given, SearchRange penalty,
                                                       int rank);

/// A published ridge, which grows with a row's count to some power.
struct Ridge {
  double power;
  /// The default, for data whose root mean square is 1.
  double usual;

  /// The default for data of this unit and order.
  [[nodiscard]] double fallback(double unit, std::size_t order) const;
  /// Values around the default, for this data.
  [[nodiscard]] SearchRange range(std::string key, const Observations& data,
                                  std::size_t order) const;
};

inline constexpr Ridge kPlainRidge{.power = 0, .usual = 0.03};
inline constexpr Ridge kCountRidge{.power = 1, .usual = 1e-3};

inline constexpr double kStartSpread = 0.5;

/// Starts a term with entries within `spread` times their level, at which the term predicts `mean`
/// (in the data's units), and sets its penalty. Gives that pull, in the list's scale.
Pull start_term(Penalised& fit, std::size_t term, double mean, double spread, double lambda,
                double shrink, std::uint64_t seed);

/// The multiplicative update a ← a·(Σ y·z + pull up)/(Σ ŷ·z + pull down) of each axis in turn.
[[nodiscard]] Step multiply_factors(Penalised& fit);

/// A whole fit of one term by multiplicative updates, for the method `kind`.
[[nodiscard]] std::unique_ptr<Model> fit_multiplicative(std::string kind, const Observations& data,
                                                        const Term& term, const Ridge& ridge,
                                                        const PositiveOptions& options,
                                                        const FitContext& context);

/// The user and the item: the first two axes that are not time, or else the first two.
[[nodiscard]] Term main_pair(const std::vector<Axis>& axes, std::size_t rank);

/// The cells that have the same indices along the axes of a term.
struct Groups {
  /// For each cell, the mean of its group.
  std::vector<double> means;
  /// The place of each group's first cell.
  std::vector<std::size_t> firsts;
};
[[nodiscard]] Groups group_cells(const Observations& list, const Term& pair);

}  // namespace tenfill::factor
