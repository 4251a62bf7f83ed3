#pragma once

#include "kernels/forest.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {

/// Rounds of a small forest for each variable, on the other variables' cells and fills. A fill is
/// the running mean of the rounds, so every tree counts, and new rows go the same way.
class ForestChain : public RowFiller {
 public:
  /// Rows on their way to being filled.
  struct Work {
    Rows cells;
    /// The linear guess at each cell from the row's other cells.
    Rows guesses;
    Belief belief;
    /// For each column its cell or fill, then its guess, then its groups' effect if there are any.
    BinnedRows bins;
    /// How many rounds the variances are the mean of.
    int rounds = 0;
  };

  /// Learns all but the forests. The sample must be in random order.
  ForestChain(const Coding& coding, const Batch& sample, std::uint64_t seed);
  /// Throws InputError where the state is damaged.
  ForestChain(const Coding& coding, const ModelState& state);

  /// Starts the gaps from `start`, or from their guesses where that is null.
  [[nodiscard]] Work begin(Batch batch, const Rows* start) const;

  /// One more round: grows each variable's forest in turn, and moves its gaps' fills towards it.
  void grow(Work& work, ForestOptions options, const FitContext& context);
  [[nodiscard]] std::size_t rounds() const { return rounds_; }

  [[nodiscard]] Belief fill(const Records& records,
                            std::span<const std::size_t> picked) const override;
  [[nodiscard]] std::size_t batch_rows() const override { return 4096; }
  void save(ModelState& state) const override;

 private:
  /// A forest asks about the columns that are most correlated with its own.
  static constexpr std::size_t kMostInputs = 32;

  struct Link {
    /// A category, or one column.
    Block target;
    /// Columns of Work::bins.
    std::vector<Index> inputs{};
    /// One for each round.
    std::vector<Forest> forests{};
  };

  void add_links(const Coding& coding);
  void choose_inputs(const Work& work);
  /// The share of the linear guess that is taken off a forest's target.
  [[nodiscard]] float guess_share(const Block& target) const;
  void refill(const Link& link, std::size_t round, Work& work) const;

  std::shared_ptr<const LinearDensity> linear_;
  std::vector<Bins> bins_;
  std::vector<float> origins_;
  /// The variable of each column.
  std::vector<Block> variables_;
  bool grouped_;
  std::vector<Link> links_;
  std::size_t rounds_ = 0;
};

}  // namespace tenfill::records
