#pragma once

#include "problem/kinds.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Turns the variables of a grid into the real channels that methods work on, and back.
///
/// A number, count or ordinal is one channel, and so is a category of two levels. Any other
/// category has a channel of 0s and 1s for each level, on which squared error is the Brier score. A
/// bearing is its sine and cosine. An id has no channel, and becomes a covariate of the rows.
class Encoder {
 public:
  struct Entry {
    /// With the names of its levels and whether it is a driver.
    Variable variable;
    Domain domain;
    /// The codes that have a channel. Where they are not all, one more channel stands for the rest.
    std::vector<double> common{};
    /// Whether its values put the rows into groups.
    bool groups = false;
    std::size_t first = 0;
    std::size_t width = 1;
  };

  /// For a grid without variables, which is its own channels.
  Encoder() = default;
  Encoder(const Observations& grid, std::vector<Domain> domains, const std::vector<Tally>& tallies);
  explicit Encoder(const ModelState& state);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Whether the variables lie along the last axis. Otherwise there is at most one.
  [[nodiscard]] bool has_axis() const { return has_axis_; }
  /// Whether each cell is one channel, in the same place.
  [[nodiscard]] bool keeps_cells() const;
  [[nodiscard]] std::size_t variable_of(const Cells& cells, std::size_t k) const {
    return has_axis_ ? cells.axis(cells.order() - 1)[k] : 0;
  }

  [[nodiscard]] Shape encoded_shape(Shape shape) const;
  /// The channels, with a variable for each in the schema.
  [[nodiscard]] Observations encode(const Observations& grid) const;
  /// Gives each channel its cell's mark.
  [[nodiscard]] std::vector<std::uint8_t> encode(std::vector<std::uint8_t> marks) const;
  /// The channels of each cell, one after another.
  [[nodiscard]] Cells channels_of(const Cells& cells) const;
  /// The reverse, for whole sets of channels in their order.
  [[nodiscard]] Cells cells_of(const Cells& channels) const;

  /// A possible value for each cell, from its channels. NaN where it has none, or its likeliest
  /// level is one of the rare ones that have no channel.
  [[nodiscard]] std::vector<double> decode(const Cells& cells, std::vector<double> channels) const;
  /// A spread in each cell's own unit, from its channels' values and spreads.
  [[nodiscard]] std::vector<double> decode_spreads(const Cells& cells,
                                                   std::span<const double> channels,
                                                   std::vector<double> spreads) const;

  /// Drops each limit of a number that these values pass, since it was only guessed. Gives the
  /// variables that lost one.
  std::vector<std::size_t> widen(const std::vector<Tally>& tallies);

  [[nodiscard]] ModelState state() const;

 private:
  void place_channels();
  [[nodiscard]] bool adds_axis() const { return !has_axis_ && channels_ > 1; }
  /// How many channels a cell of this variable has; one for a variable that is not known.
  [[nodiscard]] std::size_t width_of(std::size_t v) const {
    return v < entries_.size() ? entries_[v].width : 1;
  }
  [[nodiscard]] std::vector<Covariate> groups(const Observations& grid) const;
  [[nodiscard]] std::vector<Variable> channel_variables() const;

  std::vector<Entry> entries_;
  bool has_axis_ = false;
  std::size_t channels_ = 1;
};

}  // namespace tenfill
