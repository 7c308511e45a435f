#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/scan/git/layout.h"

namespace sbxc {

// Reads commits and trees, loose or packed. It does not follow alternates. Names of objects are raw bytes.
class GitObjects {
public:
    GitObjects(CachedFileSystem& host, const Repository& repository);

    // The object at a '/'-separated path in the commit that a reference such as HEAD names.
    // Empty if there is none, and nothing if that cannot be told.
    std::optional<std::string> find(const std::string& ref, std::string_view path);
    // Those of the blobs that this commit has under any name, as far as its trees can be read.
    std::set<std::string> find_anywhere(const std::string& ref, const std::set<std::string>& blobs);
    [[nodiscard]] Path loose_file(const std::string& name) const;
    bool is_packed(const std::string& name);

private:
    std::optional<std::string> tree_of(const std::string& ref);
    const std::vector<Path>& packs();
    const std::optional<std::string>& read(const std::string& name);
    std::optional<std::string> read_loose(const std::string& name);
    std::optional<std::uint64_t> offset_in_pack(const Path& pack, std::string_view name);
    std::optional<std::string> read_packed(const Path& pack, std::uint64_t offset, int depth);

    CachedFileSystem& host_;
    Repository repository_;
    std::size_t hash_bytes_;
    std::optional<std::vector<Path>> packs_;
    std::map<std::string, std::string> commits_;  // in hex, by reference
    std::map<std::string, std::optional<std::string>> objects_;
    std::size_t budget_;  // of inflated bytes, since the workspace chooses the objects
};

}  // namespace sbxc
