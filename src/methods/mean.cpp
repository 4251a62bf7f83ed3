#include "core/state.hpp"
#include "methods/common/builder.hpp"
#include "problem/tally.hpp"

namespace tenfill {
namespace {

struct MeanOptions {};

class MeanModel : public Model {
 public:
  /// A mean for each index of `axis`, if there is one, and last that of all cells.
  MeanModel(const Shape& shape, std::vector<Index> axis, Values means)
      : Model(shape), axis_(std::move(axis)), means_(std::move(means)) {}

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override {
    std::vector<double> values(cells.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = means_[std::min<std::size_t>(axis_.empty() ? 0 : cells.axis(axis_[0])[k],
                                               means_.size() - 1)];
    }
    return values;
  }
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& /*context*/) const override {
    return std::make_unique<MeanModel>(data.shape(), axis_, means_);
  }
  [[nodiscard]] ModelState state() const override {
    return {.kind = "mean",
            .shape = shape(),
            .arrays = {{"mean", means_}},
            .indices = {{"axis", axis_}}};
  }

 private:
  std::vector<Index> axis_;
  Values means_;
};

std::unique_ptr<Model> fit_mean(const Observations& data, const MeanOptions& /*options*/,
                                const FitContext& /*context*/) {
  const double overall = moments(data.values()).mean;
  std::vector<Index> axis;
  std::vector<double> means;
  if (data.schema().axis) {
    axis.push_back(static_cast<Index>(*data.schema().axis));
    for (const Moments& own : moments_along(data, axis[0]))
      means.push_back(own.count > 0 ? own.mean : overall);
  }
  means.push_back(overall);
  return std::make_unique<MeanModel>(data.shape(), std::move(axis), std::move(means));
}

std::unique_ptr<Model> restore_mean(const ModelState& state) {
  const auto& axis = state.index("axis");
  require_whole(!state.array("mean").empty() && (axis.empty() || axis[0] < state.shape.size()),
                "means");
  return std::make_unique<MeanModel>(state.shape, axis, state.array("mean"));
}

}  // namespace

Method mean_method() {
  return MethodBuilder<MeanOptions>(
             {.name = "mean",
              .about = "The mean of the observed cells, or of each column of a table.",
              .storage = Storage::list,
              .fills_new_rows = true,
              .restore = restore_mean},
             fit_mean)
      .build();
}

}  // namespace tenfill
