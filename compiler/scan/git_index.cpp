#include "compiler/scan/git_index.h"

#include <algorithm>
#include <cstdint>

#include "compiler/base/text.h"

namespace sbxc {
namespace {

// Once it has run out it stays failed, and gives zeros and empty texts.
class IndexBytes {
public:
    explicit IndexBytes(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] std::size_t left() const { return rest_.size(); }

    std::string_view take(std::size_t count) {
        failed_ = failed_ || count > rest_.size();
        if (failed_) return {};
        const auto taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::uint32_t number(std::size_t bytes) {
        std::uint32_t value = 0;
        for (const char byte : take(bytes)) value = (value << 8U) | static_cast<unsigned char>(byte);
        return value;
    }

    // Git's "offset" encoding, in which each further byte also adds one.
    std::uint64_t varying_number() {
        std::uint32_t byte = number(1);
        std::uint64_t value = byte & 0x7fU;
        while ((byte & 0x80U) != 0 && value <= UINT32_MAX) {
            byte = number(1);
            value = ((value + 1) << 7U) | (byte & 0x7fU);
        }
        return value;
    }

    std::string_view until_nul() {
        const auto text = take(rest_.find('\0'));
        take(1);
        return text;
    }

private:
    std::string_view rest_;
    bool failed_ = false;
};

std::optional<IndexEntry> read_index_entry(IndexBytes& bytes, std::uint32_t version, std::size_t hash_bytes,
                                           std::string_view previous) {
    constexpr std::uint32_t extended = 0x4000;
    constexpr std::uint32_t stage = 0x3000;
    constexpr std::uint32_t intent_to_add = 0x2000;
    const std::size_t start = bytes.left();
    bytes.take(24);  // times, device and inode
    const bool regular = (bytes.number(4) & 0170000U) == 0100000U;
    bytes.take(12);  // owner, group and size
    const auto object = bytes.take(hash_bytes);
    const auto flags = bytes.number(2);
    const auto more_flags = (flags & extended) != 0 ? bytes.number(2) : 0;

    IndexEntry entry;
    if (regular && (flags & stage) == 0 && (more_flags & intent_to_add) == 0) entry.object = object;
    if (version == 4) {
        const auto dropped = bytes.varying_number();
        if (dropped > previous.size()) return std::nullopt;
        entry.name = previous.substr(0, previous.size() - dropped);
    }
    entry.name += bytes.until_nul();
    if (version != 4) bytes.take((8 - (start - bytes.left()) % 8) % 8);
    if (bytes.failed()) return std::nullopt;
    return entry;
}

// Git never writes any other, and a name from here is joined to the work tree's path.
bool stays_in_work_tree(std::string_view name) {
    if (name.empty() || name.front() == '/' || contains(name, "//")) return false;
    if (!name.starts_with('.') && !contains(name, "/.")) return true;
    return std::ranges::none_of(split(name, '/'), [](auto part) { return part == "." || part == ".."; });
}

}  // namespace

std::optional<GitIndex> GitIndex::parse(std::string_view bytes, std::size_t hash_bytes) {
    IndexBytes reader(bytes);
    if (reader.take(4) != "DIRC") return std::nullopt;
    const auto version = reader.number(4);
    if (version < 2 || version > 4) return std::nullopt;

    GitIndex index;
    std::string previous;
    std::size_t name_budget = 16 * bytes.size();  // version 4 can spell long names in a few bytes each
    for (auto count = reader.number(4); count > 0; --count) {
        auto entry = read_index_entry(reader, version, hash_bytes, previous);
        if (!entry || entry->name.size() > name_budget) return std::nullopt;
        name_budget -= entry->name.size();
        previous = entry->name;
        if (stays_in_work_tree(entry->name)) index.entries_.push_back(*std::move(entry));
    }
    while (!reader.failed() && reader.left() > hash_bytes) {
        const auto signature = reader.take(4);
        const auto data = reader.take(reader.number(4));
        if (signature == "link") index.shared_index_ = to_hex(data.substr(0, hash_bytes));
    }
    if (reader.failed() || reader.left() != hash_bytes) return std::nullopt;
    index.sort();
    return index;
}

void GitIndex::sort() {
    if (!std::ranges::is_sorted(entries_, {}, &IndexEntry::name))
        std::ranges::stable_sort(entries_, {}, &IndexEntry::name);
}

void GitIndex::add_shared(const GitIndex& shared) {
    for (const auto& entry : shared.entries_) entries_.push_back({entry.name, {}});
    sort();
}

const IndexEntry* GitIndex::find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(entries_, name, std::less<>(), &IndexEntry::name);
    return found != entries_.end() && found->name == name ? &*found : nullptr;
}

std::span<const IndexEntry> GitIndex::at_or_below(const std::string& name) const {
    if (const IndexEntry* entry = find(name)) return {entry, 1};
    // '0' is the byte after '/'.
    return {std::ranges::lower_bound(entries_, name + '/', {}, &IndexEntry::name),
            std::ranges::lower_bound(entries_, name + '0', {}, &IndexEntry::name)};
}

}  // namespace sbxc
