// The only file that knows Arrow's library. It is a plug-in, so that other runs neither load 50 MB
// nor need them installed.
#include "io/typed/arrow_plugin.hpp"

#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;

void require(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T value_of(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

/// Rounded, and within the type's range, where the type is of integers.
double storable(double number, const arrow::DataType& type) {
  if (!arrow::is_integer(type.id())) return number;
  const bool sign = arrow::is_signed_integer(type.id());
  const double past = std::ldexp(1, type.bit_width() - (sign ? 1 : 0));
  return std::clamp(std::round(number), sign ? -past : 0, std::floor(std::nextafter(past, 0)));
}

ArrayPointer new_values(const table::ColumnChanges& changes,
                        const std::shared_ptr<arrow::DataType>& type) {
  ArrayPointer values;
  if (type->id() == arrow::Type::DURATION) {
    // The frame has these in seconds, and no cast leads from a float to a duration.
    const int unit = static_cast<const arrow::DurationType&>(*type).unit();
    table::ColumnChanges counts{.numbers = changes.numbers};
    for (double& number : counts.numbers) number *= std::pow(1000, unit);
    values = new_values(counts, arrow::int64());
  } else if (!changes.numbers.empty()) {
    arrow::DoubleBuilder numbers;
    for (const double number : changes.numbers)
      require(std::isnan(number) ? numbers.AppendNull() : numbers.Append(storable(number, *type)));
    values = value_of(numbers.Finish());
  } else if (!changes.times.empty()) {
    arrow::TimestampBuilder times(arrow::timestamp(arrow::TimeUnit::MICRO),
                                  arrow::default_memory_pool());
    for (const table::Moment& time : changes.times) require(times.Append(time.utc()));
    values = value_of(times.Finish());
  } else {
    arrow::StringBuilder texts;
    require(texts.AppendValues(changes.texts));
    values = value_of(texts.Finish());
  }
  return value_of(arrow::compute::Cast(*values, type, arrow::compute::CastOptions::Unsafe()));
}

/// One gather from the old values and the new, which keeps any type as it is.
ArrayPointer changed_column(const ArrayPointer& column, const std::vector<std::size_t>& sources,
                            const table::ColumnChanges& changes) {
  if (sources.empty() && changes.rows.empty() && changes.copies.empty()) return column;
  const auto length = static_cast<std::size_t>(column->length());
  std::vector<std::size_t> from = sources;
  if (from.empty()) {
    from.resize(length);
    std::iota(from.begin(), from.end(), 0);
  }
  for (std::size_t k = 0; k < changes.copies.size(); ++k) from[changes.copies[k]] = changes.like[k];
  for (std::size_t k = 0; k < changes.rows.size(); ++k) from[changes.rows[k]] = length + k;
  arrow::UInt64Builder indices;
  for (const std::size_t row : from)
    require(row == table::kNoRow ? indices.AppendNull() : indices.Append(row));
  const ArrayPointer all =
      changes.rows.empty()
          ? column
          : value_of(arrow::Concatenate({column, new_values(changes, column->type())}));
  auto taken = arrow::compute::Take(*all, *value_of(indices.Finish()));
  if (!taken.status().IsNotImplemented()) return value_of(std::move(taken));
  // Take lacks the views in which polars keeps text.
  const auto builder = value_of(arrow::MakeBuilder(all->type()));
  const arrow::ArraySpan cells(*all->data());
  for (const std::size_t row : from) {
    require(row == table::kNoRow
                ? builder->AppendNull()
                : builder->AppendArraySlice(cells, static_cast<std::int64_t>(row), 1));
  }
  return value_of(builder->Finish());
}

class ArrowFile final : public TypedFile {
 public:
  ArrowFile(const Bytes& file, const ArrowHost& host) : file_(file), host_(host) {
    const auto source =
        std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(file.view));
    parquet_ = !file.view.starts_with("ARROW1");
    const auto whole = parquet_ ? read_parquet(source) : read_feather(source);
    require(whole->ValidateFull());
    batch_ = value_of(whole->CombineChunksToBatch());
  }

  [[nodiscard]] table::Frame frame() const override {
    const auto release = [](auto* exported) { exported->release(exported); };
    ArrowArray array{};
    ArrowSchema schema{};
    require(arrow::ExportRecordBatch(*batch_, &array, &schema));
    const std::unique_ptr<ArrowArray, decltype(release)> array_owner(&array);
    const std::unique_ptr<ArrowSchema, decltype(release)> schema_owner(&schema);
    table::Frame frame = host_.frame_of_arrow(schema, {&array, 1});
    // pandas stores a DataFrame's index among the columns.
    const auto& metadata = batch_->schema()->metadata();
    const auto pandas =
        nlohmann::json::parse(metadata ? metadata->Get("pandas").ValueOr("") : "", nullptr, false);
    if (!pandas.contains("index_columns")) return frame;
    for (const auto& name : pandas["index_columns"]) {
      for (table::FrameColumn& column : frame.columns) column.index |= name == column.name;
    }
    return frame;
  }

  [[nodiscard]] std::string describe() const override {
    return parquet_ ? "a Parquet table" : "a Feather table";
  }

  [[nodiscard]] std::unique_ptr<TypedFile> changed(const table::Changes& changes) const override {
    auto result = std::make_unique<ArrowFile>(*this);
    arrow::ArrayVector columns;
    arrow::FieldVector fields;
    for (int k = 0; k < batch_->num_columns(); ++k) {
      columns.push_back(changed_column(batch_->column(k), changes.sources, changes.columns[k]));
      // An added row may lack a value that every other has.
      const auto& field = batch_->schema()->field(k);
      fields.push_back(field->WithNullable(field->nullable() || columns.back()->null_count() > 0));
    }
    result->batch_ = arrow::RecordBatch::Make(arrow::schema(fields, batch_->schema()->metadata()),
                                              columns.front()->length(), columns);
    return result;
  }

  void save(const Path& path, const std::string& extension) const override {
    const auto whole = value_of(arrow::Table::FromRecordBatches({batch_}));
    const auto sink = value_of(arrow::io::FileOutputStream::Open(path));
    if (extension == ".parquet" || extension == ".pq") {
      require(parquet::arrow::WriteTable(
          *whole, arrow::default_memory_pool(), sink, group_rows_,
          parquet::WriterProperties::Builder().compression(parquet_codec_)->build(),
          parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    } else {
      auto options = arrow::ipc::IpcWriteOptions::Defaults();
      options.use_threads = false;
      if (packed_)
        options.codec = value_of(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
      const auto writer = value_of(arrow::ipc::MakeFileWriter(sink, whole->schema(), options));
      require(writer->WriteTable(*whole, group_rows_));
      require(writer->Close());
    }
    require(sink->Close());
  }

  void spell(std::size_t row, std::size_t column, bool fill, table::RowSink& sink) const override {
    auto cell = value_of(
        batch_->column(static_cast<int>(column))->GetScalar(static_cast<std::int64_t>(row)));
    if (cell->is_valid && cell->type->id() == arrow::Type::DICTIONARY)
      cell = value_of(static_cast<const arrow::DictionaryScalar&>(*cell).GetEncodedValue());
    const std::string text = cell->is_valid ? cell->ToString() : "";
    const bool number = arrow::is_numeric(cell->type->id()) || arrow::is_decimal(cell->type->id());
    if (number && (text.empty() || text == "nan")) return sink.text("");
    number && !text.ends_with("inf") ? sink.number(text, fill) : sink.text(text);
  }

 private:
  using Source = std::shared_ptr<arrow::io::RandomAccessFile>;

  void require_cells(std::int64_t rows, int columns) const {
    constexpr double kBytesPerCell = 24;
    host_.require_memory(kBytesPerCell * static_cast<double>(rows) * columns, "the table");
  }

  std::shared_ptr<arrow::Table> read_parquet(const Source& source) {
    parquet::ArrowReaderProperties on_this_thread(false);
    on_this_thread.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(source));
    const auto about = builder.raw_reader()->metadata();
    require_cells(about->num_rows(), about->num_columns());
    if (about->num_row_groups() > 0 && about->num_columns() > 0) {
      parquet_codec_ = about->RowGroup(0)->ColumnChunk(0)->compression();
      if (about->num_row_groups() > 1)
        group_rows_ = std::max<std::int64_t>(about->RowGroup(0)->num_rows(), 1);
    }
    return value_of(value_of(builder.properties(on_this_thread)->Build())->ReadTable());
  }

  std::shared_ptr<arrow::Table> read_feather(const Source& source) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    const auto reader = value_of(arrow::ipc::RecordBatchFileReader::Open(source, options));
    require_cells(value_of(reader->CountRows()), reader->schema()->num_fields());
    auto whole = value_of(reader->ToTable());
    packed_ = arrow::util::TotalBufferSize(*whole) > std::ssize(file_.view);
    return whole;
  }

  /// Uncompressed columns point into it.
  Bytes file_;
  ArrowHost host_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  bool parquet_ = true;
  bool packed_ = true;
  arrow::Compression::type parquet_codec_ = arrow::Compression::SNAPPY;
  std::int64_t group_rows_ = parquet::DEFAULT_MAX_ROW_GROUP_LENGTH;
};

}  // namespace
}  // namespace tenfill::io

tenfill::io::TypedFile* tenfill_open_arrow(const tenfill::io::Bytes& file,
                                           const tenfill::io::ArrowHost& host) {
  const auto refuse = [](const std::exception& error) {
    return tenfill::InputError(std::string("it cannot be read as Parquet or Feather 2: ") +
                               error.what());
  };
  try {
    return new tenfill::io::ArrowFile(file, host);
  } catch (const parquet::ParquetException& error) {
    throw refuse(error);
  } catch (const std::runtime_error& error) {
    throw refuse(error);
  }
}
