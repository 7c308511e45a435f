// Whatever a repository's references, packs and trees hold, a look-up ends, and gives a whole name or none.
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "compiler/base/text.h"
#include "compiler/scan/git/objects.h"
#include "compiler/scan/sensitive/staged_objects.h"

namespace {

constexpr std::string_view part_separator = "\f\f\f\f";
// The input's parts. The last two are loose objects, and are given without their compression.
constexpr auto git_file_names = sbxc::spellings(
    "HEAD", "packed-refs", "reftable/table", "objects/pack/a.idx", "objects/pack/a.pack",
    "objects/11/11111111111111111111111111111111111111", "objects/22/22222222222222222222222222222222222222");

struct ScratchRepository {
    std::filesystem::path top =
        std::filesystem::temp_directory_path() / ("sbxc-fuzz-" + std::to_string(::getpid()));

    ~ScratchRepository() {
        std::error_code ignored;
        std::filesystem::remove_all(top, ignored);
    }
    void write(std::string_view name, std::string_view bytes) const {
        std::filesystem::create_directories((top / name).parent_path());
        std::ofstream(top / name, std::ios::binary) << bytes;
    }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace sbxc;
    static const ScratchRepository scratch;
    const std::string text(data, data + size);
    std::string_view rest = text;
    for (const auto name : git_file_names) {
        const auto part = rest.substr(0, rest.find(part_separator));
        rest.remove_prefix(std::min(rest.size(), part.size() + part_separator.size()));
        scratch.write(name, name.ends_with("11") || name.ends_with("22") ? stored_zlib_stream(part)
                                                                         : std::string(part));
    }
    scratch.write("reftable/tables.list", "table\n");

    const auto disk = make_host_disk();
    const Variables environment;
    const SystemLayout layout;
    CachedFileSystem host(*disk, environment, layout);
    const Path top = Path::posix(scratch.top.string());
    GitObjects objects(host, {top, top});
    const std::string found = objects.find("HEAD", "d/file").value_or("");
    if (found.empty()) return 0;
    if (found.size() != 20) throw std::logic_error("a part of a name was found");
    objects.is_packed(found);
    objects.find_anywhere("HEAD", {found});
    return 0;
}
