#pragma once

#include <future>

#include "problem/problem.hpp"
#include "run/index_means.hpp"
#include "tenfill/context.hpp"

namespace tenfill {

/// A posterior of a PosedProblem's channels, asked about the cells of the source, and answering
/// with possible values. Its state holds parameters and the gaps' fills, and no observed value but
/// those of window().
class EncodedModel : public Model {
 public:
  EncodedModel(const Shape& shape, PosedProblem problem, std::shared_ptr<const Posterior> inner);
  explicit EncodedModel(const ModelState& state);

  /// NaN for a cell that is never filled.
  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  /// A label is its own bound. A bearing's bounds are not wrapped, so that they keep their order.
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;
  /// The data must have the fitted variables in their order, with the same codes for their levels.
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] Factors factors() const override;
  [[nodiscard]] ModelState state() const override;

  [[nodiscard]] const Encoder& encoder() const { return problem_.encoder; }
  /// The source's axis along which new data differs: its time, or its records.
  [[nodiscard]] std::size_t leading_axis() const;
  /// Whether new data may be longer or shorter along this axis of the source, as an image may.
  [[nodiscard]] bool takes_any_length(std::size_t axis) const;
  /// Held-out channels as the source's cells and values.
  [[nodiscard]] HeldOut decoded(const HeldOut& channels) const;
  /// How many of these cells were observed, and so are not in a saved model.
  [[nodiscard]] std::size_t count_forgotten(const Cells& cells) const;

  /// The source's last steps along the leading axis, from which forecasts go on. May be empty.
  [[nodiscard]] const Values& window() const { return window_; }
  void keep_window(Values window) { window_ = std::move(window); }

  /// The source's fibres along the leading axis that the fit knew nothing of, in rising order.
  [[nodiscard]] const std::vector<Index>& empty_series() const { return empty_series_; }
  void keep_empty_series(std::vector<Index> series) { empty_series_ = std::move(series); }

 private:
  [[nodiscard]] const Model& fitted() const;
  [[nodiscard]] Cells inward(const Cells& cells) const;
  /// Takes out of new data the values that lie far beyond the fitted ones, and warns of them.
  void keep_out_wild(PosedProblem& problem) const;
  /// Calls use(place) for each of the channels that a grid of fills knows nothing of.
  template <class Use>
  void for_each_unknown(const Cells& channels, std::span<const double> values, Use use) const;
  /// Calls use(place among the cells, place among the censored).
  template <class Use>
  void for_each_censored(const Cells& cells, Use use) const;
  [[nodiscard]] std::vector<double> channel_values(const Cells& channels) const;

  /// Restored, its data has only the axes and the schema.
  PosedProblem problem_;
  std::shared_ptr<const Posterior> inner_;
  /// Not valid where the inner model is a formula, which has its own answer for any cell.
  std::shared_future<IndexMeans> means_;
  Values window_;
  std::vector<Index> empty_series_;
};

}  // namespace tenfill
