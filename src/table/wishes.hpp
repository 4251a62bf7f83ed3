#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/frame.hpp"
#include "tenfill/files.hpp"

namespace tenfill::table {

/// What the options say of one column.
struct Wish {
  /// Whether it must be a variable, whatever it looks like.
  [[nodiscard]] bool is_variable() const {
    return chosen || driver || known != nullptr || (kind && kind != Kind::id && kind != Kind::text);
  }
  /// Whether its cells must be numbers, or must be taken as labels.
  [[nodiscard]] bool wants_numbers() const;
  [[nodiscard]] bool wants_labels() const;

  std::optional<Kind> kind{};
  /// The saved model's variable of its name.
  const Variable* known = nullptr;
  /// Whether its ids name the series of the model's cube, however few of them the table has.
  bool names_series = false;
  /// Its own codes of --missing COLUMN=V.
  std::vector<std::string> missing{};
  bool chosen = false;
  bool skipped = false;
  /// Whether --columns names others.
  bool unchosen = false;
  bool driver = false;
  /// Whether it holds a list's ids, which are taken as they are typed, or its values.
  bool list_index = false;
  bool list_value = false;
  /// Whether only a layout is sought, so that a stray word is no fault yet.
  bool sampled = false;
};

/// One for each column. Throws InputError for a name that the frame lacks.
[[nodiscard]] std::vector<Wish> wishes_of(const Frame& frame, const ReadOptions& options);

/// The columns of --value.
[[nodiscard]] std::vector<std::size_t> value_columns(const Frame& frame,
                                                     const ReadOptions& options);

}  // namespace tenfill::table
