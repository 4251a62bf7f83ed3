#pragma once

#include <functional>

#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "methods/records/records.hpp"

namespace tenfill::records {

/// A belief about each gap of some rows. What it holds at other cells means nothing.
struct Belief {
  Rows means;
  Rows variances;
};

/// What a method has learned of the rows of a table.
class RowFiller {
 public:
  /// Gives the rows with a draw in each gap.
  using Drawer = std::function<Rows(const Records&, std::span<const std::size_t>)>;

  virtual ~RowFiller() = default;

  [[nodiscard]] virtual Belief fill(const Records& records,
                                    std::span<const std::size_t> picked) const = 0;
  /// How many rows it is best given at once.
  [[nodiscard]] virtual std::size_t batch_rows() const { return 256; }
  [[nodiscard]] virtual bool draws() const { return false; }
  /// Draws the parameters, if it draws.
  [[nodiscard]] virtual Drawer drawer(const Coding& /*coding*/, std::uint64_t /*seed*/) const {
    return {};
  }
  /// Sets the kind, and adds the parameters.
  virtual void save(ModelState& state) const = 0;
};

/// The grid in the data's units and precision, and its spreads.
struct FilledGrid {
  Values grid;
  Values spreads;
};

using BeliefOf = std::function<Belief(std::span<const std::size_t>)>;

/// Asks for the rows that have gaps, `batch` at a time. Throws FitError where a fill is not finite.
[[nodiscard]] FilledGrid fill_grid(const Records& records, const BeliefOf& belief_of,
                                   std::size_t batch, const Monitor& monitor);
[[nodiscard]] FilledGrid fill_grid(const Records& records, const RowFiller& filler,
                                   const Monitor& monitor);

/// Makes the standardised fills of a category probabilities.
void to_probabilities(const Coding& coding, const Block& block, const float* fills, double* shares);

/// The model of any method that fills a table row by row.
class RecordModel : public GridModel {
 public:
  RecordModel(const Records& records, std::shared_ptr<const RowFiller> filler, FilledGrid filled);
  RecordModel(const ModelState& state, Coding coding, std::shared_ptr<const RowFiller> filler);

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;
  [[nodiscard]] ModelState state() const override;

  [[nodiscard]] const Coding& coding() const { return *coding_; }
  [[nodiscard]] const RowFiller& filler() const { return *filler_; }

 private:
  std::shared_ptr<Coding> coding_;
  std::shared_ptr<const RowFiller> filler_;
  /// Of a fit, which shares its data's cells; empty in a restored model.
  GridPosterior::Sampler sampler_;
};

/// How a fit begins: the coding, the records, and the filler to go on from, which may be null.
template <class Filler>
struct Outset {
  Outset(const Observations& data, const FitContext& context, bool grouped = true)
      : model(dynamic_cast<const RecordModel*>(context.resume)),
        coding(data, model != nullptr ? &model->coding() : nullptr, grouped),
        records(coding, data) {
    if (model != nullptr && model->coding().units == coding.units &&
        model->coding().groupings.size() == coding.groupings.size()) {
      earlier = dynamic_cast<const Filler*>(&model->filler());
    }
  }

  const RecordModel* model;
  const Coding coding;
  const Records records;
  const Filler* earlier = nullptr;
};

/// `usual` for a table of records, and later where the order of the rows says more.
[[nodiscard]] Offer::Tier tier_for(const Profile& profile, Offer::Tier usual);

}  // namespace tenfill::records
