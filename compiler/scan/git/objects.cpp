#include "compiler/scan/git/objects.h"

#include <algorithm>
#include <charconv>

#include "compiler/base/inflate.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/scan/git/bytes.h"
#include "compiler/scan/git/refs.h"

namespace sbxc {
namespace {

constexpr std::size_t max_object_bytes = 16 * limits::mebibyte;
constexpr int max_delta_depth = 250;

std::string from_hex(std::string_view hex) {
    std::string bytes;
    for (; hex.size() >= 2; hex.remove_prefix(2)) {
        unsigned char byte = 0;
        std::from_chars(&hex.front(), &hex[1] + 1, byte, 16);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

// Seven bits a byte, the lowest first, from this bit on.
std::uint64_t read_size(GitBytes& bytes, unsigned shift) {
    std::uint64_t size = 0;
    for (std::uint64_t byte = 0x80; (byte & 0x80U) != 0 && shift < 56; shift += 7) {
        byte = bytes.number(1);
        size |= (byte & 0x7fU) << shift;
    }
    return size;
}

std::optional<std::string> apply_delta(std::string_view base, GitBytes delta) {
    read_size(delta, 0);  // of the base
    const auto size = read_size(delta, 0);
    if (size > max_object_bytes) return std::nullopt;
    std::string result;
    while (delta.left() > 0 && !delta.failed() && result.size() <= size) {
        const auto command = delta.number(1);
        if ((command & 0x80U) == 0) {
            result += delta.take(command);
            continue;
        }
        std::uint64_t fields = 0;  // four bytes of offset, and three of length
        for (unsigned byte = 0; byte < 7; ++byte) {
            if ((command >> byte & 1U) != 0) fields |= std::uint64_t{delta.number(1)} << (8 * byte);
        }
        const auto length = fields >> 32U;
        result += base.substr(std::min<std::uint64_t>(fields & UINT32_MAX, base.size()),
                              length == 0 ? 0x10000 : length);
    }
    return result.size() == size ? std::optional(std::move(result)) : std::nullopt;
}

std::string find_in_tree(GitBytes tree, std::string_view name, std::size_t hash_bytes) {
    while (tree.left() > 0 && !tree.failed()) {
        const auto mode_and_name = tree.until_nul();
        const auto object = tree.take(hash_bytes);
        if (mode_and_name.substr(mode_and_name.find(' ') + 1) == name) return std::string(object);
    }
    return {};
}

}  // namespace

GitObjects::GitObjects(CachedFileSystem& host, const Repository& repository)
    : host_(host),
      repository_(repository),
      hash_bytes_(git_hash_bytes(host, repository)),
      budget_(8 * max_object_bytes) {}

std::optional<std::string> GitObjects::tree_of(const std::string& ref) {
    const auto [commit, is_new] = commits_.try_emplace(ref);
    if (is_new) commit->second = resolve_git_ref(host_, repository_, ref).object;
    if (commit->second.empty()) return std::string();
    const auto& text = read(from_hex(commit->second));
    if (!text || !text->starts_with("tree ")) return std::nullopt;
    return from_hex(std::string_view(*text).substr(5, 2 * hash_bytes_));
}

std::optional<std::string> GitObjects::find(const std::string& ref, std::string_view path) {
    auto top = tree_of(ref);
    if (!top || top->empty()) return top;
    std::string object = *std::move(top);
    for (const auto name : split(path, '/')) {
        const auto& tree = read(object);
        if (!tree) return std::nullopt;
        object = find_in_tree(GitBytes(*tree), name, hash_bytes_);
        if (object.empty()) break;
    }
    return object;
}

std::set<std::string> GitObjects::find_anywhere(const std::string& ref, const std::set<std::string>& blobs) {
    std::set<std::string> found;
    std::set<std::string> seen;
    for (std::vector<std::string> trees{tree_of(ref).value_or("")}; !trees.empty();) {
        const auto& tree = read(trees.back());
        trees.pop_back();
        if (!tree) continue;
        for (GitBytes entries(*tree); entries.left() > 0 && !entries.failed();) {
            const bool is_tree = entries.until_nul().starts_with("40000 ");
            const std::string object(entries.take(hash_bytes_));
            if (is_tree && seen.insert(object).second) trees.push_back(object);
            if (blobs.contains(object)) found.insert(object);
        }
    }
    return found;
}

Path GitObjects::loose_file(const std::string& name) const {
    return repository_.common_directory / "objects" / to_hex(name).insert(2, "/");
}

const std::vector<Path>& GitObjects::packs() {
    if (!packs_) packs_ = host_.expand(repository_.common_directory, "objects/pack/*.pack");
    return *packs_;
}

bool GitObjects::is_packed(const std::string& name) {
    return std::ranges::any_of(packs(),
                               [&](const Path& pack) { return offset_in_pack(pack, name).has_value(); });
}

const std::optional<std::string>& GitObjects::read(const std::string& name) {
    const auto [entry, is_new] = objects_.try_emplace(name);
    auto& object = entry->second;
    if (!is_new || name.size() != hash_bytes_) return object;
    object = read_loose(name);
    if (object) return object;
    for (const auto& pack : packs()) {
        if (const auto offset = offset_in_pack(pack, name)) return object = read_packed(pack, *offset, 0);
    }
    return object;
}

std::optional<std::string> GitObjects::read_loose(const std::string& name) {
    const auto bytes = host_.read_whole(loose_file(name), max_object_bytes);
    if (!bytes) return std::nullopt;
    const auto limit = std::min(budget_, max_object_bytes);
    const auto text = inflate_zlib(*bytes, limit);
    budget_ -= text ? text->size() : limit;
    if (!text) return std::nullopt;
    return text->substr(text->find('\0') + 1);
}

// By version 2 of its index: counts by first byte, and then names, checksums, offsets and long offsets.
std::optional<std::uint64_t> GitObjects::offset_in_pack(const Path& pack, std::string_view name) {
    constexpr std::size_t names_start = 8 + 256 * 4;
    const Path index = pack.parent() / std::string(pack.name()).replace(pack.name().size() - 4, 4, "idx");
    const auto number_at = [&](std::uint64_t at) -> std::uint64_t {
        return GitBytes(host_.disk().read_part(index, at, 4)).number(4);
    };
    const std::string head = host_.disk().read_part(index, 0, names_start);
    if (head.size() != names_start || !head.starts_with("\377tOc")) return std::nullopt;
    const auto count_below = [&head](std::size_t byte) -> std::uint64_t {
        return byte == 0 ? 0 : GitBytes(std::string_view(head).substr(4 + 4 * byte)).number(4);
    };
    const std::size_t byte = static_cast<unsigned char>(name.front());
    const auto first = count_below(byte);
    const auto length =
        std::min<std::uint64_t>((count_below(byte + 1) - first) * hash_bytes_, max_object_bytes);
    const auto at = host_.disk().read_part(index, names_start + first * hash_bytes_, length).find(name);
    if (at == std::string::npos || at % hash_bytes_ != 0) return std::nullopt;

    const auto offsets = names_start + count_below(256) * (hash_bytes_ + 4);
    const auto offset = number_at(offsets + 4 * (first + at / hash_bytes_));
    if (offset <= INT32_MAX) return offset;
    const auto long_offset = offsets + 4 * count_below(256) + 8 * (offset & INT32_MAX);
    return number_at(long_offset) << 32U | number_at(long_offset + 4);
}

std::optional<std::string> GitObjects::read_packed(const Path& pack, std::uint64_t offset, int depth) {
    constexpr unsigned delta_by_offset = 6;
    constexpr unsigned delta_by_name = 7;
    const std::string head = host_.disk().read_part(pack, offset, 64);
    GitBytes bytes(head);
    const auto first = bytes.number(1);
    const auto type = first >> 4U & 7U;
    const auto size = (first & 15U) | ((first & 0x80U) != 0 ? read_size(bytes, 4) : 0);
    std::optional<std::uint64_t> base_offset;
    if (type == delta_by_offset) base_offset = offset - bytes.varying_number();
    const auto base_name = bytes.take(type == delta_by_name ? hash_bytes_ : 0);
    if (bytes.failed() || size > std::min(budget_, max_object_bytes) || depth > max_delta_depth)
        return std::nullopt;
    budget_ -= size;
    const auto start = offset + head.size() - bytes.left();
    auto data = inflate_zlib(host_.disk().read_part(pack, start, size + size / 8 + 128), size);
    if (!data || type < delta_by_offset) return data;

    if (type == delta_by_name) base_offset = offset_in_pack(pack, base_name);
    const auto base = base_offset ? read_packed(pack, *base_offset, depth + 1) : std::nullopt;
    if (!base || base->size() > budget_) return std::nullopt;
    budget_ -= base->size();
    return apply_delta(*base, GitBytes(*data));
}

}  // namespace sbxc
