#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tenfill/cells.hpp"
#include "tenfill/observations.hpp"
#include "tenfill/summary.hpp"
#include "tenfill/values.hpp"

namespace tenfill {

struct FitContext;

/// All that a model needs to predict, as plain data: what a model file holds.
struct ModelState {
  /// The name of the method that restores it, or "grid".
  std::string kind;
  Shape shape;
  std::map<std::string, Values, std::less<>> arrays{};
  std::map<std::string, std::vector<Index>, std::less<>> indices{};
  std::vector<ModelState> parts{};

  /// These throw InputError where the entry is absent or has not `size` elements.
  [[nodiscard]] const Values& array(std::string_view name, std::size_t size = kAnySize) const;
  [[nodiscard]] const std::vector<Index>& index(std::string_view name,
                                                std::size_t size = kAnySize) const;
  [[nodiscard]] const ModelState& part(std::size_t place) const;

  static constexpr std::size_t kAnySize = static_cast<std::size_t>(-1);
};

/// A factor model in the open. The prediction for the cell (i₁, …, i_N) is
/// clamp(mean + Σₙ biases[n][iₙ] + Σᵣ Πₙ factors[n][iₙ, r], least, most).
struct Factors {
  std::size_t rank = 0;
  double mean = 0;
  /// For each axis, one number an index.
  std::vector<std::vector<double>> biases{};
  /// For each axis, a row-major matrix of `rank` numbers an index.
  std::vector<std::vector<double>> factors{};
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

struct Intervals {
  std::vector<double> lower;
  std::vector<double> upper;
};

/// Anything that can be asked for cells, a fit under way among them.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// A number for each cell. An index may be kUnseen.
  [[nodiscard]] virtual std::vector<double> predict(const Cells& cells) const = 0;
};

/// What a model believes of the cells of some data, given those that are observed.
class Posterior : public Predictor {
 public:
  explicit Posterior(Shape shape) : shape_(std::move(shape)) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// The prediction for every cell of the shape.
  [[nodiscard]] virtual Values grid() const;

  /// The standard deviation of each prediction; empty where the model has none.
  [[nodiscard]] virtual std::vector<double> spread(const Cells& cells) const;

  /// Bounds that hold each true value with probability `level`. Throws InputError unless the fit
  /// held cells out (Request::validate).
  [[nodiscard]] virtual Intervals intervals(const Cells& cells, double level) const;

  /// Plausible values for these gaps, drawn jointly and with their noise. Each seed also draws the
  /// parameters anew. Empty where it cannot draw.
  [[nodiscard]] virtual std::vector<double> draw(const Cells& cells, std::uint64_t seed) const;

 private:
  Shape shape_;
};

/// The result of a fit: parameters, and their posterior for the data that they were learned from.
class Model : public Posterior {
 public:
  explicit Model(const Shape& shape) : Posterior(shape) { summary.shape = shape; }

  /// The posterior for other data of the same kind, without learning again: new rows, later steps,
  /// new users. Throws InputError unless the method has Method::fills_new_rows.
  [[nodiscard]] virtual std::unique_ptr<Posterior> condition(const Observations& data,
                                                             const FitContext& context) const;

  /// Fills the NaNs of new rows of a table, given row-major, by `condition`.
  [[nodiscard]] std::vector<double> fill_rows(std::span<const double> rows) const;

  /// Throws InputError for a model that has no factors.
  [[nodiscard]] virtual Factors factors() const;

  [[nodiscard]] virtual ModelState state() const = 0;

  Summary summary;
};

}  // namespace tenfill
