#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/scan/fs/string_arena.h"

namespace sbxc {

struct IndexEntry {
    std::string_view name;    // '/'-separated, from the work tree
    std::string_view object;  // the raw name of a regular file's blob; empty in any other case, and in doubt
};

// Versions 2 to 4 of git's index file. Pure.
class GitIndex {
public:
    // `hash_bytes` is 20 for SHA-1 and 32 for SHA-256. Nothing if the bytes are not a whole index.
    static std::optional<GitIndex> parse(std::string bytes, std::size_t hash_bytes);

    // In a split index, the hex name of the file that holds the other entries.
    [[nodiscard]] const std::string& shared_index() const { return shared_index_; }
    // Takes their names only, since this index may have replaced or deleted any of them.
    void add_shared(GitIndex shared);

    [[nodiscard]] std::span<const IndexEntry> entries() const { return entries_; }
    [[nodiscard]] const IndexEntry* find(std::string_view name) const;
    // The entry of that name, or those in the directory of that name. Names may be any bytes at all.
    [[nodiscard]] std::span<const IndexEntry> at_or_below(const std::string& name) const;

private:
    void sort();

    StringArena store_;
    std::vector<IndexEntry> entries_;
    std::string shared_index_;
};

}  // namespace sbxc
