// Attention over near rows. A donor's weight is the exponential of a linear score of how it
// compares with the row, and the density's own fill has weight 1.
#include "methods/records/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/state.hpp"
#include "kernels/neurons.hpp"
#include "kernels/scratch.hpp"
#include "methods/records/donors.hpp"

namespace tenfill::records {
namespace {

constexpr std::size_t kTraits = 16;
/// Each variable has its own addition to the scores of the first few traits.
constexpr std::size_t kOwnTraits = 4;
using Traits = std::array<float, kTraits>;

/// One gap, and the donors that have its variable.
struct Plea {
  std::size_t variable = 0;
  std::vector<Traits> traits{};
  /// For each donor and column, its cell less the density's fill.
  std::vector<float> offsets{};
  /// Of a lesson: the truth less that fill, and how much the gap counts.
  std::vector<float> misses{};
  float weight = 1;

  [[nodiscard]] float shift(std::span<const float> weights, std::size_t column) const {
    float sum = 0;
    for (std::size_t k = 0; k < weights.size(); ++k)
      sum += weights[k] * offsets[k * misses.size() + column];
    return sum;
  }
};

class Neighbours : public RowDensity {
 public:
  Neighbours(const Coding& coding, std::shared_ptr<const RowDensity> density, Rows donors)
      : taught_(density),
        density_(std::move(density)),
        donors_(coding.blocks, std::move(donors)),
        scores_(kTraits + kOwnTraits * coding.blocks.size(), 0) {}

  void restore(const ModelState& part) {
    scores_ = part.array("scores", scores_.size()).copy<float>();
  }

  /// Hides one variable at a time of the first `unseen` donors, and learns to fill it.
  void learn(std::size_t unseen, double least_gain, std::uint64_t seed) {
    const auto& variables = donors_.variables();
    std::vector<std::pair<std::size_t, std::size_t>> cells;
    for (std::size_t row = 0; row < unseen; ++row) {
      for (std::size_t v = 0; v < variables.size(); ++v) {
        if (!variables[v].driver && !std::isnan(donors_.rows()(row, variables[v].first)))
          cells.emplace_back(row, v);
      }
    }
    Random(seed, 0, 0, 9).shuffle(cells);
    cells.resize(std::min(cells.size(), neighbour_lessons(variables.size())));
    std::vector<Plea> lessons(cells.size());
    share_range(cells.size(), divide_up(cells.size(), 192),
                [&](std::size_t, std::size_t first, std::size_t count) {
                  Rows table(count, donors_.rows().cols());
                  for (std::size_t k = 0; k < count; ++k) {
                    const auto [row, v] = cells[first + k];
                    std::copy_n(&donors_.rows()(row, 0), table.cols(), &table(k, 0));
                    std::fill_n(&table(k, variables[v].first), variables[v].width, kNaN);
                  }
                  const Belief belief = density_->fill(table);
                  for (std::size_t k = 0; k < count; ++k) {
                    const auto [row, v] = cells[first + k];
                    Plea& plea = lessons[first + k];
                    set_plea(plea, v, donors_.matches(&table(k, 0), row), belief, k);
                    for (std::size_t c = variables[v].first;
                         c < variables[v].first + variables[v].width; ++c) {
                      plea.misses.push_back(donors_.rows()(row, c) - belief.means(k, c));
                    }
                  }
                });
    train(lessons);
    idle_ = gain_on(lessons) < least_gain;
  }

  [[nodiscard]] bool holds_rows() const override { return !idle_; }

  double improve(const Rows& table) override {
    auto better = density_->copy({});
    const double likelihood = better->improve(table);
    density_ = std::move(better);
    return likelihood;
  }

  [[nodiscard]] Belief fill(const Rows& table) const override {
    Belief belief = density_->fill(table);
    if (idle_) return belief;
    Plea plea;
    std::vector<float> weights;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const auto matches = donors_.matches(&table(row, 0));
      for (std::size_t v = 0; v < donors_.variables().size(); ++v) {
        const Block& block = donors_.variables()[v];
        if (block.driver || !std::isnan(table(row, block.first))) continue;
        set_plea(plea, v, matches, belief, row);
        const float own = weigh(plea, weights);
        for (std::size_t l = 0, c = block.first; l < block.width; ++l, ++c) {
          float shift = 0;
          float square = own * belief.variances(row, c);
          for (std::size_t k = 0; k < weights.size(); ++k) {
            const float offset = plea.offsets[k * block.width + l];
            shift += weights[k] * offset;
            square += weights[k] * offset * offset;
          }
          belief.means(row, c) += shift;
          // Donors that agree may still all be wrong.
          belief.variances(row, c) =
              std::max(square - shift * shift, 0.03F * belief.variances(row, c));
        }
      }
    }
    return belief;
  }

  void draw(Rows& table, Random& random) const override { density_->draw(table, random); }

  [[nodiscard]] std::unique_ptr<RowDensity> copy(std::optional<std::size_t> member) const override {
    return (member ? density_ : taught_)->copy(member);
  }

  void save(ModelState& state) const override {
    density_->save(state);
    if (idle_) return;
    state.parts.push_back({.kind = "neighbours",
                           .shape = {1},
                           .arrays = {{"donors", values_of(donors_.rows())}, {"scores", scores_}}});
  }

 private:
  void set_plea(Plea& plea, std::size_t variable, std::span<const Donors::Match> matches,
                const Belief& belief, std::size_t row) const {
    const Block& block = donors_.variables()[variable];
    const float* means = &belief.means(row, block.first);
    plea.variable = variable;
    plea.traits.clear();
    plea.offsets.clear();
    const float variance = block.category ? 0.5F : belief.variances(row, block.first) + 1e-3F;
    plea.weight = 1 / std::sqrt(variance + 0.02F);
    const float doubt = std::log(variance) / 2 + 0.7F;
    float usual = 0;
    float nearest = HUGE_VALF;
    for (const Donors::Match& match : matches) {
      usual += match.distance / static_cast<float>(matches.size());
      if (!std::isnan(donors_.rows()(match.donor, block.first)))
        nearest = std::min(nearest, match.distance);
    }
    for (const Donors::Match& match : matches) {
      const float* cells = &donors_.rows()(match.donor, block.first);
      if (std::isnan(cells[0])) continue;
      float squares = 0;
      for (std::size_t l = 0; l < block.width; ++l) {
        plea.offsets.push_back(cells[l] - means[l]);
        squares += plea.offsets.back() * plea.offsets.back();
      }
      if (std::isnan(squares))
        std::fill(plea.offsets.end() - static_cast<std::ptrdiff_t>(block.width), plea.offsets.end(),
                  0.0F);
      const float odd = std::isnan(squares) ? 0 : std::log(0.5F + squares / variance);
      const float surprise = std::log1p(match.surprise);
      const float unequal = match.shared - match.equal;
      const float label = block.category ? 1 : 0;
      plea.traits.push_back(
          {1, surprise - 1.5F, 3 * (match.distance - usual), odd, match.distance + 1.5F,
           3 * (match.distance - nearest), 3 * match.equal / (match.shared + 1) - 1,
           unequal == 0 ? surprise / 2 : 0, unequal <= 1 ? surprise / 2 : 0,
           2 * std::log((match.shared + 1) / (matches[0].shared + 1)),
           std::min(match.surprise / 10, 3.0F) - 1, std::min(odd * odd / 4, 4.0F), doubt,
           donors_.rarity(match.donor, variable) / 3 - 1, label, label * odd});
    }
  }

  /// Sets the donors' weights, and returns the density's.
  float weigh(const Plea& plea, std::vector<float>& weights) const {
    // Until it has learned better, the donors together have about a tenth.
    constexpr float kShyness = 5;
    Traits scores;
    std::copy_n(scores_.begin(), kTraits, scores.begin());
    for (std::size_t t = 0; t < kOwnTraits; ++t)
      scores[t] += scores_[kTraits + plea.variable * kOwnTraits + t];
    weights.clear();
    float total = 1;
    for (const Traits& traits : plea.traits) {
      const float score =
          std::transform_reduce(traits.begin(), traits.end(), scores.begin(), -kShyness);
      weights.push_back(std::exp(std::clamp(score, -20.0F, 20.0F)));
      total += weights.back();
    }
    for (float& weight : weights) weight /= total;
    return 1 / total;
  }

  /// Adds the gradient of one lesson's error.
  void add_gradient(const Plea& plea, std::vector<float>& weights,
                    std::vector<float>& gradient) const {
    const std::size_t width = plea.misses.size();
    weigh(plea, weights);
    Traits sum{};
    for (std::size_t l = 0; l < width; ++l) {
      const float shift = plea.shift(weights, l);
      const float error = plea.weight * std::clamp(shift - plea.misses[l], -3.0F, 3.0F);
      for (std::size_t k = 0; k < weights.size(); ++k) {
        const float slope =
            error * std::clamp(weights[k] * (plea.offsets[k * width + l] - shift), -1.0F, 1.0F);
        for (std::size_t t = 0; t < kTraits; ++t) sum[t] += slope * plea.traits[k][t];
      }
    }
    for (std::size_t t = 0; t < kTraits; ++t) gradient[t] += sum[t];
    for (std::size_t t = 0; t < kOwnTraits; ++t)
      gradient[kTraits + plea.variable * kOwnTraits + t] += sum[t];
  }

  /// The share of the lessons' squared error that the donors take off.
  [[nodiscard]] double gain_on(const std::vector<Plea>& lessons) const {
    double before = 1e-30;
    double after = before;
    std::vector<float> weights;
    for (const Plea& plea : lessons) {
      weigh(plea, weights);
      for (std::size_t l = 0; l < plea.misses.size(); ++l) {
        before += plea.weight * std::min(std::pow(plea.misses[l], 2), 9.0);
        after += plea.weight * std::min(std::pow(plea.misses[l] - plea.shift(weights, l), 2), 9.0);
      }
    }
    return 1 - after / before;
  }

  void train(const std::vector<Plea>& lessons) {
    constexpr std::size_t kSteps = 160;
    constexpr float kRate = 0.13F;
    const std::size_t batch = std::min<std::size_t>(lessons.size(), 96);
    const float share = static_cast<float>(batch) / static_cast<float>(lessons.size() + 1);

    std::vector<float> gradient(scores_.size());
    std::vector<float> first = gradient;
    std::vector<float> second = gradient;
    std::vector<float> weights;
    for (std::size_t step = 0; step < kSteps; ++step) {
      for (std::size_t k = 0; k < scores_.size(); ++k)
        gradient[k] = share * (k < kTraits ? 0.1F : 1) * scores_[k];
      for (std::size_t k = 0; k < batch; ++k)
        add_gradient(lessons[(step * batch + k) % lessons.size()], weights, gradient);
      const float fresh = 1 / static_cast<float>(step + 1);
      adam_direction(gradient, first.data(), second.data(),
                     {std::max(fresh, 0.2F), std::max(fresh, 0.05F)});
      move_weights(scores_, 1, -kRate * static_cast<float>(kSteps - step) / kSteps,
                   gradient.data());
    }
  }

  /// The density as it was before it saw the lessons' rows, which a later fit goes on from.
  std::shared_ptr<const RowDensity> taught_;
  std::shared_ptr<const RowDensity> density_;
  Donors donors_;
  std::vector<float> scores_;
  /// Whether neighbours gain too little to be worth their search.
  bool idle_ = false;
};

}  // namespace

std::unique_ptr<RowDensity> with_neighbours(const Coding& coding,
                                            std::shared_ptr<const RowDensity> density,
                                            const Rows& table, std::size_t unseen,
                                            double least_gain, std::uint64_t seed) {
  auto neighbours = std::make_unique<Neighbours>(coding, std::move(density), table);
  neighbours->learn(unseen, least_gain, seed);
  return neighbours;
}

std::unique_ptr<RowDensity> with_neighbours(const Coding& coding,
                                            std::shared_ptr<const RowDensity> density,
                                            const ModelState& part) {
  require_whole(coding.blocks.size() <= Donors::kMostVariables, "neighbours");
  const std::size_t rows = part.array("donors").size() / coding.columns();
  auto neighbours = std::make_unique<Neighbours>(
      coding, std::move(density), matrix_in<float>(part, "donors", rows, coding.columns()));
  neighbours->restore(part);
  return neighbours;
}

}  // namespace tenfill::records
