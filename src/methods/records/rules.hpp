#pragma once

#include "methods/records/record_model.hpp"

namespace tenfill::records {

/// One column of a table settles another: equal values go with equal values.
struct Rule {
  Index source = 0;
  Index target = 0;
  /// Whether the target only rises, or only falls, with the source.
  bool monotone = false;
};

/// The rules that these rows keep without exception, and too often for chance. A target has at most
/// a few, and is no category of over two labels.
[[nodiscard]] std::vector<Rule> find_rules(const Coding& coding, const Rows& rows);

/// Fills a gap by the first rule that knows its row's source, with a variance of 0. Any other gap
/// gets the mean.
class RuleBook : public RowFiller {
 public:
  RuleBook(const Records& records, std::span<const Rule> rules);
  /// Throws InputError where the state is damaged.
  RuleBook(const Coding& coding, const ModelState& state);

  [[nodiscard]] Belief fill(const Records& records,
                            std::span<const std::size_t> picked) const override;
  void save(ModelState& state) const override;

 private:
  struct Table {
    Rule rule;
    /// Rising. A value is NaN where the rows disagree.
    std::vector<float> keys{};
    std::vector<float> values{};

    /// NaN where it cannot tell.
    [[nodiscard]] float value_at(float key) const;
  };

  std::vector<Table> tables_;
};

}  // namespace tenfill::records
