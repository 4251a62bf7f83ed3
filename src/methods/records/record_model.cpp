#include "methods/records/record_model.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/scratch.hpp"

namespace tenfill::records {
namespace {

/// Writes the belief about one row into its gaps. False where it is not finite.
template <class T>
bool decode_row(const Coding& coding, const float* means, const float* variances, T* cells,
                float* spreads, std::vector<double>& shares) {
  bool finite = true;
  for (const Block& block : coding.blocks) {
    if (block.first >= coding.width()) break;
    const bool category = block.category && std::isnan(cells[block.first]);
    if (category) to_probabilities(coding, block, means + block.first, shares.data());
    for (std::size_t k = 0, c = block.first; k < block.width && c < coding.width(); ++k, ++c) {
      if (!std::isnan(cells[c])) continue;
      const double spread = category ? std::sqrt(shares[k] * (1 - shares[k]))
                                     : coding.units[c] * std::sqrt(std::max(variances[c], 0.0F));
      cells[c] =
          static_cast<T>(category ? shares[k] : coding.origins[c] + coding.units[c] * means[c]);
      spreads[c] = static_cast<float>(std::min<double>(spread, std::numeric_limits<float>::max()));
      finite &= std::isfinite(cells[c]);
    }
  }
  return finite;
}

GridPosterior::Sampler sampler_of(std::shared_ptr<const Coding> coding,
                                  std::shared_ptr<const RowFiller> filler, Observations data) {
  return [coding = std::move(coding), filler = std::move(filler),
          data = std::move(data)](std::uint64_t seed) {
    const RowFiller::Drawer drawer = filler->drawer(*coding, seed);
    const Records records(*coding, data);
    const auto drawn = [&](std::span<const std::size_t> picked) {
      return Belief{drawer(records, picked), Rows(picked.size(), coding->columns())};
    };
    return fill_grid(records, drawn, filler->batch_rows(), Monitor()).grid;
  };
}

}  // namespace

void to_probabilities(const Coding& coding, const Block& block, const float* fills,
                      double* shares) {
  // Under this a share is rounding, so that a drawn label comes back as 0s and a 1.
  constexpr double kRounding = 1e-5;
  double sum = 0;
  for (std::size_t k = 0, c = block.first; k < block.width; ++k, ++c) {
    const double share = coding.origins[c] + coding.units[c] * fills[k];
    sum += shares[k] = share < kRounding ? 0 : std::min(share, 1.0);
  }
  for (std::size_t k = 0; k < block.width && block.width > 1; ++k) {
    shares[k] = sum == 0 ? 1 / static_cast<double>(block.width) : shares[k] / sum;
  }
}

FilledGrid fill_grid(const Records& records, const BeliefOf& belief_of, std::size_t batch,
                     const Monitor& monitor) {
  const Coding& coding = records.coding();
  const std::size_t width = coding.width();
  return records.data().values().visit([&]<class T>(std::span<const T> given) -> FilledGrid {
    Buffer<T> grid(given.size());
    Buffer<float> spreads(given.size());
    const std::size_t parts = divide_up(records.rows(), batch);
    share_range(records.rows(), parts, [&](std::size_t, std::size_t first, std::size_t count) {
      monitor.poll();
      std::copy_n(given.data() + first * width, count * width, grid.data() + first * width);
      std::fill_n(spreads.data() + first * width, count * width, 0.0F);
      std::vector<std::size_t> picked;
      for (std::size_t row = first; row < first + count; ++row) {
        const auto cells = given.subspan(row * width, width);
        if (std::ranges::any_of(cells, [](T cell) { return std::isnan(cell); })) {
          picked.push_back(row);
        }
      }
      if (picked.empty()) return;
      const Belief belief = belief_of(picked);
      run_blocks(picked.size(), 4 * kBlockCells / width + 1, [&](std::size_t from, std::size_t to) {
        std::vector<double> shares(coding.columns());
        for (std::size_t k = from; k < to; ++k) {
          if (!decode_row(coding, &belief.means(k, 0), &belief.variances(k, 0),
                          &grid[picked[k] * width], &spreads[picked[k] * width], shares)) {
            throw FitError("the fit diverged");
          }
        }
      });
    });
    return {std::move(grid), std::move(spreads)};
  });
}

FilledGrid fill_grid(const Records& records, const RowFiller& filler, const Monitor& monitor) {
  const auto belief_of = [&](auto picked) { return filler.fill(records, picked); };
  return fill_grid(records, belief_of, filler.batch_rows(), monitor);
}

RecordModel::RecordModel(const Records& records, std::shared_ptr<const RowFiller> filler,
                         FilledGrid filled)
    : GridModel(records.data().shape(), std::move(filled.grid), std::move(filled.spreads)),
      coding_(std::make_shared<Coding>(records.coding())),
      filler_(std::move(filler)),
      sampler_(sampler_of(std::make_shared<Coding>(records.coding()), filler_, records.data())) {
  coding_->groupings = records.groupings();
  for (Grouping& grouping : coding_->groupings) {
    // Step 0 of later data is not the step 0 of these.
    const Source source = grouping.source;
    const Axis& axis = records.data().axes()[source.axis];
    if (source.covariate == Source::kOwnIndex && (axis.ordered == true || axis.time)) {
      grouping = {source, grouping.shrinkage};
    }
    if (!grouping.ids.empty() && summary.notes.empty()) {
      summary.notes.emplace_back(
          "the model holds each group's means, which for a group of one row are its values");
    }
  }
}

RecordModel::RecordModel(const ModelState& state, Coding coding,
                         std::shared_ptr<const RowFiller> filler)
    : GridModel(state),
      coding_(std::make_shared<Coding>(std::move(coding))),
      filler_(std::move(filler)) {}

std::unique_ptr<Posterior> RecordModel::condition(const Observations& data,
                                                  const FitContext& context) const {
  const Observations grid = data.to(Storage::dense);
  FilledGrid filled = fill_grid(Records(*coding_, grid), *filler_, context.monitor);
  return std::make_unique<GridPosterior>(
      data.shape(), std::move(filled.grid), std::move(filled.spreads),
      filler_->draws() ? sampler_of(coding_, filler_, grid) : GridPosterior::Sampler());
}

std::vector<double> RecordModel::draw(const Cells& cells, std::uint64_t seed) const {
  if (!sampler_ || !filler_->draws()) return {};
  return read_grid(shape(), sampler_(seed), cells);
}

ModelState RecordModel::state() const {
  ModelState state = GridModel::state();
  filler_->save(state);
  coding_->save(state);
  return state;
}

Offer::Tier tier_for(const Profile& profile, Offer::Tier usual) {
  if (!profile.time && profile.ordered < 2) return usual;
  const bool variables = profile.data.schema().axis.has_value();
  return variables && usual == Offer::Tier::first ? Offer::Tier::second : Offer::Tier::third;
}

}  // namespace tenfill::records
