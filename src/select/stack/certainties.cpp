#include "select/stack/certainties.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/state.hpp"

namespace tenfill {
namespace {

bool claims(const Evidence& evidence, std::size_t fit, std::size_t cell) {
  return !evidence.spreads[fit].empty() && evidence.spreads[fit][cell] == 0;
}

}  // namespace

Certainties::Certainties(const Evidence& held, const Units& units, std::span<const float> truth) {
  constexpr double kFewest = 4;
  constexpr float kNextToConstant = 0.5F;
  constexpr double kRounding = 1e-6;
  const std::size_t fits = held.predictions.size();
  struct Record {
    double cells = 0;
    /// Of every fit, on the cells that one claims.
    std::vector<double> squares{};
    /// Of what it says elsewhere.
    float least = HUGE_VALF;
    float most = -HUGE_VALF;
  };
  std::map<std::pair<Index, Index>, Record> records;
  for (Index m = 0; m < fits; ++m) {
    if (std::ranges::count(held.spreads[m], 0.0F) == 0) continue;
    for (std::size_t k = 0; k < held.size(); ++k) {
      const Index q = held.quantities[k];
      if (units.support(q) == Units::Support::level) continue;
      Record& record = records[{q, m}];
      if (!claims(held, m, k)) {
        record.least = std::min(record.least, held.predictions[m][k]);
        record.most = std::max(record.most, held.predictions[m][k]);
        continue;
      }
      record.cells += 1;
      record.squares.resize(fits);
      for (std::size_t other = 0; other < fits; ++other)
        record.squares[other] += std::pow(held.predictions[other][k] - truth[k], 2);
    }
  }
  for (const auto& [claim, record] : records) {
    if (record.cells < kFewest || record.most - record.least > kNextToConstant) continue;
    const double error = std::sqrt(record.squares[claim.second] / record.cells);
    const double least = std::sqrt(std::ranges::min(record.squares) / record.cells);
    if (error > std::min(kLargestError, least + kRounding)) continue;
    quantities_.push_back(claim.first);
    fits_.push_back(claim.second);
    errors_.push_back(std::max(error, kRounding / 10));
  }
}

template <class Use>
void Certainties::for_each_settled(const Evidence& evidence, const Use& use) const {
  for (std::size_t k = 0; !fits_.empty() && k < evidence.size(); ++k) {
    const Index q = evidence.quantities[k];
    std::size_t at = std::ranges::lower_bound(quantities_, q) - quantities_.begin();
    while (at < fits_.size() && quantities_[at] == q && !claims(evidence, fits_[at], k)) ++at;
    if (at < fits_.size() && quantities_[at] == q) use(k, at);
  }
}

Evidence Certainties::withheld(Evidence evidence) const {
  for (std::size_t at = 0; at < fits_.size(); ++at) {
    for (std::size_t k = 0; k < evidence.size(); ++k) {
      if (evidence.quantities[k] != quantities_[at] || !claims(evidence, fits_[at], k)) continue;
      evidence.predictions[fits_[at]][k] = 0;
      evidence.spreads[fits_[at]][k] = 1;
    }
  }
  return evidence;
}

std::vector<Index> Certainties::sources(const Evidence& evidence) const {
  std::vector<Index> found(evidence.size(), kUnseen);
  for_each_settled(evidence, [&](std::size_t k, std::size_t at) { found[k] = fits_[at]; });
  return found;
}

void Certainties::settle(const Evidence& evidence, Estimates& estimates) const {
  for_each_settled(evidence, [&](std::size_t k, std::size_t at) {
    estimates.values[k] = evidence.predictions[fits_[at]][k];
    estimates.spreads[k] = static_cast<float>(errors_[at]);
  });
}

void Certainties::save(ModelState& state) const {
  if (fits_.empty()) return;
  state.indices["certain_quantities"] = quantities_;
  state.indices["certain_fits"] = fits_;
  state.arrays["certain_errors"] = errors_;
}

Certainties::Certainties(const ModelState& state, std::size_t members) {
  if (!state.arrays.contains("certain_errors")) return;
  errors_ = state.array("certain_errors").copy<double>();
  quantities_ = state.index("certain_quantities", errors_.size());
  fits_ = state.index("certain_fits", errors_.size());
  require_whole(std::ranges::is_sorted(quantities_) &&
                    std::ranges::all_of(fits_, [&](Index m) { return m < members; }),
                "stack");
}

}  // namespace tenfill
