#pragma once

#include <map>
#include <string>
#include <vector>

#include "tenfill/report.hpp"

/// What the page shows, each cut down to a size of its own.
namespace tenfill::report {

/// The band's coverage where none is asked for.
inline constexpr double kUsualLevel = 0.9;

/// The indices that are shown of each axis, in order.
using Picks = std::vector<std::vector<Index>>;

/// The part that each axis plays. An axis is absent where the data has no other to spare.
struct Roles {
  /// Of pictures.
  std::optional<std::size_t> rows;
  std::size_t columns = 0;
  std::optional<std::size_t> channels;
  /// The axis along which series run, and the one whose indices errors are told by.
  std::optional<std::size_t> steps;
  std::size_t sensors = 0;
};

/// The picked cells in row-major order of `axes`. NaN is missing.
struct Sample {
  std::vector<std::size_t> axes;
  /// By the data's axes.
  Picks picks;
  std::vector<double> before;
  std::vector<double> after;
  /// Empty unless the band was asked for and the model has one.
  std::vector<double> lower;
  std::vector<double> upper;
};

/// The axis whose indices are variables with units of their own, if there are several.
[[nodiscard]] std::optional<std::size_t> variable_axis(const Observations& data);

/// Reads parts of the data and its fill, whether they are grids or lists.
class Sampler {
 public:
  explicit Sampler(const FitReport& report);

  /// The data, as a grid unless it is a sparse or huge list.
  [[nodiscard]] const Observations& data() const { return data_; }
  [[nodiscard]] const Roles& roles() const { return roles_; }
  /// Whether pictures and spectra scale each variable by itself. An image's colours stay true.
  [[nodiscard]] bool scales_variables() const { return !report_.picture && variable_axis(data_); }

  /// Before and after: the other axes, then rows, columns and channels.
  [[nodiscard]] Sample pictures() const;
  /// Sensors, then the other axes, then unbroken steps. Only where Roles::steps is set.
  [[nodiscard]] Sample series() const;
  /// Each axis's singular values over the largest, of the fill or an even sample of it.
  [[nodiscard]] std::vector<std::vector<double>> spectra() const;

 private:
  /// At most `count` indices: evenly spaced, or of a list the most often observed.
  [[nodiscard]] std::vector<Index> pick(std::size_t axis, std::size_t count) const;
  /// Picks from each axis that has none yet, so that there are at most `cells` in all.
  void pick_the_rest(Picks& picks, std::size_t cells) const;
  [[nodiscard]] Sample read(Picks picks, const std::vector<std::size_t>& first,
                            const std::vector<std::size_t>& last, bool with_band) const;
  void predict_gaps(Sample& sample, const Cells& cells, bool with_band) const;

  const FitReport& report_;
  Observations data_;
  Roles roles_;
};

/// The variable at this index of that axis, or the only one. Null for plain numbers.
[[nodiscard]] const Variable* variable_at(const Observations& data, std::size_t index);

/// The values that bound all but the outermost few, which would leave all else one colour.
[[nodiscard]] std::pair<double, double> usual_range(std::vector<double> values);

/// Moves each variable of Sample::after so that its usual range is from 0 to 1.
void scale_by_variable(Sample& sample, std::size_t axis);

/// The held-out cells of each index of variable_axis; without one, all are at 0.
[[nodiscard]] std::map<Index, std::vector<std::size_t>> held_out_by_variable(
    const Observations& data, const HeldOut& held_out);

/// The held-out numbers, without labels, in their variables' standard deviations.
[[nodiscard]] HeldOut standardised(const Observations& data, const HeldOut& held_out);

/// How often each index of the axis is in a list.
[[nodiscard]] std::map<Index, std::size_t> index_counts(const Observations& list, std::size_t axis);

/// The share of missing cells in each box of a coarse grid over the pictures' rows and columns.
struct GapMap {
  Picks starts;
  std::vector<double> shares;
};

[[nodiscard]] GapMap gap_map(const Observations& data, const Roles& roles);

/// The held-out cells' error in one group.
struct GroupError {
  std::string name;
  std::size_t cells = 0;
  double rmse = 0;
};

/// For each index of the axis that has held-out cells, the worst first.
[[nodiscard]] std::vector<GroupError> errors_by_index(const Observations& data,
                                                      const HeldOut& held_out, std::size_t axis);

/// For a grid, by the length of the gap along `axis` that the cell lay in while held out. For a
/// list, by the number of observations of the cell's index on that axis.
[[nodiscard]] std::vector<GroupError> errors_by_gap(const Observations& data,
                                                    const HeldOut& held_out, std::size_t axis);

}  // namespace tenfill::report
