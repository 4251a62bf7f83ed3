#pragma once

#include "methods/factor/factorisation.hpp"

namespace tenfill::factor {

/// A cell's variance, in the model's unit, is Πₙ noise[n][iₙ] + Σₙ doubt[n][iₙ]: the noise, and
/// what is not known of its rows. Each vector ends with the entry for kUnseen.
struct Variances {
  std::vector<std::vector<float>> noise;
  std::vector<std::vector<float>> doubt;
};

/// The model of every factor method.
class FactorModel : public Model {
 public:
  /// `kind` is the method's name.
  FactorModel(std::string kind, Factorisation parts, Variances variances = {});
  /// Throws InputError where the state is damaged.
  explicit FactorModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] Factors factors() const override;
  [[nodiscard]] ModelState state() const override;

 protected:
  [[nodiscard]] const Factorisation& parts() const { return parts_; }

 private:
  std::string kind_;
  Factorisation parts_;
  Variances variances_;
};

/// For Method::restore.
[[nodiscard]] std::unique_ptr<Model> restore_factors(const ModelState& state);

/// Throws InputError unless `sound`.
void require_sound(bool sound, std::string_view entry);

}  // namespace tenfill::factor
