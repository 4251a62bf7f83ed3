#include "core/moments.hpp"
#include "methods/common/builder.hpp"

namespace tenfill {
namespace {

struct MeanOptions {};

class MeanModel : public Model {
 public:
  MeanModel(Shape shape, double mean) : Model(std::move(shape)), mean_(mean) {}

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override {
    std::vector<double> values(cells.size(), mean_);
    return values;
  }
  [[nodiscard]] ModelState state() const override {
    return {.kind = "mean", .shape = shape(), .arrays = {{"mean", std::vector{mean_}}}};
  }

 private:
  double mean_;
};

std::unique_ptr<Model> fit_mean(const Observations& data, const MeanOptions& /*options*/,
                                const FitContext& /*context*/) {
  return std::make_unique<MeanModel>(data.shape(), moments(data.values()).mean);
}

std::unique_ptr<Model> restore_mean(const ModelState& state) {
  return std::make_unique<MeanModel>(state.shape, state.array("mean", 1)[0]);
}

}  // namespace

Method mean_method() {
  return MethodBuilder<MeanOptions>({.name = "mean",
                                     .about = "The mean of the observed cells: the plain baseline.",
                                     .storage = Storage::list,
                                     .restore = restore_mean},
                                    fit_mean)
      .build();
}

}  // namespace tenfill
