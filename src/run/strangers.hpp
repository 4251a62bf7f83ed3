#pragma once

#include "core/mask.hpp"
#include "run/encoded_model.hpp"

namespace tenfill {

/// The series of new data that a model knows nothing of: stations that it lacks, and the columns,
/// sensors or places that were empty in the fit. A search of the new data alone fills those that
/// this informs, and the others are to stay missing.
class Strangers {
 public:
  Strangers() = default;
  /// `indices` has, for each axis, the model's index of each of the data's, or nothing where they
  /// are the same.
  Strangers(const EncodedModel& model, const Observations& data,
            std::span<const std::vector<Index>> indices, const FitContext& context);

  /// Null where none was needed, or the data is too small for one.
  [[nodiscard]] const Model* search() const { return search_.get(); }
  /// Which of the cells the search answers.
  [[nodiscard]] std::vector<std::size_t> searched(const Cells& cells) const;

  /// A grid in which the leading axis has length 1. Has no marks at all where it would mark none.
  [[nodiscard]] const CellMask& uninformed() const { return uninformed_; }
  [[nodiscard]] std::vector<bool> are_uninformed(const Cells& cells) const;

 private:
  /// The offset of each cell's series in the masks, or SIZE_MAX.
  [[nodiscard]] std::vector<std::size_t> series_of(const Cells& cells) const;

  std::size_t leading_ = 0;
  CellMask uninformed_;
  std::vector<bool> searched_;
  std::unique_ptr<Model> search_;
};

}  // namespace tenfill
