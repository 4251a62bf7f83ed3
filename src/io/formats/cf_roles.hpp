#pragma once

#include <optional>
#include <vector>

#include "io/formats/cf.hpp"

namespace tenfill::io {

/// The variables, with those that describe others marked as auxiliary.
[[nodiscard]] std::vector<Offer> cf_offers(const VariableFile& file);

/// What the attributes say that a variable is.
[[nodiscard]] std::optional<Kind> cf_kind(const FileVariable& variable);

/// What a variable tells of where a station is, if it does.
[[nodiscard]] std::optional<Covariate::Role> place_role(const FileVariable& variable);

/// Whether its units count time from a date, or its attributes or name say that it is time.
[[nodiscard]] bool is_time(const FileVariable& variable);

/// Marks the padding of profiles and series as absent, and the land of a sea's variables, or the
/// sea of the land's, as left. The content's layers lie on the dimensions of `data`.
void add_cf_fates(const VariableFile& file, const FileVariable& data, const ReadOptions& options,
                  ArrayContent& content);

}  // namespace tenfill::io
