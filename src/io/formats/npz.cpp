#include "io/array/choose.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/npy.hpp"
#include "io/zip.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr std::string_view kMemberSuffix = ".npy";

std::string member_of(const std::string& name) { return name + std::string(kMemberSuffix); }

class NpzDataset final : public ArrayDataset {
 public:
  NpzDataset(ArrayContent content, const ReadOptions& options, ZipArchive archive)
      : ArrayDataset(std::move(content), options), archive_(std::move(archive)) {}

  void write(const Values& grid, const Path& path) const override {
    std::vector<std::string> members;
    members.reserve(targets().size());
    std::vector<ZipEntry> entries;
    for (const std::size_t at : targets()) {
      const Layer& layer = layers()[at];
      std::string& member = members.emplace_back(npy_header(layer.array));
      member.reserve(member.size() + layer.array.size());
      put_filled(
          grid, [&](std::string_view piece) { member += piece; }, at);
      entries.push_back({member_of(layer.variable.name), member});
    }
    archive_.write(path, entries);
  }

 private:
  ZipArchive archive_;
};

std::unique_ptr<Dataset> read_npz(const Path& path, const ReadOptions& options) {
  constexpr std::size_t kLongestHeader = 1 << 17;
  ZipArchive archive(read_file(path));
  if (archive.has("format.npy") && archive.has("shape.npy") && options.variable.empty()) {
    throw InputError("it holds a SciPy sparse matrix; save that as .mtx, with scipy.io.mmwrite");
  }
  std::vector<Offer> offers;
  for (const std::string& member : archive.names()) {
    if (!member.ends_with(kMemberSuffix)) continue;
    offers.push_back({member.substr(0, member.size() - kMemberSuffix.size()),
                      parse_npy_header(archive.read(member, kLongestHeader).view).array});
  }
  ArrayContent content{.kind = "NumPy archive"};
  choose_arrays(offers, options, content);
  for (Layer& layer : content.layers) {
    layer.array = parse_npy(archive.read(member_of(layer.variable.name)));
  }
  return std::make_unique<NpzDataset>(std::move(content), options, std::move(archive));
}

void write_npz(const Export& what, const Path& path) {
  const StoredArray array = exported_array(what);
  const std::string member = npy_header(array).append(array.bytes.view);
  write_zip(path, {{member_of(plain_name(what.name)), member}}, what.flags);
}

}  // namespace

void define_npz(Format& format) {
  format.read = read_npz;
  format.write = write_npz;
}

}  // namespace tenfill::io
