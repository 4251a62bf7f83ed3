#include "io/table/sheet/text_sheet.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "io/format.hpp"
#include "io/sink.hpp"
#include "io/table/sheet/layout.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

constexpr std::string_view kByteOrderMark = "\uFEFF";

class Recoder {
 public:
  Recoder(const std::string& from, const std::string& to)
      : handle_(iconv_open(to.c_str(), from.c_str())), name_(from == "UTF-8" ? to : from) {
    if (handle_ == reinterpret_cast<iconv_t>(-1)) {
      throw InputError(fmt::format("--encoding {} is unknown; `iconv -l` lists the names", name_));
    }
  }
  ~Recoder() { iconv_close(handle_); }
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;

  [[nodiscard]] std::string operator()(std::string_view text) const {
    std::string result;
    char* from = const_cast<char*>(text.data());
    for (std::size_t left = text.size(); left > 0;) {
      char chunk[1 << 14];
      char* to = chunk;
      std::size_t room = sizeof chunk;
      const bool failed = iconv(handle_, &from, &left, &to, &room) == SIZE_MAX && errno != E2BIG;
      result.append(chunk, to);
      if (failed) {
        throw InputError(fmt::format("line {}: this is not {} text; check --encoding",
                                     std::ranges::count(result, '\n') + 1, name_));
      }
    }
    return result;
  }

 private:
  iconv_t handle_;
  std::string name_;
};

/// Copies the file's bytes, and changes only the edited fields.
class TextEditor final : public Editor {
 public:
  TextEditor(const Sheet& sheet, const std::string& encoding, const io::Path& path)
      : sheet_(sheet), sink_(path) {
    if (!encoding.empty()) recoder_.emplace("UTF-8", encoding);
  }

  void change(const Row& row, std::span<const Edit> edits) override {
    for (const Edit& edit : edits) {
      if (edit.column < row.fields.size()) {
        const std::string_view field = row.fields[edit.column];
        copy_to(offset_of(field));
        put(dressed(edit, field));
        done_ += field.size();
      } else {
        copy_to(offset_of(row.fields.back()) + row.fields.back().size());
        put(gap_before(row, row.fields.size() - 1) + dressed(edit, row.fields.back().substr(0, 0)));
      }
    }
  }

  void add(const Row& above, std::span<const Edit> edits) override {
    copy_to(above.end);
    put(std::string(line_end(above)) + line_like(above, edits));
  }

  void add_above(const Row& below, std::span<const Edit> edits) override {
    copy_to(below.begin);
    put(line_like(below, edits).append(line_end(below)));
  }

  void finish() override {
    copy_to(sheet_.text.size());
    sink_.close();
  }

 private:
  [[nodiscard]] std::string line_like(const Row& model, std::span<const Edit> edits) const {
    std::string line;
    auto edit = edits.begin();
    for (std::size_t column = 0; column < model.fields.size(); ++column) {
      if (column > 0) line += gap_before(model, column);
      const bool edited = edit != edits.end() && edit->column == column;
      line += dressed(edited ? *edit++ : Edit{}, model.fields[column]);
    }
    return line;
  }

  [[nodiscard]] std::size_t offset_of(std::string_view field) const {
    return field.data() - sheet_.text.data();
  }

  [[nodiscard]] std::string gap_before(const Row& row, std::size_t column) const {
    if (column == 0) return separator_text(sheet_.separator);
    return {row.fields[column - 1].data() + row.fields[column - 1].size(),
            row.fields[column].data()};
  }

  [[nodiscard]] std::string_view line_end(const Row& row) const {
    const std::string_view text = sheet_.text;
    if (row.end < text.size()) return text.substr(row.end, sheet_.line_from(row.end + 1) - row.end);
    return text.substr(0, row.begin).ends_with("\r\n") ? "\r\n" : "\n";
  }

  /// The new text, with the padding and the quotes of the field that it is modelled on.
  [[nodiscard]] std::string dressed(const Edit& edit, std::string_view model) const {
    if (edit.text.empty() && sheet_.separator == kBlanks) return "NaN";
    const std::size_t padding = std::min(model.find_first_not_of(' '), model.size());
    const bool quoted = edit.quoted || needs_quotes(edit.text, sheet_.separator) ||
                        (!edit.fill && model.substr(padding).starts_with('"'));
    return std::string(model.substr(0, padding)) + (quoted ? in_quotes(edit.text) : edit.text);
  }

  void put(std::string_view text) { recoder_ ? sink_.write((*recoder_)(text)) : sink_.write(text); }

  void copy_to(std::size_t offset) {
    constexpr std::size_t kAtOnce = std::size_t{4} << 20;
    while (done_ < offset) {
      const bool far = offset - done_ > kAtOnce;
      const std::size_t stop = far ? std::min(offset, sheet_.line_from(done_ + kAtOnce)) : offset;
      put(sheet_.text.substr(done_, stop - done_));
      if (far) sheet_.release(done_, stop);
      done_ = stop;
    }
  }

  const Sheet& sheet_;
  io::Sink sink_;
  std::optional<Recoder> recoder_;
  std::size_t done_ = 0;
};

class TextSheet final : public Sheet {
 public:
  TextSheet(io::Bytes bytes, std::string extension, std::string encoding)
      : bytes_(std::move(bytes)), extension_(std::move(extension)), encoding_(std::move(encoding)) {
    if (!encoding_.empty()) {
      io::require_unpackable(2.0 * static_cast<double>(bytes_.view.size()));
      bytes_ = io::Bytes::own(Recoder(encoding_, "UTF-8")(bytes_.view));
    }
    text = bytes_.view;
    start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  }

  void release(std::size_t from, std::size_t to) const override {
    bytes_.part(from, to - from).release();
  }

  [[nodiscard]] std::unique_ptr<Editor> edit(const io::Path& path) const override {
    const std::string wanted = io::extension_of(path);
    const bool like_csv = separator == ',' || separator == ';' || separator == kOneColumn;
    const bool other = wanted == ".xlsx" || (wanted == ".tsv" && separator != '\t') ||
                       (wanted == ".csv" && !like_csv && !extension_.empty());
    if (other && wanted != extension_) return nullptr;
    return std::make_unique<TextEditor>(*this, encoding_, path);
  }

 private:
  io::Bytes bytes_;
  std::string extension_;
  std::string encoding_;
};

}  // namespace

std::shared_ptr<Sheet> text_sheet(io::Bytes bytes, std::string extension,
                                  const std::string& encoding) {
  constexpr std::size_t kCheckedFirst = 4096;
  const bool utf8 = is_among(encoding, "utf-8|utf8|utf-8-sig");
  auto sheet =
      std::make_shared<TextSheet>(std::move(bytes), std::move(extension), utf8 ? "" : encoding);
  const std::string_view first = sheet->text.substr(0, kCheckedFirst);
  const bool binary = first.starts_with("PK\x03\x04") || first.starts_with("\x93NUMPY") ||
                      4 * std::ranges::count(first, '\0') > std::ssize(first);
  if (binary) {
    throw InputError(
        "it is not UTF-8 text; check its extension, or name its encoding, as in "
        "--encoding utf-16");
  }
  const bool all = first.size() == sheet->text.size();
  sheet->require_utf8(0, all ? first.size() : first.find_last_of("\r\n") + 1);
  return sheet;
}

std::shared_ptr<Sheet> delimited_sheet(io::Bytes bytes, const std::string& extension,
                                       const ReadOptions& options) {
  auto sheet = text_sheet(std::move(bytes), extension, options.encoding);
  sheet->separator =
      find_separator(*sheet, MissingCodes(options.missing), extension == ".tsv" ? '\t' : ';');
  return sheet;
}

bool needs_quotes(std::string_view text, char separator) {
  return text.find_first_of("\"\r\n") != std::string_view::npos ||
         (separator != kOneColumn &&
          text.find(separator_text(separator)) != std::string_view::npos);
}

}  // namespace tenfill::table
