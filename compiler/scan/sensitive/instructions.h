#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/base/limits.h"
#include "compiler/model/sandbox.h"
#include "compiler/scan/fs/cached_file_system.h"

// An agent's host gives the model its instruction files, such as AGENTS.md, and the files that these import
// with an @. The host runs outside the sandbox, and follows links.
namespace sbxc {

inline constexpr std::size_t max_instruction_bytes = 4 * limits::mebibyte;

// Where hosts look for instructions in this directory. Each place is a file, or a directory of .md files.
std::vector<Path> instruction_places(const Path& directory);
// Adds the places that an entry of the directory is, or leads to as a link. It goes by names alone.
void add_instruction_places(const Path& directory, const DirectoryEntry& entry, std::vector<Path>& places);
// The directory that the instructions at this place are for.
Path instructed_directory(const Path& place);

// All that some host may take for the path of an import, where Markdown may stand around it. Nothing if there
// are more than 10,000. Pure.
std::optional<std::set<std::string>> imports_in(std::string_view text, bool is_markdown = true);

// Whether the host would get something there that a command in this sandbox cannot read, now or once a
// secret of that name exists.
bool is_kept_from(const Sandbox& sandbox, const Path& workspace, const Resolved& target);

// Empty if there is no readable file, and nothing if it is longer than max_instruction_bytes.
std::optional<std::string> text_on_disk(CachedFileSystem& host, const Resolved& target);

// A way from an instruction file to a file that the model must not get.
struct InstructionLeak {
    struct Step {
        Path path;             // of a link, or of the file that holds the import
        std::string import{};  // empty for a link
    };
    Path file;  // the instruction file
    Path target;
    std::vector<Step> way;
    bool is_unchecked = false;  // the target is no secret, but is beyond the limits

    // As in "/p/.env, which a command cannot read".
    [[nodiscard]] std::string describe_target() const;
};

class InstructionReader {
public:
    using IsSecret = std::function<bool(const Resolved& target)>;
    // As text_on_disk().
    using TextOf = std::function<std::optional<std::string>(const Resolved& target)>;

    InstructionReader(CachedFileSystem& host, Path workspace, Path home, IsSecret is_secret, TextOf text_of)
        : host_(host),
          workspace_(std::move(workspace)),
          home_(std::move(home)),
          is_secret_(std::move(is_secret)),
          text_of_(std::move(text_of)) {}

    // Of several ways through one file, it gives only the shortest.
    std::vector<InstructionLeak> leaks_from(const Path& place);

private:
    struct Visit {
        Path path;
        Resolved target;
        std::vector<InstructionLeak::Step> way{};
        int depth = 0;
    };

    void follow(Visit start, std::vector<InstructionLeak>& leaks);
    const std::optional<std::set<std::string>>& imports_of(const Visit& visit);
    Visit visit_to(const Path& path, std::vector<InstructionLeak::Step> way, int depth);
    bool is_surely_absent(const Path& directory, const Path& path);

    CachedFileSystem& host_;
    Path workspace_;  // real
    Path home_;
    IsSecret is_secret_;
    TextOf text_of_;
    std::map<std::pair<Path, bool>, std::optional<std::set<std::string>>> imports_;
    std::map<Path, std::set<std::string>> listed_;  // names in lower case
};

}  // namespace sbxc
