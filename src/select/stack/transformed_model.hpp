#pragma once

#include "select/stack/units.hpp"

namespace tenfill {

/// A change of the values under which a method may do better.
class Transform {
 public:
  /// Raises the data, which must not be negative, to `power` (1, or a root that evens out the noise
  /// of counts), and puts each index of `units` in standard form. A grid also loses its scale and
  /// becomes float32, so that methods see the same bits whatever the data's unit.
  Transform(const Observations& data, double power, std::optional<std::size_t> units);
  Transform(const ModelState& state, const Shape& shape);

  [[nodiscard]] bool changes_nothing() const { return power_ == 1 && !scale_; }
  [[nodiscard]] Values forward(const Values& values, const Shape& shape) const;
  [[nodiscard]] Values back(const Values& grid, const Shape& shape) const;
  [[nodiscard]] std::vector<double> back(std::vector<double> values, const Cells& cells) const;
  [[nodiscard]] ModelState state() const;

 private:
  double power_;
  /// Unset for a list.
  std::optional<double> scale_;
  std::optional<Units> units_;
};

/// A model of transformed data, asked in the data's own units.
class TransformedModel : public Model {
 public:
  TransformedModel(std::unique_ptr<Model> inner, Transform transform);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override;
  /// In the transformed units: good for ranking cells, and nothing else.
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override {
    return inner_->spread(cells);
  }
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  std::unique_ptr<Model> inner_;
  Transform transform_;
};

/// A base method's model, transformed or not.
[[nodiscard]] std::unique_ptr<Model> restore_member(const ModelState& state);

}  // namespace tenfill
