#pragma once

#include "kernels/forest.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {

/// A forest for each variable, on the other variables' cells and fills.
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
  };

  /// Learns all but the forests. The sample must be in random order.
  ForestChain(const Coding& coding, const Batch& sample, std::uint64_t seed);
  /// Throws InputError where the state is damaged.
  ForestChain(const Coding& coding, const ModelState& state);

  /// Starts the gaps from `start`, or from their guesses where that is null.
  [[nodiscard]] Work begin(Batch batch, const Rows* start) const;

  /// Grows each variable's forest in turn, and fills its gaps from it. A forest keeps up to `kept`
  /// of its trees. A variable with no gap is grown only `for_new_rows`.
  void grow(Work& work, ForestOptions options, std::size_t kept, bool for_new_rows,
            const Monitor& monitor);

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
    Forest forest{};
  };

  void add_links(const Coding& coding);
  void choose_inputs(const Work& work);
  /// The share of the linear guess that is taken off a forest's target.
  [[nodiscard]] float guess_share(const Block& target) const;
  void refill(const Link& link, Work& work) const;

  std::shared_ptr<const LinearDensity> linear_;
  std::vector<Bins> bins_;
  std::vector<float> origins_;
  /// The variable of each column.
  std::vector<Block> variables_;
  bool grouped_;
  std::vector<Link> links_;
};

}  // namespace tenfill::records
