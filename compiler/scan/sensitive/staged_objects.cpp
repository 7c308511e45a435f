#include "compiler/scan/sensitive/staged_objects.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/scan/sensitive/content.h"

namespace sbxc {
namespace {

std::string adler_checksum(std::string_view data) {
    constexpr unsigned modulus = 65521;
    unsigned low = 1;
    unsigned high = 0;
    for (const char byte : data) {
        low = (low + static_cast<unsigned char>(byte)) % modulus;
        high = (high + low) % modulus;
    }
    return {static_cast<char>(high >> 8U), static_cast<char>(high), static_cast<char>(low >> 8U),
            static_cast<char>(low)};
}

}  // namespace

std::string stored_zlib_stream(std::string_view data) {
    std::string stream = "\x78\x01\x01";
    for (const std::size_t length : {data.size(), ~data.size()})
        stream += {static_cast<char>(length), static_cast<char>(length >> 8U)};
    return stream.append(data) + adler_checksum(data);
}

bool is_harmless_staged_file(CachedFileSystem& host, const Path& file, const Secret& found) {
    const auto content = host.read_whole(file, content_bytes);
    if (!content) return false;
    if (trim(*content).empty()) return true;
    constexpr std::array private_key{SecretSignature::private_key};
    if (found.rule == "ssh") return file.name().ends_with(".pub") && !shows_any(private_key, *content);
    // Projects keep settings under these names too. In a file of another rule, any word may be a password.
    const bool may_be_settings =
        found.rule == "dotenv" || (found.rule == "cloud" && found.kind == FileKind::directory);
    return may_be_settings && is_plainly_harmless(*content);
}

std::map<Path, Path> hideable_objects(const std::vector<Repositories::Tracked>& staged,
                                      Repositories& repositories) {
    std::set<Path> secret_files;
    std::map<Path, std::map<Path, std::pair<std::string, Path>>> by_work_tree;
    for (const auto& file : staged) {
        secret_files.insert(file.path);
        const auto* owner = repositories.owner_of(file.path);
        // A repository in a build tree stays writable, so that it can be removed.
        if (owner->second.ignored) continue;
        if (const auto loose = repositories.only_loose(file))
            by_work_tree[owner->first].emplace(file.path, std::pair(file.object, *loose));
    }
    std::map<Path, Path> objects;
    for (const auto& [work_tree, files] : by_work_tree) {
        std::set<std::string> names;
        for (const auto& [file, object] : files) names.insert(object.first);
        // As after `cp .env.example .env` or `git mv`. A mask would change what git shows of the other file.
        const auto shared = repositories.used_elsewhere(work_tree, names, secret_files);
        for (const auto& [file, object] : files) {
            if (!shared.contains(object.first)) objects.emplace(file, object.second);
        }
    }
    return objects;
}

bool is_loose_object(const Path& file, const SensitivePaths& sensitive) {
    return file.parent().name().size() == 2 &&
           std::ranges::any_of(sensitive.repositories, [&file](const auto& entry) {
               return entry.second.common_directory / "objects" == file.parent().parent();
           });
}

// `git gc` checks no object against its name, and would put a whole stand-in into a pack for good. So where
// git can write, the object breaks off early, and claims a size at which `git status` reads nothing but the
// header.
std::string loose_object_stand_in(bool git_can_write) {
    constexpr std::size_t above_big_file_threshold = 1'000'000'000;
    const std::string text = "# sbxc hides this staged file from the sandbox, since it may hold secrets.\n";
    const std::string object =
        formatted("blob {}", git_can_write ? above_big_file_threshold : text.size()) + '\0' + text;
    constexpr std::size_t checksum_bytes = 4;
    const std::string stream = stored_zlib_stream(object);
    return git_can_write ? stream.substr(0, stream.size() - checksum_bytes) : stream;
}

}  // namespace sbxc
