#pragma once

#include "run/strangers.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {

/// A fitted model's posterior for new data, asked about that data's own cells and in its own codes.
///
/// Columns, labels and ids are matched by name. A column that the new data lacks is all gaps; one
/// that the model lacks gets no fill. Along time, or a table's rows, the new data's indices are its
/// own; a list's new ids on the first axis are folded in. Series that the model knows nothing of
/// are its Strangers.
class MatchedPosterior : public Posterior {
 public:
  /// Throws InputError where the data is of another kind.
  MatchedPosterior(const Model& model, const std::vector<Axis>& axes, const Observations& data,
                   const FitContext& context);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;

  [[nodiscard]] const Strangers& strangers() const { return strangers_; }

  /// The model's, with the new data's columns and with what did not match.
  Summary summary;

 private:
  void match_axis(std::size_t n, const Axis& fitted, Axis& own, bool any_length);
  void match_variables(const std::vector<Variable>& fitted, const Observations& data);
  void match_levels(std::size_t v, const Variable& fitted, const Observations& data);
  [[nodiscard]] Observations aligned(const Observations& data, std::vector<Axis> axes, bool dense);
  [[nodiscard]] Cells inward(const Cells& cells) const;
  /// Replaces the answers for the cells that the strangers' search fills by what `ask` gets of it.
  template <class Ask>
  [[nodiscard]] std::vector<double> with_strangers(const Cells& cells, std::vector<double> answers,
                                                   Ask ask) const;
  [[nodiscard]] std::vector<double> in_own_codes(const Cells& cells,
                                                 std::vector<double> values) const;

  /// For each axis, the model's index of each of the data's; empty where they are the same.
  std::vector<std::vector<Index>> indices_;
  /// For each of the data's variables, the model's code of each of its labels, and the reverse.
  std::vector<std::vector<double>> codes_;
  std::vector<std::vector<double>> own_codes_;
  std::unique_ptr<Posterior> inner_;
  Strangers strangers_;
};

/// For ReadOptions::known: the model's variables and, where it was fitted to stacked series, an id
/// without levels that has the name of their axis.
[[nodiscard]] std::vector<Variable> known_columns(const Model& model,
                                                  const std::vector<Axis>& axes);

}  // namespace tenfill
