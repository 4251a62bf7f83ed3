#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "io/typed/stat_table.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Stata's longest text of fixed width.
constexpr std::size_t kLongestFixedText = 2045;

class StatWriter {
 public:
  StatWriter(const StatTable& table, const std::string& extension, Sink* sink)
      : table_(table), extension_(extension), sink_(sink) {
    readstat_set_data_writer(writer(), &StatWriter::take);
    describe_file();
    for (const StatColumn& column : table.columns) add_variable(column);
  }

  void write() {
    const auto begin = extension_ == ".dta"   ? readstat_begin_writing_dta
                       : extension_ == ".por" ? readstat_begin_writing_por
                       : extension_ == ".xpt" ? readstat_begin_writing_xport
                                              : readstat_begin_writing_sav;
    require(begin(writer(), this, static_cast<long>(table_.rows)));
    for (std::size_t row = 0; row < table_.rows; ++row) {
      require(readstat_begin_row(writer()));
      for (std::size_t k = 0; k < variables_.size(); ++k)
        require(insert(variables_[k], table_.columns[k].at(row)));
      require(readstat_end_row(writer()));
    }
    require(readstat_end_writing(writer()));
  }

 private:
  [[nodiscard]] readstat_writer_t* writer() const { return writer_.get(); }

  static ssize_t take(const void* bytes, std::size_t size, void* context) {
    auto* self = static_cast<StatWriter*>(context);
    try {
      if (self->sink_ != nullptr) self->sink_->write({static_cast<const char*>(bytes), size});
      return static_cast<ssize_t>(size);
    } catch (...) {
      self->failure_ = std::current_exception();
      return -1;
    }
  }

  void require(readstat_error_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status == READSTAT_OK) return;
    throw InputError(
        fmt::format("the table cannot be written back as a {} file: {}; write CSV or .xlsx",
                    extension_, readstat_error_message(status)));
  }

  void describe_file() {
    readstat_writer_set_file_label(writer(), table_.label.c_str());
    if (!table_.name.empty()) readstat_writer_set_table_name(writer(), table_.name.c_str());
    readstat_writer_set_file_timestamp(writer(), table_.created);
    for (const std::string& note : table_.notes) readstat_add_note(writer(), note.c_str());
    if (extension_ == ".dta") {
      // ReadStat writes UTF-8, which Stata takes from version 118 of the format.
      readstat_writer_set_file_format_version(writer(), std::max(table_.version, 118));
    } else if (extension_ == ".xpt") {
      readstat_writer_set_file_format_version(writer(), table_.version);
    } else if (extension_ == ".zsav") {
      readstat_writer_set_compression(writer(), READSTAT_COMPRESS_BINARY);
    } else if (extension_ == ".sav" && table_.compression != READSTAT_COMPRESS_NONE) {
      readstat_writer_set_compression(writer(), READSTAT_COMPRESS_ROWS);
    }
    for (const auto& [name, set] : table_.label_sets) {
      readstat_label_set_t* made = label_sets_[name] =
          readstat_add_label_set(writer(), set.type, name.c_str());
      for (const auto& [value, label] : set.labels) {
        if (value.tag != 0) {
          readstat_label_tagged_value(made, value.tag, label.c_str());
        } else if (set.type == READSTAT_TYPE_STRING) {
          readstat_label_string_value(made, value.text.c_str(), label.c_str());
        } else {
          readstat_label_double_value(made, value.number, label.c_str());
        }
      }
    }
  }

  /// The width as it was declared, unless the text has grown in UTF-8.
  [[nodiscard]] std::size_t width_of(const StatColumn& column) const {
    if (!column.holds_text()) return sizeof(double);
    std::size_t width = column.storage_width;
    // ReadStat adds a byte to Stata's widths, and rounds SPSS's up; the format "A20" has the
    // latter.
    if (extension_ == ".dta" && width > 0) --width;
    if (extension_.ends_with("sav") && column.format.starts_with('A'))
      width = std::strtoul(column.format.c_str() + 1, nullptr, 10);
    for (const std::string& text : column.texts) width = std::max(width, text.size());
    return std::max<std::size_t>(width, 1);
  }

  void add_variable(const StatColumn& column) {
    const std::size_t width = width_of(column);
    readstat_type_t type = column.holds_text() ? READSTAT_TYPE_STRING : column.type;
    if (extension_ == ".dta" && column.holds_text() &&
        (width > kLongestFixedText || column.storage_width == 0)) {
      type = READSTAT_TYPE_STRING_REF;
      // These go into the file's head, so they are all declared before the first row.
      for (const std::string& text : column.texts) {
        if (!long_texts_.contains(text))
          long_texts_[text] = readstat_add_string_ref(writer(), text.c_str());
      }
    }
    readstat_variable_t* made = readstat_add_variable(writer(), column.name.c_str(), type, width);
    readstat_variable_set_label(made, column.label.c_str());
    readstat_variable_set_format(made, column.format.c_str());
    readstat_variable_set_measure(made, column.measure);
    readstat_variable_set_alignment(made, column.alignment);
    readstat_variable_set_display_width(made, column.display_width);
    if (const auto set = label_sets_.find(column.label_set); set != label_sets_.end())
      readstat_variable_set_label_set(made, set->second);
    for (const auto& [least, most] : column.missing) {
      require(column.holds_text()
                  ? readstat_variable_add_missing_string_value(made, least.text.c_str())
                  : readstat_variable_add_missing_double_range(made, least.number, most.number));
    }
    if (column.name == table_.weight) require(readstat_writer_set_fweight_variable(writer(), made));
    variables_.push_back(made);
  }

  readstat_error_t insert(const readstat_variable_t* variable, const StatValue& value) {
    const readstat_type_t type = readstat_variable_get_type(variable);
    if (type == READSTAT_TYPE_STRING_REF)
      return readstat_insert_string_ref(writer(), variable, long_texts_.at(value.text));
    if (type == READSTAT_TYPE_STRING)
      return readstat_insert_string_value(writer(), variable, value.text.c_str());
    if (value.tag != 0) return readstat_insert_tagged_missing_value(writer(), variable, value.tag);
    if (std::isnan(value.number)) return readstat_insert_missing_value(writer(), variable);
    switch (type) {
      case READSTAT_TYPE_INT8:
        return readstat_insert_int8_value(writer(), variable,
                                          static_cast<std::int8_t>(value.number));
      case READSTAT_TYPE_INT16:
        return readstat_insert_int16_value(writer(), variable,
                                           static_cast<std::int16_t>(value.number));
      case READSTAT_TYPE_INT32:
        return readstat_insert_int32_value(writer(), variable,
                                           static_cast<std::int32_t>(value.number));
      case READSTAT_TYPE_FLOAT:
        return readstat_insert_float_value(writer(), variable, static_cast<float>(value.number));
      default:
        return readstat_insert_double_value(writer(), variable, value.number);
    }
  }

  const StatTable& table_;
  const std::string& extension_;
  Sink* sink_;
  std::unique_ptr<readstat_writer_t, decltype(&readstat_writer_free)> writer_{
      readstat_writer_init(), &readstat_writer_free};
  std::vector<readstat_variable_t*> variables_;
  std::map<std::string, readstat_label_set_t*> label_sets_;
  std::map<std::string, readstat_string_ref_t*> long_texts_;
  std::exception_ptr failure_;
};

}  // namespace

void write_stat_table(const StatTable& table, const std::string& extension, Sink* sink) {
  if (extension == ".sas7bdat")
    throw InputError("SAS opens no .sas7bdat file that another program wrote; write CSV or .xlsx");
  StatWriter(table, extension, sink).write();
}

}  // namespace tenfill::io
