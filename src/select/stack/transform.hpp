#pragma once

#include "problem/units.hpp"

namespace tenfill {

/// The scale on which a candidate sees the data: without units, running totals by their increments,
/// and if it asks, skewed amounts by their roots or logarithms. A grid also becomes float32, so
/// that methods see the same bits whatever the data's unit.
class Transform {
 public:
  /// Changes nothing.
  Transform() = default;
  /// `powers` has one for each variable: 1, ½, or 0 for the logarithm.
  Transform(const Observations& data, std::vector<double> powers);
  Transform(const ModelState& state, const Shape& shape);

  [[nodiscard]] Observations forward(const Observations& data) const;
  /// A fill of the grid `data`, on this scale.
  [[nodiscard]] Values as_start(const Observations& data, const Values& fill) const;
  /// The mean in the data's units, from a mean and a spread (or none) on this scale.
  [[nodiscard]] std::vector<double> back(std::vector<double> values,
                                         std::span<const double> spreads, const Cells& cells) const;
  /// How much a step on this scale is in the data's units, at each of these values on it.
  [[nodiscard]] std::vector<double> slopes(std::span<const double> values,
                                           const Cells& cells) const;
  /// Whether `back` gives a variable's increments, which running_totals must sum.
  [[nodiscard]] bool has_increments() const { return !increments_.empty(); }
  [[nodiscard]] bool has_logarithms() const;
  /// Whether the slopes are the same at every value.
  [[nodiscard]] bool is_linear() const;
  /// Whether spreads stay on this scale, as in models of version 1.
  [[nodiscard]] bool keeps_spreads() const { return keeps_spreads_; }

  /// A grid like `data`, with the gaps of its running totals filled from a grid of increments, or
  /// with the spreads of those fills. The increments across a gap are scaled to its known sum.
  [[nodiscard]] std::vector<double> running_totals(const Observations& data,
                                                   std::vector<double> increments,
                                                   std::vector<double>& spreads) const;

  [[nodiscard]] ModelState state() const;

 private:
  [[nodiscard]] Observations warped(const Observations& data) const;

  std::vector<double> powers_{1};
  /// How far each logarithm may go: a little past its largest, since a stray one grows vast.
  std::vector<double> largest_;
  /// The variables that are seen by their increments.
  std::vector<Index> increments_;
  /// Of the warped values. Unset where they keep their scale, as a list's do.
  std::optional<Units> units_;
  bool keeps_spreads_ = false;
};

/// A posterior of transformed data, asked in the data's own units. Where it is a fitted model, so
/// is this.
class TransformedModel : public Model {
 public:
  /// `data` is what it was given, before the transform. It is not kept.
  TransformedModel(std::shared_ptr<const Posterior> inner, Transform transform,
                   const Observations& data);

  [[nodiscard]] const Model* fitted() const { return dynamic_cast<const Model*>(inner_.get()); }

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  /// The noise is drawn on the inner scale, and carried over by the slope of the transform.
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;
  [[nodiscard]] Values grid() const override;
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  std::shared_ptr<const Posterior> inner_;
  Transform transform_;
  /// Whole grids, where there are running totals.
  Values totals_;
  Values total_spreads_;
};

/// A base method's model, transformed or not.
[[nodiscard]] std::unique_ptr<Model> restore_member(const ModelState& state);

}  // namespace tenfill
